package org.roses.cluster.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roses.core.fixtures.ItemBuilder.item;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.cluster.kafka.ProcessorDriver;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.cluster.message.VersionBarrier;
import org.roses.cluster.operator.OperatorTask;
import org.roses.core.Lists;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.pipeline.OperatorResult.NotificationMode;
import org.roses.store.SourceDao.FormerMember;

class OperatorTaskTest extends TaskTestBase {
    private final Map<Long, String> titlesById = new HashMap<>();
    private final long now = clock.millis();
    private long nanos;

    @BeforeEach
    void startTask() {
        executeStatements("register feed 'a.xml' as a; create feed once from a distinct on title", 1);
        driver = new ProcessorDriver(
                Topic.OPERATORS,
                directory,
                () -> new OperatorTask(filterStage, operatorPartitions, () -> nanos, context, meters));
    }

    /** Creates an item of source {@code a}. Results are described by its {@code title} and {@code offsetMillis}. */
    private StreamItem createItem(String title, long offsetMillis) {
        long itemId = titlesById.size() + 1L;
        long timestamp = now + offsetMillis;
        titlesById.put(itemId, title + "@" + offsetMillis);
        StreamPosition position = new StreamPosition(timestamp, timestamp, getSourceId("a"), itemId);
        return new StreamItem(
                position, timestamp, timestamp, item(title).id("urn:" + itemId).build());
    }

    private void routeItem(long version, int sourcePartition, String title, long offsetMillis) {
        driver.sendMessage(new OperatorMessage.RoutedItems(
                version, sourcePartition, now + offsetMillis, true, List.of(createItem(title, offsetMillis))));
    }

    private void startBackfill(long version, String feed, StreamItem... items) {
        driver.sendMessage(new OperatorMessage.BackfillItems(
                version, Lists.map(List.of(items), item -> new OperatorMessage.BackfillItem(item, MatchResult.NONE))));
        driver.sendMessage(new OperatorMessage.StartBackfill(
                version, List.of(getPlacement(feed).resultSetId()), 0));
    }

    private void activateFeed() {
        startBackfill(1, "once");
        assertThat(runSteps(0)).containsExactly("backfilled");
    }

    /** A time slice ends by the real clock, but runs at least one step. No test needs more steps than this runs. */
    private List<MessageSerde.Message> runTimeSlices(long elapsedMillis) {
        nanos += Duration.ofMillis(elapsedMillis).toNanos();
        for (int slice = 0; slice < 20; slice++) {
            driver.runTimeSlice();
        }
        return driver.readMessages(Topic.RESULTS);
    }

    /** Lets {@code elapsedMillis} pass, and describes the results and completed backfills in log order. */
    private List<String> runSteps(long elapsedMillis) {
        return runTimeSlices(elapsedMillis).stream()
                .flatMap(message -> message instanceof ResultLogRecord.OperatorResults results
                        ? results.results().stream().map(result -> titlesById.get(result.itemId()))
                        : Stream.of((ResultLogRecord.BackfillCompleted) message).map(_ -> "backfilled"))
                .toList();
    }

    private void restartTask() {
        sender.messages().clear();
        driver.restartProcessor();
        driver.sendMessage(sender.awaitMessage(VersionBarrier.class));
    }

    @Test
    void evaluatesItemsInTimestampOrderAfterGracePeriod() {
        activateFeed();
        routeItem(1, 1, "Lava", 300);
        routeItem(1, 2, "Lava", 100);
        assertThat(runSteps(999)).isEmpty();
        assertThat(runSteps(1)).containsExactly("Lava@100");
    }

    @Test
    void evaluatesItemOnceAnotherIsOneGracePeriodNewer() {
        activateFeed();
        routeItem(1, 1, "Lava", 0);
        routeItem(1, 1, "Ash", 999);
        assertThat(runSteps(0)).isEmpty();
        routeItem(1, 1, "Snow", 1_000);
        assertThat(runSteps(0)).containsExactly("Lava@0");
    }

