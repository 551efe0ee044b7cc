package org.roses.store;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;

/** Checks a snapshot of a data directory, which may be in use. */
public final class StoreVerifier {
    private static final int MAX_REPORTED_IDS = 10;

    private StoreVerifier() {}

    /**
     * The problems that were found, one line each.
     *
     * @param dataProblems damage that only a backup can undo
     * @param indexProblems damage to the word index, which can be rebuilt
     * @param chunkProblems damage to the result chunks, which can be rebuilt
     */
    public record Findings(List<String> dataProblems, List<String> indexProblems, List<String> chunkProblems) {
        private static Findings ofDataProblems(List<String> problems) {
            return new Findings(problems, List.of(), List.of());
        }

        public boolean hasDerivedDataProblems() {
            return !indexProblems.isEmpty() || !chunkProblems.isEmpty();
        }
    }

    /** Changes no data. For a database of an earlier format, checks only its pages. */
    public static Findings verifyDirectory(Path directory) {
        Path file = directory.resolve(DataDirectory.DATABASE_FILE);
        if (!Files.exists(file) && !Files.exists(directory.resolve(DataDirectory.LOCK_FILE))) {
            throw new StoreException(
                    directory, "has no " + DataDirectory.DATABASE_FILE + ". Specify the data directory with --data");
        }
        try {
            DatabaseFileValidator.validateFile(directory);
        } catch (StoreException exception) {
            return Findings.ofDataProblems(List.of(String.valueOf(exception.getMessage())));
        }
        try (Database database = new Database(directory, file)) {
            return database.runInTransaction("BEGIN", () -> verifyDatabase(database));
        } catch (StoreException exception) {
            if (!exception.isCorruption()) {
                throw exception;
            }
            return Findings.ofDataProblems(List.of(String.valueOf(exception.getMessage())));
        }
    }

    /** Rebuilds the derived data that has problems in {@code findings}. The directory must not be in use. */
    public static void rebuildDerivedData(Path directory, Findings findings, Store.Batching batching, Logger logger) {
        try (DataDirectory dataDirectory = DataDirectory.open(directory)) {
            try (Database database = new Database(dataDirectory)) {
                if (!findings.indexProblems().isEmpty()) {
                    StoreCounter.INDEX_VERSION.set(database, 0);
                }
                if (!findings.chunkProblems().isEmpty()) {
                    StoreCounter.CHUNK_VERSION.set(database, 0);
                }
            }
            try (Store store = new Store(dataDirectory, batching, logger)) {
                boolean hasMore = true;
                while (hasMore) {
                    hasMore = store.indexNextBatch();
                }
            }
        }
    }

    private static Findings verifyDatabase(Database database) {
        int format = MigrationRunner.readSupportedFormat(database, Schema.MIGRATIONS.size());
        if (format == 0) {
            return Findings.ofDataProblems(List.of(DataDirectory.DATABASE_FILE + " has no tables"));
        }
        List<String> problems = new ArrayList<>(database.queryList(
                "SELECT 'SQLite: ' || replace(integrity_check, char(10), ' ') FROM pragma_integrity_check(?)"
                        + " WHERE integrity_check <> 'ok'",
                row -> row.getString(1),
                MAX_REPORTED_IDS));
        if (!problems.isEmpty() || format < Schema.MIGRATIONS.size()) {
            return Findings.ofDataProblems(problems);
        }
        addProblem(problems, "Items that cannot be decoded", findUnreadableItems(database));
        for (String table : List.of("result", "annotation", "outbox", "dead_letter")) {
            addProblem(
                    problems,
                    "Missing items that the table " + table + " refers to",
                    database.queryList(
                            "SELECT DISTINCT item FROM " + table + " WHERE item NOT IN (SELECT number FROM item)",
                            row -> row.getLong(1)));
        }
        DerivedDataVerifier verifier = new DerivedDataVerifier(database);
        Findings findings = new Findings(problems, new ArrayList<>(), new ArrayList<>());
        addProblem(findings.indexProblems, "Damaged word index segments, by revision", verifier.findDamagedSegments());
        addProblem(findings.chunkProblems, "Result sets with damaged chunks", verifier.findDamagedResultSets());
        return findings;
    }

    private static List<Long> findUnreadableItems(Database database) {
        List<Long> itemIds = new ArrayList<>();
        ItemDao itemDao = new ItemDao(database);
        database.scanRows("SELECT number FROM item ORDER BY number", row -> {
            try {
                var _ = itemDao.find(row.getLong(1));
            } catch (StoreException exception) {
                throw exception;
            } catch (RuntimeException _) {
                itemIds.add(row.getLong(1));
            }
            return true;
        });
        return itemIds;
    }

    private static void addProblem(List<String> problems, String description, List<? extends Number> ids) {
        if (!ids.isEmpty()) {
            List<String> reportedIds =
                    ids.stream().limit(MAX_REPORTED_IDS).map(String::valueOf).toList();
            problems.add(description + ": " + String.join(", ", reportedIds)
                    + (ids.size() > MAX_REPORTED_IDS ? " and " + (ids.size() - MAX_REPORTED_IDS) + " more" : ""));
        }
    }
}
