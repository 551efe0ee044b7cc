package org.roses.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;
import org.roses.core.index.PositionColumns;
import org.roses.core.index.WordIndex;

/**
 * The inverted index of the sealed segments. A segment's terms are sorted by their UTF-8 bytes and split into blocks,
 * each keyed by its last term. A block starts with its index, the block count and the key of the previous block, so a
 * lookup detects a missing block. Each posting consists of the term, the column index, and the entries ({@link EntryListCodec}). Reads throw {@link DamagedDataException} if a row is missing or has a wrong {@link Checksum}.
 */
record PostingDao(Database database) {
    /**
     * Increment this when the terms of an item or the layout of the blobs change. Each store then rebuilds its word
     * index.
     */
    static final int VERSION = 3;

    private static final int BLOCK_BYTES = 3_000;
    // The key of each segment's final block. It sorts after all UTF-8 text, so every lookup must find a block.
    private static final byte[] FINAL_KEY = {(byte) 0xFF};

    /**
     * The metadata of a stored segment.
     *
     * @param supersededCount the expected number of superseded revisions, or -1 if the segment has lost rows or
     *     has wrong timestamp bounds
     */
    record Summary(long firstRevision, long minTimestamp, long maxTimestamp, int supersededCount) {}

    /** A sorted sequence of encoded postings. */
    @SuppressWarnings("ArrayRecordComponent") // Blocks are never compared or modified.
    record Block(byte[] key, byte[] postings) {}

    /** Does not access the database, so it can run before the transaction. */
    static List<Block> encodeBlocks(List<WordIndex.Posting> postings) {
        List<Map.Entry<byte[], WordIndex.Posting>> sortedPostings = postings.stream()
                .map(posting -> Map.entry(posting.text().getBytes(UTF_8), posting))
                .sorted(Map.Entry.comparingByKey(Arrays::compareUnsigned))
                .toList();
        List<Block> blocks = new ArrayList<>();
        BinaryWriter block = new BinaryWriter();
        for (int index = 0; index < sortedPostings.size(); index++) {
            WordIndex.Posting posting = sortedPostings.get(index).getValue();

            block.writeBytes(sortedPostings.get(index).getKey());
            block.writeUnsigned(WordIndex.Column.ALL.indexOf(posting.column()));
            block.writeBytes(EntryListCodec.write(posting.entries()));
            if (block.size() >= BLOCK_BYTES) {
                blocks.add(new Block(sortedPostings.get(index).getKey(), block.toBytes()));
                block = new BinaryWriter();
            }
        }
        blocks.add(new Block(FINAL_KEY, block.toBytes()));
        return blocks;
    }

    /** Writes {@code segment}, replacing any rows that remain of it. Its other entries are stored as superseded. */
    void writeSegment(IndexSegment segment, List<Block> blocks) {
        long firstRevision = segment.firstRevision();
        long endRevision = firstRevision + segment.indexedCount();
        database.update(
                "INSERT OR REPLACE INTO volume VALUES (?, ?, ?, ?)",
                firstRevision,
                segment.minTimestamp(),
                segment.maxTimestamp(),
                Checksum.append(firstRevision, segment.contents().getPositions().toBytes()));
        database.update("DELETE FROM posting WHERE volume = ?", firstRevision);
        for (int index = 0; index < blocks.size(); index++) {
            BinaryWriter writer = new BinaryWriter();
            writer.writeUnsigned(index);
            writer.writeUnsigned(blocks.size());
            writer.writeBytes(index == 0 ? new byte[0] : blocks.get(index - 1).key());
            writer.writeBytes(blocks.get(index).postings());
            database.update(
                    "INSERT INTO posting VALUES (?, ?, ?)",
                    firstRevision,
                    blocks.get(index).key(),
                    Checksum.append(firstRevision, writer.toBytes()));
        }
        database.update("DELETE FROM superseded WHERE revision >= ? AND revision < ?", firstRevision, endRevision);
        database.update(
                "INSERT OR REPLACE INTO sealed_segment VALUES (?, ?, 0, ?, ?)",
                firstRevision,
                endRevision,
                segment.minTimestamp(),
                segment.maxTimestamp());
        RoaringBitmap.flip(segment.liveEntries(), 0L, segment.indexedCount())
                .forEach((int entry) -> database.update("INSERT INTO superseded VALUES (?)", firstRevision + entry));
    }

