package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.SourceTable;
import org.roses.engine.read.SqliteItemReader;
import org.roses.evaluation.normalization.NormalForms;
import org.roses.evaluation.preview.Preview;
import org.roses.evaluation.preview.PreviewPlan;
import org.roses.evaluation.preview.Previewer;
import org.roses.evaluation.preview.TimeBudget;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.helpers.NOPLogger;

/** Tests previews against a real store, with a budget that is consumed by each item read. */
class PreviewBudgetTest {
    private static final int ITEM_COUNT = 1_000;
    private static final int MAX_READS = 200;

    private final Catalog catalog = new Catalog(Map.of());
    private final NormalForms normalForms = new NormalForms();
    private final SourceTable sources = new SourceTable();
    private DataDirectory dataDirectory;
    private Store store;
    private SqliteItemReader itemReader;
    private int readCount;

    @BeforeEach
    void storeItems(@TempDir Path directory) {
        dataDirectory = DataDirectory.open(directory);
        store = new Store(dataDirectory, new Store.Batching(1_000, 128), NOPLogger.NOP_LOGGER);
        itemReader = new SqliteItemReader(store, sources, new ManualClock()) {
            @Override
            public StreamItem readItem(StreamPosition position) {
                readCount++;
                return super.readItem(position);
            }
        };
        CatalogDiff diff = catalog.prepareUpdate(List.of(Scripts.createApiScript("register feed 's' as s")));
        catalog.apply(diff);
        normalForms.applyDiff(diff, name -> 0);
        sources.registerSource(1, diff.sources().get(0));
        store.update(transaction -> {
            transaction
                    .items()
                    .put(
                            IntStream.range(0, ITEM_COUNT)
                                    .mapToObj(itemId -> createItem(
                                            itemId,
                                            "tens" + itemId / 10 + (itemId % 4 == 0 ? " Électionsx" : " other")))
                                    .toList(),
                            itemId -> false);
        });
        store.update(transaction -> transaction.items().put(List.of(createItem(0, "edited")), itemId -> true));
        while (store.indexNextBatch()) {
            assertThat(store.getUnindexedCount()).isLessThan(ITEM_COUNT);
        }
    }

    @AfterEach
    void tearDown() {
        store.close();
        dataDirectory.close();
    }

    private static StreamItem createItem(int itemId, String title) {
        return new StreamItem(
                createPosition(itemId),
                itemId,
                itemId,
                ItemBuilder.item(title)
                        .id("urn:test:" + itemId)
                        .categories("c" + itemId % 2)
                        .build());
    }

    private static StreamPosition createPosition(int itemId) {
        return new StreamPosition(itemId, itemId, 1, itemId);
    }

    private Preview previewQuery(String query, StreamPosition... requestedPositions) {
        Supplier<TimeBudget> budgetFactory = () -> {
            int initialReadCount = readCount;
            return () -> (readCount - initialReadCount) / (double) MAX_READS;
        };
        return new Previewer(
                        new PreviewPlan(
                                catalog.analyzePreview(Scripts.createApiScript("create feed f from " + query))
                                        .feed()
                                        .expression(),
                                normalForms::getNormalForm),
                        itemReader,
                        budgetFactory)
                .runPreview(5, List.of(requestedPositions));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            item contains 'electionsx'                        | 249
            title contains 'tens1*' and category = 'C1'       | 55
            title not contains any ('other', 'élect*')        | 1
            description contains 'other'                      | 0
            """)
    void countsMatchesFromIndexAndReadsOnlyReturnedItems(String where, int expectedCount) {
        Preview preview = previewQuery("s where " + where);
        assertThat(preview.partial()).isFalse();
        assertThat(preview.steps().get(0).keptCount()).isEqualTo(ITEM_COUNT);
        assertThat(preview.steps().getLast().keptCount()).isEqualTo(expectedCount);
        assertThat(readCount).isEqualTo(Math.min(5, expectedCount) + 5);
    }

    @Test
    void scanStopsAtBudgetWithNewestResults() {
        Preview preview = previewQuery("s where title matches 'other$'");
        assertThat(preview.partial()).isTrue();
        assertThat(readCount).isEqualTo(MAX_READS);
        assertThat(preview.results())
                .extracting(result -> result.streamItem().position().itemId())
                .containsExactly(999L, 998L, 997L, 995L, 994L);
    }

    @Test
    void timedOutJoinReturnsOnlyResultsWithCompleteWindow() {
        Preview preview =
                previewQuery("s anti join last 20 items on s with [title = window.title]", createPosition(504));
        assertThat(preview.partial()).isTrue();
        assertThat(preview.results())
                .extracting(result -> result.streamItem().position().itemId())
                .containsExactly(992L, 990L, 981L, 980L, 972L);
        assertThat(preview.requestedItem().orElseThrow().reason())
                .isEqualTo("Dropped: the anti join 's' matches “tens50 Électionsx”.");
    }
}
