package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.Item;
import org.roses.core.item.Markup;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PollResult;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.source.SourceState;
import org.slf4j.helpers.NOPLogger;

class StoreTest {
    @TempDir
    Path directory;

    private DataDirectory dataDirectory;
    private Store store;

    @BeforeEach
    void openStore() {
        dataDirectory = DataDirectory.open(directory.resolve("my data #1?"));
        store = new Store(dataDirectory, new Store.Batching(300, 16), NOPLogger.NOP_LOGGER);
    }

    @AfterEach
    void closeStore() {
        store.close();
        dataDirectory.close();
    }

    private void reopenStore() {
        closeStore();
        openStore();
    }

    /** Gives the feed a new result set. */
    private int declareFeed(String feedName) {
        Identifier name = new Identifier(feedName);
        return store.write(transaction -> {
            int resultSetId = transaction.feeds().getResultSetCount();
            transaction.feeds().setResultSetCount(resultSetId + 1);
            transaction.feeds().put(name, transaction.feeds().find(name), "key", resultSetId, 1);
            return resultSetId;
        });
    }

    private StreamItem addItem(Item item, long timestamp, int sourceId, int... resultSetIds) {
        return store.write(transaction -> {
            StreamItem streamItem = new StreamItem(
                    new StreamPosition(
                            timestamp,
                            timestamp - sourceId,
                            sourceId,
                            transaction.items().getNextId()),
                    5,
                    6,
                    item);
            transaction.items().put(List.of(streamItem), itemId -> false);
            transaction.results().add(streamItem, new MatchResult(resultSetIds, Map.of()), 0);
            return streamItem;
        });
    }

    private List<StreamItem> readAllItems(int resultSetId) {
        return store.readPage(resultSetId, StreamPosition.END, Integer.MAX_VALUE);
    }