    /** Deletes the whole index, and marks the empty index as being of {@link #VERSION}. */
    void deleteAll() {
        List.of("posting", "volume", "superseded", "sealed_segment")
                .forEach(table -> database.execute("DELETE FROM " + table));
        StoreCounter.INDEX_VERSION.set(database, VERSION);
    }

    /** Reads no blob. */
    List<Summary> readSummaries() {
        return database.queryList(
                """
                SELECT revision, oldest, newest, coalesce((
                    SELECT superseded_count FROM sealed_segment WHERE first_revision = revision
                    AND min_timestamp = oldest AND max_timestamp = newest
                    AND EXISTS (SELECT 1 FROM posting WHERE posting.volume = revision AND last = ?)), -1)
                FROM volume""", row -> new Summary(row.getLong(1), row.getLong(2), row.getLong(3), row.getInt(4)), (Object)
                        FINAL_KEY);
    }

    PositionColumns readPositions(long firstRevision) {
        return database.queryFirst(
                        "SELECT places FROM volume WHERE revision = ?",
                        row -> PositionColumns.fromBytes(Checksum.verify(firstRevision, row.getBytes(1))),
                        firstRevision)
                .orElseThrow(() -> new DamagedDataException("its positions are missing"));
    }

    RoaringBitmap findEntries(long firstRevision, IndexQuery query) {
        TermLookup lookup = new TermLookup(query);
        database.scanRows(
                "SELECT postings FROM posting WHERE volume = ? AND last >= ? ORDER BY last",
                row -> lookup.readBlock(Checksum.verify(firstRevision, row.getBytes(1))),
                firstRevision,
                lookup.queryTerm);
        if (!lookup.isComplete) {
            throw new DamagedDataException("a posting block is missing");
        }
        return lookup.matches;
    }

    /** Collects the matches of one query from consecutive blocks. */
    private static final class TermLookup {
        private final IndexQuery query;
        private final byte[] queryTerm;
        private final RoaringBitmap matches = new RoaringBitmap();
        private int previousIndex = -1;
        private boolean isComplete;

        TermLookup(IndexQuery query) {
            this.query = query;
            this.queryTerm = query.text().getBytes(UTF_8);
        }

        /** Returns whether to read the next block. Stops with an incomplete result if a block was skipped. */
        boolean readBlock(byte[] block) {
            BinaryReader reader = new BinaryReader(block);
            int index = reader.readUnsignedInt();
            int blockCount = reader.readUnsignedInt();
            ByteBuffer previousKey = reader.readBytes();
            if (index != previousIndex + 1 && compareToQuery(previousKey, previousKey.remaining()) >= 0) {
                return false;
            }
            previousIndex = index;
            reader.readUnsigned(); // The length of the postings, which extend to the end of the block.
            isComplete = !searchPostings(reader) || index == blockCount - 1;
            return !isComplete;
        }

        /** Returns whether the next block may contain more matches. */
        private boolean searchPostings(BinaryReader reader) {
            while (reader.hasRemaining()) {
                ByteBuffer term = reader.readBytes();
                WordIndex.Column column = WordIndex.Column.ALL.get(reader.readUnsignedInt());
                ByteBuffer entries = reader.readBytes();
                int comparison = compareToQuery(
                        term,
                        query.kind() == IndexQuery.Kind.PREFIX
                                ? Math.min(queryTerm.length, term.remaining())
                                : term.remaining());
                if (comparison > 0) {
                    return false;
                }
                if (comparison == 0 && column.isQueriedBy(query)) {
                    matches.or(EntryListCodec.read(entries));
                }
            }
            return true;
        }

        @SuppressWarnings("ByteBufferBackingArray") // BinaryReader wraps a whole array.
        private int compareToQuery(ByteBuffer term, int length) {
            return Arrays.compareUnsigned(
                    term.array(), term.position(), term.position() + length, queryTerm, 0, queryTerm.length);
        }
    }
}
