package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.Item;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.slf4j.helpers.NOPLogger;

class ExportDaoTest {
    private static final Identifier NAME = Identifier.ofKey("S:hook");

    @TempDir
    private Path directory;

    @Test
    void subscriptionKeepsDeadLettersJoinMatchesAndDeliveryLog() {
        try (DataDirectory oldDirectory = DataDirectory.open(directory.resolve("old"));
                DataDirectory newDirectory = DataDirectory.open(directory.resolve("new"));
                Store oldStore = new Store(oldDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER);
                Store newStore = new Store(newDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER)) {
            List<StreamItem> items =
                    List.of(createItem(1, "Delivered"), createItem(2, "Dead"), createItem(3, "Pending"));
            JoinMatch joinMatch = new JoinMatch("j", List.of(items.getFirst().position()));
            oldStore.update(transaction -> {
                declareSubscription(4, transaction);
                transaction.items().put(items, _ -> false);
                MatchResult matches = new MatchResult(new int[] {4}, Map.of(joinMatch, IntList.of(4)));
                items.forEach(item -> transaction.results().add(item, matches, 10));
                Stream.of(
                                new OutboxCommand.Claim(0, 1),
                                new OutboxCommand.Acknowledge(1, 11, true),
                                new OutboxCommand.Claim(0, 1),
                                new OutboxCommand.MoveToDeadLetters(2, 12, "rejected"),
                                new OutboxCommand.Claim(0, 1))
                        .forEach(command -> transaction.outbox().applyCommand(NAME, command));
            });

            List<ExportedRow> rows = new ArrayList<>();
            ExportedSubscription exported = oldStore.read(snapshot -> {
                new ExportDao(snapshot).exportRows(rows::add);
                return new ExportDao(snapshot).exportSubscription(NAME, 10).orElseThrow();
            });
            // An interrupted import is repeated.
            newStore.update(transaction -> new ExportDao(transaction).importRows(rows));
            newStore.update(transaction -> {
                new ExportDao(transaction).importRows(rows);
                declareSubscription(0, transaction);
                new ExportDao(transaction).importSubscription(NAME, exported);
                items.forEach(item -> transaction.results().add(item, new MatchResult(new int[] {0}, Map.of()), 20));
            });

            assertThat(newStore.getOutboxStatus(NAME)).isEqualTo(oldStore.getOutboxStatus(NAME));
            assertThat(newStore.countPendingItems(NAME)).isEqualTo(1);
            StreamItem claimed = newStore.findClaimedBatch(NAME, DeliveryBatch.MAX_BYTES)
                    .orElseThrow()
                    .items()
                    .getFirst();
            assertThat(claimed.item().title()).isEqualTo("Pending");
            assertThat(claimed.annotations())
                    .singleElement()
                    .matches(match -> match.title().equals("Delivered"));
            List<DeadLetter> deadLetters =
                    newStore.read(snapshot -> snapshot.outbox().readDeadLetters(NAME, 0, 10));
            assertThat(deadLetters).containsExactly(new DeadLetter(items.get(1).withoutContent(), 12, "rejected"));
        }
    }

    private static void declareSubscription(int resultSetId, Transaction transaction) {
        transaction
                .outbox()
                .declareSubscription(NAME, resultSetId, 1, transaction.items().allocateTimestamp(1), 1);
        transaction.feeds().put(NAME, Optional.empty(), "key", resultSetId, 1);
    }

    private static StreamItem createItem(long itemId, String title) {
        Item item = ItemBuilder.item(title).buildStreamItem().item().withId("urn:" + title);
        return new StreamItem(new StreamPosition(10, 10, 1, itemId), 10, 10, item);
    }
}
