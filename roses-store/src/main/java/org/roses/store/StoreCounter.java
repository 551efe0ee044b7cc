package org.roses.store;

import java.util.Locale;

/** The scalar values that the store persists. Each defaults to 0. */
enum StoreCounter {
    /** A random id that makes feed ids differ from those of other installations. */
    INSTALLATION,
    /** The number of allocated item ids. */
    ITEMS,
    /** The number of item writes, including edits. */
    REVISIONS,
    /** The number of allocated result set ids. */
    LISTS,
    /** The latest timestamp assigned to items. */
    CLOCK,
    /** The sequence number of the last result row that is in the chunks. */
    WATERMARK,
    /** The latest timestamp in the chunks. */
    CHUNKED,
    /** The sum of the chunk counts of all result sets. */
    CHUNK_TOTAL,
    /** The {@link ResultChunkDao#VERSION} of the stored chunks. */
    CHUNK_VERSION,
    /** The {@link PostingDao#VERSION} of the stored word index. */
    INDEX_VERSION,
    /** 1 once the digests of the feeds are no longer legacy digests. */
    DIGEST_VERSION,
    /** 1 until the former members of OPML lists have been derived from the results of an earlier format. */
    UNRECORDED_MEMBERS,
    /** The format that was copied before an unfinished sequence of migrations, or 0. */
    MIGRATING_FROM,
    /** The number of writes that tested whether a full disk has space again. */
    WRITE_PROBES;

    long get(Database database) {
        return database.queryLong("SELECT value FROM counter WHERE name = ?", name().toLowerCase(Locale.ROOT));
    }

    void add(Database database, long delta) {
        set(database, get(database) + delta);
    }

    void set(Database database, long value) {
        database.update("INSERT OR REPLACE INTO counter VALUES (?, ?)", name().toLowerCase(Locale.ROOT), value);
    }
}
