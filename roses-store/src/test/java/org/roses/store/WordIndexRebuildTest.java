package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;

/** Damages the word index with SQL. */
class WordIndexRebuildTest extends StoreModelTestBase {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "UPDATE counter SET value = 0 WHERE name = 'index_version' | its version is 0, expected",
                "DELETE FROM posting | rows are missing or damaged (segments: 5, first revision: 0)",
                "DELETE FROM volume | rows are missing or damaged (segments: 5, first revision: 0)",
                "DELETE FROM sealed_segment | rows are missing or damaged (segments: 5, first revision: 0)",
                "DELETE FROM volume WHERE revision = 64 | rows are missing or damaged (segments: 1, first revision: 64)",
                "DELETE FROM posting WHERE volume = 64 | rows are missing or damaged (segments: 1, first revision: 64)",
                "UPDATE volume SET newest = oldest WHERE revision = 64 | (segments: 1, first revision: 64)",
                "UPDATE volume SET oldest = newest WHERE revision = 64 | (segments: 1, first revision: 64)",
                "DELETE FROM superseded | rows are missing or damaged (segments: 1, first revision: 32)"
            })
    void startupRebuildsInvalidIndex(String sql, String expectedReason) {
        executeSql(sql);
        reopenStore();
        assertThat(logger.drainMessages()).singleElement(STRING).contains("Rebuilding the word index", expectedReason);
        assertIndexMatchesModel();
        addItems(IntStream.range(ITEM_COUNT, ITEM_COUNT + SEGMENT_SIZE));
        editItem(70);
        indexAllItems();
        assertThat(logger.drainMessages()).containsExactly("INFO Rebuilt the word index");
        assertIndexMatchesModel();
        assertIntactAfterRestart();
    }

    @Test
    void indexRebuildResumesAfterRestartAndSkipsDeletedItems() {
        runRetention(70, 70);
        indexAllItems();
        executeSql("UPDATE counter SET value = 0 WHERE name = 'index_version'");
        reopenStore();
        long initialBacklog = store.getUnindexedCount();
        IntStream.range(0, 3).forEach(_ -> store.indexNextBatch());
        reopenStore();
        assertThat(store.getUnindexedCount()).isEqualTo(initialBacklog - SEGMENT_SIZE);
        assertIndexMatchesModel();
        indexAllItems();
        assertThat(store.getSegments().getFirst().firstRevision()).isEqualTo(2 * SEGMENT_SIZE);
        assertIntactAfterRestart();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM posting WHERE rowid = " + SECOND_BLOCK,
                "DELETE FROM posting WHERE rowid = " + SECOND_BLOCK + " - 1",
                "DELETE FROM posting WHERE volume = 32 AND last = x'ff'",
                "UPDATE posting SET postings = x'' WHERE rowid = " + SECOND_BLOCK,
                "UPDATE posting SET postings = unhex(replace(hex(postings), hex('x50'), hex('x51'))) WHERE volume = 32",
                "UPDATE volume SET places = zeroblob(length(places)) WHERE revision = 32",
                "DELETE FROM volume WHERE revision = 32"
            })
    void readRebuildsDamagedSegment(String sql) {
        reopenStore();
        executeSql(sql);
        assertIndexMatchesModel();
        assertThat(logger.drainMessages())
                .singleElement(STRING)
                .startsWith("WARN Rebuilding the word index segment at revision 32: ");
        assertIntactAfterRestart();
    }

    @Test
    void snapshotFailsIfRebuildLacksItsEntries() {
        IndexSegment snapshot = store.getSegments().get(1);
        editItem(50);
        executeSql("DELETE FROM posting WHERE volume = 32");
        assertIndexMatchesModel();
        assertThatThrownBy(() -> snapshot.contents().findEntries(createQuery(IndexQuery.Kind.WORD, "common")))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("segment at revision 32 rebuilt during this read");
    }
}