    @Test
    void reportsProgressOfEachSourcePartitionAndNotifiesOnlyNotifiableItems() {
        activateFeed();
        routeItem(1, 1, "Lava", 0);
        driver.sendMessage(new OperatorMessage.RoutedItems(1, 2, now + 5, false, List.of(createItem("Ash", 5))));
        routeItem(1, 1, "Lava", 9);
        assertThat(runTimeSlices(1_000))
                .singleElement()
                .isInstanceOfSatisfying(ResultLogRecord.OperatorResults.class, results -> {
                    assertThat(results.processedUntil()).isEqualTo(Map.of(1, now + 9, 2, now + 5));
                    assertThat(results.results())
                            .extracting(OperatorResult::notificationMode)
                            .containsExactly(NotificationMode.NOW, NotificationMode.NEVER);
                });
    }

    @Test
    void backfillsFeedBeforeLaterItems() {
        startBackfill(1, "once", createItem("Lava", -20), createItem("Lava", -30), createItem("Ash", -10));
        routeItem(1, 1, "Ash", 0);
        routeItem(1, 1, "Snow", 1);
        assertThat(runSteps(1_000)).containsExactly("Lava@-30", "Ash@-10", "backfilled", "Snow@1");
    }

    @Test
    void backfillIncludesEarlierItemsOfFormerListMember() {
        executeStatements(
                "drop feed once; register opml 'list.opml' as list;"
                        + " create feed named from list where source = 'Gazette' distinct on title",
                1);
        List<OperatorMessage.BackfillItem> items = Stream.of(createItem("Lava", -20), createItem("Ash", -10))
                .map(item -> new OperatorMessage.BackfillItem(item, MatchResult.NONE))
                .toList();
        FormerMember member = new FormerMember(getSourceId("a"), getSourceId("list"), now - 20, List.of("Gazette"));

        // A retention sweep runs between the two messages.
        driver.sendMessage(new OperatorMessage.BackfillItems(2, items));
        assertThat(runSteps(0)).isEmpty();
        driver.sendMessage(new OperatorMessage.StartListBackfill(
                2, List.of(getPlacement("named").resultSetId()), 0, List.of(member)));

        assertThat(runSteps(0)).containsExactly("Lava@-20", "backfilled");
    }

    @Test
    void waitsForCatalogVersionOfMessage() {
        activateFeed();
        routeItem(2, 1, "Lava", 0);
        assertThat(runSteps(1_000)).isEmpty();
        executeStatements("create feed plain from a", 1);
        assertThat(runSteps(0)).containsExactly("Lava@0");
    }

    @Test
    void resumesWithLiveFeedsTheirResultsAndBufferedItems() {
        activateFeed();
        routeItem(1, 1, "Lava", 0);
        assertThat(runSteps(1_000)).containsExactly("Lava@0");
        routeItem(1, 1, "Lava", 1);
        routeItem(1, 1, "Ash", 2);
        restartTask();
        assertThat(runSteps(1_000)).containsExactly("Ash@2");
    }

    @Test
    void nextOwnerRunsPendingBackfillOnce() {
        startBackfill(1, "once", createItem("Lava", -10));
        restartTask();
        assertThat(runSteps(0)).containsExactly("Lava@-10", "backfilled");
        restartTask();
        assertThat(runSteps(0)).isEmpty();
    }

    @Test
    void droppedFeedReceivesNoBufferedItems() {
        activateFeed();
        routeItem(1, 1, "Lava", 0);
        executeStatements("drop feed once", 1);
        assertThat(runSteps(1_000)).isEmpty();
    }

    @Test
    void failsOnMessageOfOtherTopic() {
        assertThatThrownBy(() -> driver.sendMessage(new SourceMessage.AddedToList(1, 1)))
                .hasRootCauseMessage("partition 0 of the operators topic has an unexpected AddedToList record");
    }
}
