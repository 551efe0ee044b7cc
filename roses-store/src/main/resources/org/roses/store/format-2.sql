-- Format 2 adds the data that detects missing rows of derived data and that makes a rebuild exact. The counters
-- "index_version" and "chunk_version" do not exist yet, so the word index and the chunks are rebuilt, with checksums.

-- Derived: one row for each word index segment that was sealed. The row remains when retention dissolves the segment.
--   end_revision: the revision after the segment's last.
--   superseded_count: the number of rows that the table superseded must have for the segment.
CREATE TABLE sealed_segment (
    first_revision INTEGER PRIMARY KEY,
    end_revision INTEGER NOT NULL,
    superseded_count INTEGER NOT NULL
);

CREATE TRIGGER count_superseded AFTER INSERT ON superseded BEGIN
    UPDATE sealed_segment SET superseded_count = superseded_count + 1
    WHERE first_revision = (SELECT max(first_revision) FROM sealed_segment WHERE first_revision <= NEW.revision)
    AND end_revision > NEW.revision;
END;

-- Derived: the number of rows that the table chunk must have for each result set. No row means 0.
CREATE TABLE chunk_count (result_set INTEGER PRIMARY KEY, expected INTEGER NOT NULL);

-- Retention removed from the result set the result rows up to max_sequence whose timestamps precede cutoff_time. Those
-- rows remain while anything else retains their items, and a rebuild must skip them.
CREATE TABLE result_trim (
    result_set INTEGER NOT NULL,
    cutoff_time INTEGER NOT NULL,
    max_sequence INTEGER NOT NULL,
    PRIMARY KEY (result_set, cutoff_time)
) WITHOUT ROWID;

-- Format 1 did not record trims, so each result set and its duplicate set count as trimmed up to their oldest chunk.
-- If there is no chunk at all, the chunks count as lost instead, and the next retention sweep trims them again.
INSERT OR IGNORE INTO result_trim
SELECT result_set, coalesce((SELECT min(oldest) FROM chunk WHERE list = result_set), 9223372036854775807), value
FROM (SELECT list AS result_set FROM feed UNION ALL SELECT list + (1 << 30) FROM feed), counter
WHERE name = 'watermark' AND EXISTS (SELECT 1 FROM chunk);
