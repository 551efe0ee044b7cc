package org.roses.store;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;
import org.roses.core.index.PositionColumns;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.RetentionBounds;
import org.roses.core.item.RetentionCutoffs;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;

/** A populated store, and a model of its items and results to compare reads with. */
abstract class StoreModelTestBase {
    static final int SEGMENT_SIZE = 32;
    static final Store.Batching BATCHING = new Store.Batching(600, SEGMENT_SIZE);
    static final int ITEM_COUNT = 170;
    private static final int WORDS_PER_ITEM = 12;
    static final String SECOND_BLOCK = "(SELECT min(rowid) + 1 FROM posting WHERE volume = 32)";
    static final String SECOND_CHUNK = "(SELECT rowid FROM chunk WHERE list = 0 LIMIT 1 OFFSET 1)";

    @TempDir
    Path directory;

    final RecordingLogger logger = new RecordingLogger();
    private final NavigableMap<StreamPosition, StreamItem> expectedItems = new TreeMap<>();
    final List<NavigableSet<StreamPosition>> expectedResults = List.of(new TreeSet<>(), new TreeSet<>());
    DataDirectory dataDirectory;
    Store store;

    /** Result set 0 contains every item, and result set 1 those with even timestamps. */
    @BeforeEach
    void populateStore() {
        openStore();
        store.update(transaction -> {
            transaction.feeds().put(new Identifier("all"), Optional.empty(), "key", 0, 1);
            transaction.feeds().put(new Identifier("even"), Optional.empty(), "key", 1, 1);
            transaction.feeds().setResultSetCount(2);
        });
        for (int timestamp = 0; timestamp < ITEM_COUNT; timestamp += 10) {
            addItems(IntStream.range(timestamp, timestamp + 10));
        }
        editItem(40);
        editItem(165);
        indexAllItems();
    }

    @AfterEach
    void closeStore() {
        store.close();
        dataDirectory.close();
    }

    void openStore() {
        dataDirectory = DataDirectory.open(directory);
        store = new Store(dataDirectory, BATCHING, logger);
    }

    void reopenStore() {
        closeStore();
        openStore();
    }

    void executeSql(String sql) {
        try (Database database = new Database(dataDirectory)) {
            database.executeScript(sql);
        }
    }

    /** Item ids are sparse and not in insertion order, as on a cluster node. */
    private static StreamItem createItem(int timestamp, String prefix) {
        String title = IntStream.range(0, WORDS_PER_ITEM)
                .mapToObj(index -> prefix + index + "x" + timestamp)
                .collect(joining(" ", "common ", ""));
        return new StreamItem(
                new StreamPosition(timestamp, timestamp, 1, ((long) Math.floorMod(timestamp, 3) << 40) + timestamp + 9),
                0,
                0,
                ItemBuilder.item(title).id("urn:" + timestamp).build());
    }

    void addItems(IntStream timestamps) {
        List<StreamItem> items =
                timestamps.mapToObj(timestamp -> createItem(timestamp, "old")).toList();
        store.update(transaction -> {
            transaction.items().put(items, _ -> false);
            for (StreamItem item : items) {
                int[] resultSetIds = item.position().timestamp() % 2 == 0 ? new int[] {0, 1} : new int[] {0};
                transaction.results().add(item, new MatchResult(resultSetIds, Map.of()), 0);
                expectedItems.put(item.position(), item);
                IntStream.of(resultSetIds).forEach(id -> expectedResults.get(id).add(item.position()));
            }
        });
    }

    void editItem(int timestamp) {
        StreamItem item = createItem(timestamp, "new");
        store.update(transaction -> transaction.items().put(List.of(item), _ -> true));
        expectedItems.put(item.position(), item);
    }

    void indexAllItems() {
        while (store.indexNextBatch()) {
            assertThat(store.getUnindexedCount()).isNotNegative();
        }
        assertThat(store.getUnindexedCount()).isZero();
    }

    /** Trims both result sets, and deletes the trimmed items except those from {@code retainedFrom} on. */
    void runRetention(long resultCutoff, long retainedFrom) {
        RetentionSweep sweep = new RetentionSweep(store, new RetentionCutoffs(1, resultCutoff));
        RetentionBounds bounds = new RetentionBounds(Map.of(1, retainedFrom), Map.of(), Set.of());
        boolean hasMore = true;
        while (hasMore) {
            hasMore = sweep.runStep(new RetentionSweep.RetentionRoots(bounds, _ -> LongSet.of()));
        }
        expectedResults.forEach(positions -> positions.removeIf(position -> position.timestamp() < resultCutoff));
        expectedItems.keySet().removeIf(position -> position.timestamp() < Math.min(resultCutoff, retainedFrom));
    }

    static IndexQuery createQuery(IndexQuery.Kind kind, String text) {
        return new IndexQuery(List.of(Field.Standard.TITLE), kind, text);
    }

    /** Like a backfill, reads the items of the entries that are not indexed yet. */
    private List<StreamPosition> searchTitles(IndexQuery.Kind kind, String text) {
        List<StreamPosition> positions = new ArrayList<>();
        for (IndexSegment segment : store.getSegments()) {
            RoaringBitmap matches = segment.contents().findEntries(createQuery(kind, text));
            PositionColumns columns = segment.contents().getPositions();
            segment.liveEntries().stream()
                    .filter(entry -> entry < segment.indexedCount()
                            ? matches.contains(entry)
                            : hasTitleWord(store.readItem(columns.get(entry)), kind, text))
                    .forEach(entry -> positions.add(columns.get(entry)));
        }
        return positions.stream().sorted().toList();
    }

    private static boolean hasTitleWord(StreamItem item, IndexQuery.Kind kind, String text) {
        return (" " + item.item().title() + " ").contains(" " + text + (kind == IndexQuery.Kind.WORD ? " " : ""));
    }

    void assertSearchMatchesModel(IndexQuery.Kind kind, String text) {
        assertThat(searchTitles(kind, text))
                .as(text)
                .isEqualTo(expectedItems.values().stream()
                        .filter(item -> hasTitleWord(item, kind, text))
                        .map(StreamItem::position)
                        .toList());
    }

    void assertIndexMatchesModel() {
        for (int index = 0; index < WORDS_PER_ITEM; index++) {
            assertSearchMatchesModel(IndexQuery.Kind.WORD, "old" + index + "x50");
        }
        List.of("common", "old", "new").forEach(prefix -> assertSearchMatchesModel(IndexQuery.Kind.PREFIX, prefix));
    }

    void assertResultsMatchModel() {
        for (int resultSetId = 0; resultSetId < expectedResults.size(); resultSetId++) {
            assertThat(store.readPositions(resultSetId, PositionRange.ALL))
                    .containsExactlyElementsOf(expectedResults.get(resultSetId).descendingSet());
        }
    }

    void assertIntactAfterRestart() {
        logger.drainMessages();
        reopenStore();
        assertThat(store.getUnindexedCount()).isLessThan(SEGMENT_SIZE);
        assertIndexMatchesModel();
        assertResultsMatchModel();
        assertThat(logger.drainMessages()).isEmpty();
    }
}
