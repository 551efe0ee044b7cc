package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.algebra.Identifier;
import org.roses.core.index.IndexQuery;

/** The word index and the result chunks together, across backups, transactions and migrations. */
class DerivedDataTest extends StoreModelTestBase {
    @Test
    void intactDataIsNotRebuiltAfterRetentionAndRestore(@TempDir Path backupParent) {
        runRetention(90, 70);
        indexAllItems();
        store.update(transaction -> transaction.feeds().dropFeed(new Identifier("even")));
        store.purgeRetiredResultSets();
        expectedResults.get(1).clear();
        assertThat(logger.drainMessages()).isEmpty();
        Backup.createBackup(directory, backupParent.resolve("backup"));
        directory = backupParent.resolve("backup");
        assertIntactAfterRestart();
    }

    @Test
    void readInsideWriteTransactionReturnsCompleteResults() {
        executeSql("DELETE FROM posting WHERE volume = 32; DELETE FROM chunk WHERE rowid = " + SECOND_CHUNK);
        store.update(_ -> {
            assertSearchMatchesModel(IndexQuery.Kind.WORD, "common");
            assertResultsMatchModel();
        });
        assertThat(logger.drainMessages()).hasSize(2);
    }

    @Test
    void migrationFromFormat1KeepsTrimsAndClusterMetadata(@TempDir Path oldDirectory) {
        runRetention(100, 30);
        store.update(transaction -> transaction.metadata().put("checkpoint", new byte[] {7}));
        OldFormatFixture.copyToFormat1(directory, oldDirectory);
        directory = oldDirectory;
        reopenStore();
        assertThat(directory.resolve("roses.db.format-1")).exists();
        assertThat(store.getMetadata("checkpoint")).contains(new byte[] {7});
        assertIndexMatchesModel();
        indexAllItems();
        assertIntactAfterRestart();
    }
}