    @Test
    void itemRoundTripsAcrossRestart() {
        Item item = ItemBuilder.item("Crème 🔥")
                .link("https://e.example/1")
                .summary("plain")
                .content("<p>Long <a href='https://e.example/2'>read</a></p>".repeat(40))
                .authors("A", "B")
                .categories("c")
                .published("1969-07-20T20:17:00Z")
                .enclosure("https://e.example/1.mp3")
                .withExtension(ItemBuilder.createExtension(
                        "m:group",
                        Map.of("k", "v"),
                        new Markup.Text("t"),
                        ItemBuilder.createExtension("m:inner", Map.of())))
                .build();
        int resultSetId = declareFeed("f");
        StreamItem addedItem = addItem(item, -14_182_980_000L, 1, resultSetId);
        reopenStore();
        assertThat(readAllItems(resultSetId)).containsExactly(addedItem);
        assertThat(readAllItems(resultSetId)
                        .get(0)
                        .item()
                        .extensions()
                        .get(0)
                        .name()
                        .getPrefix())
                .isEqualTo("m");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void pagesCorrectlyAcrossChunksRestartsAndOutOfOrderItems(int seed) {
        Random random = new Random(seed);
        int[] resultSetIds = {declareFeed("a"), declareFeed("b"), declareFeed("c")};
        Map<Integer, List<StreamItem>> expected = new HashMap<>();
        for (int step = 0; step < 400; step++) {
            int[] selectedIds = Arrays.stream(resultSetIds)
                    .filter(resultSetId -> random.nextInt(3) <= resultSetId)
                    .toArray();
            StreamItem addedItem = addItem(
                    ItemBuilder.item("t").id("urn:" + step).build(),
                    random.nextInt(5) == 0 ? random.nextInt(100) : step / 4,
                    random.nextInt(3),
                    selectedIds);
            Arrays.stream(selectedIds)
                    .forEach(resultSetId -> expected.computeIfAbsent(resultSetId, key -> new ArrayList<>())
                            .add(addedItem));
            if (random.nextInt(60) == 0) {
                reopenStore();
            }
        }
        expected.forEach((resultSetId, streamItems) -> {
            streamItems.sort(Comparator.comparing(StreamItem::position).reversed());
            List<StreamItem> actual = new ArrayList<>(store.readPage(resultSetId, StreamPosition.END, 7));
            for (int size = 0; size < actual.size(); ) {
                size = actual.size();
                actual.addAll(store.readPage(resultSetId, actual.get(size - 1).position(), 7));
            }
            assertThat(actual).isEqualTo(streamItems);
        });
    }

    @Test
    void resultSetKeepsFirstItemOfEachId() {
        int bothSourcesId = declareFeed("both");
        int secondSourceId = declareFeed("second");
        StreamItem first = addItem(ItemBuilder.item("first").build(), 1, 1, bothSourcesId);
        StreamItem duplicate = addItem(ItemBuilder.item("twin").build(), 2, 2, bothSourcesId, secondSourceId);
        store.update(transaction ->
                transaction.results().add(first, new MatchResult(new int[] {bothSourcesId}, Map.of()), 0));
        assertThat(readAllItems(bothSourcesId)).containsExactly(first);
        assertThat(readAllItems(secondSourceId)).containsExactly(duplicate);
    }

    @Test
    void failedWriteIsRolledBack() {
        int resultSetId = declareFeed("f");
        int revision = store.getRevision(resultSetId);
        StreamItem streamItem = ItemBuilder.item("t").buildStreamItem();
        assertThatThrownBy(() -> store.update(transaction -> {
                    transaction.items().put(List.of(streamItem), itemId -> false);
                    transaction.results().add(streamItem, new MatchResult(new int[] {resultSetId}, Map.of()), 0);
                    throw new IllegalStateException("simulated failure");
                }))
                .hasMessage("simulated failure");
        assertThat(readAllItems(resultSetId)).isEmpty();
        assertThat(store.getRevision(resultSetId)).isEqualTo(revision);
        addItem(streamItem.item(), 1, 1, resultSetId);
        assertThat(readAllItems(resultSetId)).hasSize(1);
        assertThat(store.getRevision(resultSetId)).isGreaterThan(revision);
    }

    @Test
    void feedKeepsItsResultsWhileSoftDeletedAndLosesThemWhenRedefined() {
        Identifier name = new Identifier("f");
        int resultSetId = declareFeed("f");
        IntStream.range(0, 40)
                .forEach(itemId ->
                        addItem(ItemBuilder.item("t").id("urn:" + itemId).build(), itemId, 1, resultSetId));
        store.update(transaction -> transaction.feeds().markBackfilled(name));
        store.update(transaction -> transaction.feeds().softDelete(name, 100));
        store.update(transaction -> transaction.feeds().dropSoftDeletedBefore(100));
        Optional<FeedDao.Row> stored = store.read(snapshot -> snapshot.feeds().find(new Identifier("F")));
        assertThat(stored).contains(new FeedDao.Row("key", resultSetId, 1, true, true));
        boolean backfilled = store.write(transaction -> transaction.feeds().put(name, stored, "key", resultSetId, 1));
        assertThat(backfilled).isFalse();
        assertThat(readAllItems(resultSetId)).hasSize(40);
        declareFeed("f");
        store.purgeRetiredResultSets();
        reopenStore();
        assertThat(readAllItems(resultSetId)).isEmpty();
        store.update(transaction -> transaction.feeds().dropFeed(name));
        assertThat(store.<Optional<FeedDao.Row>>read(
                        snapshot -> snapshot.feeds().find(name)))
                .isEmpty();
    }

    @Test
    void readSeesOnlyCommittedDataAndCannotWrite() {
        store.update(transaction -> {
            transaction.feeds().setResultSetCount(7);
            assertThat(store.<Integer>read(snapshot -> snapshot.feeds().getResultSetCount()))
                    .isZero();
        });
        assertThat(store.<Integer>read(snapshot -> snapshot.feeds().getResultSetCount()))
                .isEqualTo(7);
        assertThatThrownBy(() -> store.read(snapshot -> snapshot.items().allocateTimestamp(1)))
                .isInstanceOf(StoreException.class);
    }

    @Test
    void sourceStatePersistsAcrossRestart() {
        Source source = new Source(new Location.File(Path.of("a")), List.of(), SourceOptions.NONE);
        SourceState state = new SourceState(
                Optional.of(new DocumentSnapshot(
                        new DocumentSnapshot.CacheValidators("", "date", Duration.ofSeconds(7)),
                        -1,
                        2,
                        "Title",
                        "warning",
                        Duration.ofMinutes(8),
                        Optional.of(new DocumentSnapshot.Hub("hub", "topic")))),
                3,
                4,
                5,
                6,
                "error",
                new ResolvedLocation("moved", true, "next", 2, false),
                new PublishRateEstimate(
                        9,
                        new PublishRateEstimate.DecayingAverage(0.1, 0.2),
                        new PublishRateEstimate.DecayingAverage(0.3, 0.4),
                        0.5,
                        10,
                        11),
                List.of(new SearchRequestState(
                        new SearchRequest(
                                SearchCondition.anyOf(List.of(
                                        SearchCondition.ofTerm(new SearchTerm("a", "b", "c", true)),
                                        SearchCondition.ofTerm(new SearchTerm("d", "e", "f", false)))),
                                new FieldSet(false, Set.of("title")),
                                "q"),
                        true,
                        12,
                        DocumentSnapshot.CacheValidators.NONE,
                        -13,
                        14,
                        false,
                        List.of(-15L))),
                -7);
        PollResult pollResult = new PollResult(
                source,
                state,
                Optional.of(new PollResult.ItemChanges(
                        Set.of(), List.of(), List.of(), 0, ByteBuffer.wrap(new byte[] {7}))));
        store.update(transaction ->
                transaction.sources().saveState(transaction.sources().getOrCreateId(source.location()), pollResult));
        reopenStore();
        assertThat(store.getSource(source.location()).state()).isEqualTo(state);
        assertThat(store.getFingerprints(source.location()).array()).containsExactly(7);
    }

    @Test
    void timestampsIncreaseWhenClockMovesBackward() {
        assertThat(LongStream.of(100, 100, 50, 200)
                        .map(now ->
                                store.write(transaction -> transaction.items().allocateTimestamp(now))))
                .containsExactly(100L, 101L, 102L, 200L);
    }

    @Test
    void dataFilesAreReadableOnlyByOwner() throws IOException {
        assertThat(dataDirectory.getOrCreateToken()).hasSize(24).isEqualTo(dataDirectory.getOrCreateToken());
        for (String file : List.of("", "token", "roses.db", "roses.db-wal")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(
                            dataDirectory.getPath().resolve(file))))
                    .as(file)
                    .endsWith("------");
        }
    }

    @Test
    void rejectsLockedDirectory() {
        assertThatThrownBy(() -> DataDirectory.open(dataDirectory.getPath()))
                .hasMessageContaining("is in use by another ROSES");
    }

    @Test
    void rejectsNewerSchemaWithoutModifyingIt() throws IOException {
        store.close();
        try (Database database = new Database(dataDirectory)) {
            database.execute("PRAGMA user_version = " + (Schema.MIGRATIONS.size() + 1));
        }
        byte[] originalBytes = Files.readAllBytes(dataDirectory.getDatabaseFile());
        assertThatThrownBy(() -> new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER))
                .hasMessageContaining("written by a newer ROSES");
        assertThat(dataDirectory.getDatabaseFile()).hasBinaryContent(originalBytes);
    }

    @Test
    void rejectsNonDatabaseFileWithOneLineError() throws IOException {
        store.close();
        Files.writeString(dataDirectory.getDatabaseFile(), "These are not the bytes of a database.".repeat(10));
        assertThatThrownBy(() -> new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("not a database");
    }
}
