package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;

/** Checks the findings of {@code roses verify}, and its repairs. */
class StoreVerifierTest extends StoreModelTestBase {
    private static final StoreVerifier.Findings NO_FINDINGS =
            new StoreVerifier.Findings(List.of(), List.of(), List.of());

    private StoreVerifier.Findings damageAndVerify(String sql) {
        executeSql(sql);
        closeStore();
        return StoreVerifier.verifyDirectory(directory);
    }

    private void assertRepairRestoresModel(StoreVerifier.Findings findings) {
        StoreVerifier.rebuildDerivedData(directory, findings, BATCHING, logger);
        assertThat(StoreVerifier.verifyDirectory(directory)).isEqualTo(NO_FINDINGS);
        openStore();
        assertIntactAfterRestart();
    }

    @Test
    void findsNothingAfterEditsRetentionAndDrop() {
        runRetention(90, 70);
        store.update(transaction -> transaction.feeds().dropFeed(new Identifier("even")));
        runRetention(100, 100);
        indexAllItems();
        closeStore();
        assertThat(StoreVerifier.verifyDirectory(directory)).isEqualTo(NO_FINDINGS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM posting WHERE rowid = " + SECOND_BLOCK,
                "DELETE FROM volume WHERE revision = 32",
                "DELETE FROM sealed_segment WHERE first_revision = 32",
                "UPDATE volume SET newest = oldest WHERE revision = 32",
                "UPDATE superseded SET revision = 41 WHERE revision = 40"
            })
    void findsAndRepairsDamagedSegment(String sql) {
        StoreVerifier.Findings findings = damageAndVerify(sql);
        assertThat(findings.indexProblems()).containsExactly("Damaged word index segments, by revision: 32");
        assertRepairRestoresModel(findings);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM chunk WHERE list = 0; DELETE FROM chunk_count WHERE result_set = 0",
                "DELETE FROM chunk_count WHERE result_set = 0",
                "UPDATE chunk SET newest = 0 WHERE rowid = " + SECOND_CHUNK,
                "UPDATE chunk SET places = zeroblob(8) WHERE rowid = " + SECOND_CHUNK
            })
    void findsAndRepairsDamagedChunks(String sql) {
        StoreVerifier.Findings findings = damageAndVerify(sql);
        assertThat(findings.chunkProblems()).containsExactly("Result sets with damaged chunks: 0");
        assertRepairRestoresModel(findings);
    }

    @Test
    void findsUnreadableAndMissingItems() {
        assertThat(damageAndVerify("UPDATE item SET body = x'ff' WHERE number = 9; DELETE FROM item WHERE number = 12")
                        .dataProblems())
                .containsExactly(
                        "Items that cannot be decoded: 9", "Missing items that the table result refers to: 12");
    }

    @Test
    void findsOverwrittenPage() throws IOException {
        closeStore();
        try (FileChannel channel = FileChannel.open(directory.resolve("roses.db"), StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.allocate(4096), 2 * 4096);
        }
        assertThat(StoreVerifier.verifyDirectory(directory).dataProblems()).isNotEmpty();
    }
}
