package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;

/** Damages the result chunks with SQL. */
class ResultChunkRebuildTest extends StoreModelTestBase {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "UPDATE counter SET value = 0 WHERE name = 'chunk_version' | their version is 0, expected",
                "DELETE FROM chunk; DELETE FROM chunk_count | their total count is 0",
                "DELETE FROM chunk WHERE list = 0; DELETE FROM chunk_count WHERE result_set = 0 | their total count is"
            })
    void startupRebuildsInvalidChunks(String sql, String expectedReason) {
        executeSql(sql);
        reopenStore();
        assertThat(logger.drainMessages()).singleElement(STRING).contains("Rebuilding the result", expectedReason);
        assertIntactAfterRestart();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM chunk WHERE rowid = " + SECOND_CHUNK,
                "DELETE FROM chunk WHERE list = 0",
                "DELETE FROM chunk_count",
                "UPDATE chunk SET places = x'80' WHERE rowid = " + SECOND_CHUNK,
                "UPDATE chunk SET places = zeroblob(8) WHERE rowid = " + SECOND_CHUNK
            })
    void concurrentReadsRebuildDamagedChunksOnce(String sql) {
        executeSql(sql);
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 8)
                    .mapToObj(_ -> CompletableFuture.runAsync(this::assertResultsMatchModel, executor))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        assertThat(logger.drainMessages())
                .singleElement(STRING)
                .startsWith("WARN Rebuilding the result chunks: result set 0 is damaged: ");
        assertIntactAfterRestart();
    }

    @Test
    void readOfNewestResultsDetectsLoweredUpperBound() {
        store.flushResultChunks();
        executeSql("UPDATE chunk SET newest = 0 WHERE list = 0 AND newest = " + (ITEM_COUNT - 1));
        assertThat(store.readPagePositions(0, StreamPosition.END, 1))
                .containsExactly(expectedResults.getFirst().last());
        assertIntactAfterRestart();
    }

    @Test
    void readOfOlderResultsDetectsRaisedLowerBound() {
        executeSql("UPDATE chunk SET oldest = newest WHERE list = 0 AND oldest = 0");
        StreamPosition oldest = expectedResults.getFirst().first();
        assertThat(store.readPagePositions(0, expectedResults.getFirst().higher(oldest), 5))
                .containsExactly(oldest);
        assertIntactAfterRestart();
    }

    @Test
    void trimAndDropLeaveIntegrityDataValid() {
        runRetention(45, 20);
        store.update(transaction -> transaction.feeds().dropFeed(new Identifier("even")));
        runRetention(100, 100);
        store.purgeRetiredResultSets();
        expectedResults.getLast().clear();
        indexAllItems();
        assertResultsMatchModel();
        assertThat(logger.drainMessages()).isEmpty();
        assertIntactAfterRestart();
    }

    @Test
    void failedChunkRebuildChangesNothing() {
        executeSql("DELETE FROM chunk WHERE rowid = " + SECOND_CHUNK + ";"
                + "CREATE TRIGGER fail BEFORE INSERT ON chunk WHEN NEW.newest > 100"
                + " BEGIN SELECT raise(ABORT, ''); END");
        assertThatThrownBy(() -> store.readPositions(0, PositionRange.ALL)).isInstanceOf(StoreException.class);
        assertThat(store.readPositions(1, PositionRange.ALL)).hasSize(ITEM_COUNT / 2);
        executeSql("DROP TRIGGER fail");
        reopenStore();
        assertResultsMatchModel();
    }

    @Test
    void chunkRebuildRepeatsTrimsExactly() {
        runRetention(100, 30);
        // Results that arrive after a trim remain until the next trim, whose cutoff may be earlier.
        addItems(IntStream.of(10, 20));
        runRetention(15, 0);
        addItems(IntStream.of(-2));
        store.flushResultChunks();
        assertResultsMatchModel();
        executeSql("DELETE FROM chunk");
        assertResultsMatchModel();
        assertThat(logger.drainMessages()).hasSize(1);
    }

    @Test
    void trimOfDamagedChunkLosesNoResults() {
        executeSql("UPDATE chunk SET places = x'80' WHERE oldest <= 45 AND newest >= 45");
        runRetention(45, 20);
        assertResultsMatchModel();
    }
}
