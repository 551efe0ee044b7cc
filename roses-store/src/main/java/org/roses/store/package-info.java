/**
 * Persistence. {@link org.roses.store.Store} is the entry point, and JDBC types are not exposed outside this package.
 *
 * <p>Writes are appends: one row for an item, and one row with all the feeds that it matched. Each feed's result set is
 * derived from those rows. It is buffered in memory, written in bulk as encoded chunks, and rebuilt after a crash from
 * the rows after a watermark. One row per match would cost many times more. See docs/operations.md for the format.
 *
 * <p>A change to authoritative data is an entry in {@code Schema.MIGRATIONS}. A change to derived data is an increment
 * of {@code PostingDao.VERSION} (the word index) or {@code ResultChunkDao.VERSION} (the chunks). Derived data is also
 * rebuilt when it is damaged: startup checks only summary rows, and each read verifies the rows that it depends on.
 */
@NullMarked
package org.roses.store;

import org.jspecify.annotations.NullMarked;
