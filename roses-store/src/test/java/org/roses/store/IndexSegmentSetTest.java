package org.roses.store;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.Field;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.slf4j.helpers.NOPLogger;

class IndexSegmentSetTest {
    private static final Store.Batching SMALL_BATCHING = new Store.Batching(1_000, 64);
    private static final String MAX_LENGTH_WORD = "l".repeat(IndexQuery.MAX_TERM_LENGTH);

    private final Random random = new Random(1);
    private final Map<StreamPosition, Item> storedItems = new HashMap<>();

    @Test
    void indexMatchesFullScanAcrossEditsAndRestarts(@TempDir Path directory) {
        try (DataDirectory dataDirectory = DataDirectory.open(directory)) {
            for (int restart = 0; restart < 4; restart++) {
                try (Store store = new Store(dataDirectory, SMALL_BATCHING, NOPLogger.NOP_LOGGER)) {
                    for (int step = 0; step < 12; step++) {
                        store.update(this::writeRandomItems);
                        for (int remainingSteps = random.nextInt(3); remainingSteps > 0; remainingSteps--) {
                            store.indexNextBatch();
                        }
                        IntStream.range(0, 8).forEach(count -> assertIndexMatchesScan(store.getSegments()));
                    }
                }
            }
            try (Store store = new Store(dataDirectory, SMALL_BATCHING, NOPLogger.NOP_LOGGER)) {
                assertThat(store.getUnindexedCount()).isLessThan(storedItems.size() / 2);
            }
        }
    }

    private void writeRandomItems(Transaction transaction) {
        Set<StreamPosition> positions = storedItems.keySet().stream()
                .filter(position -> random.nextInt(50) == 0)
                .collect(Collectors.toSet());
        long firstId = transaction.items().getNextId();
        LongStream.range(firstId, firstId + 10)
                .forEach(itemId -> positions.add(new StreamPosition(random.nextInt(100), 0, 1, itemId)));
        positions.forEach(position -> storedItems.put(
                position,
                ItemBuilder.item(generateWord())
                        .summary(Stream.generate(this::generateWord).limit(12).collect(joining(" ")))
                        .categories(generateWord())
                        .build()));
        transaction
                .items()
                .put(
                        positions.stream()
                                .map(position -> new StreamItem(position, 0, 0, storedItems.get(position)))
                                .toList(),
                        itemId -> itemId < firstId);
    }

    private void assertIndexMatchesScan(List<IndexSegment> segments) {
        IndexQuery.Kind kind = List.of(IndexQuery.Kind.values()).get(random.nextInt(3));
        Field.Standard field =
                kind == IndexQuery.Kind.VALUE ? Field.Standard.CATEGORY : IndexQuery.WORD_FIELDS.get(random.nextInt(2));
        IndexQuery query = new IndexQuery(List.of(field), kind, generateWord());
        List<StreamPosition> livePositions = new ArrayList<>();
        for (IndexSegment segment : segments) {
            RoaringBitmap matchingEntries = segment.contents().findEntries(query);
            segment.liveEntries().forEach((int entry) -> {
                StreamPosition position = segment.contents().getPositions().get(entry);
                livePositions.add(position);
                assertThat(position.timestamp()).isBetween(segment.minTimestamp(), segment.maxTimestamp());
                assertThat(matchingEntries.contains(entry))
                        .isEqualTo(entry < segment.indexedCount() && matchesQuery(storedItems.get(position), query));
            });
        }
        assertThat(Set.copyOf(livePositions)).hasSameSizeAs(livePositions).isEqualTo(storedItems.keySet());
    }

    private static boolean matchesQuery(Item item, IndexQuery query) {
        String text = switch (query.fields().get(0)) {
            case TITLE -> item.title();
            case DESCRIPTION -> item.summary().text();
            default -> item.categories().get(0);
        };
        return Arrays.stream(text.split(" ", -1))
                .map(IndexQuery::truncateTerm)
                .anyMatch(word -> query.kind() == IndexQuery.Kind.PREFIX
                        ? word.startsWith(query.text())
                        : word.equals(query.text()));
    }

    /** Generates short, long and over-limit words, and characters that sort differently in UTF-8 and UTF-16. */
    private String generateWord() {
        return List.of("w", "w", "longerthanakey", "ж", "ꙁ", "𐐨", MAX_LENGTH_WORD)
                        .get(random.nextInt(7))
                + random.nextInt(1 + random.nextInt(120));
    }
}
