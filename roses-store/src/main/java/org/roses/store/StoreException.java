package org.roses.store;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import org.roses.core.RosesException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The data directory could not be read or written. */
public final class StoreException extends RosesException {
    private static final long serialVersionUID = 1L;

    private static final Set<SQLiteErrorCode> DISK_FULL_CODES = Set.of(
            SQLiteErrorCode.SQLITE_FULL,
            // SQLite reports an exceeded quota or file size limit, and lack of space for the WAL index, as I/O errors.
            SQLiteErrorCode.SQLITE_IOERR_WRITE,
            SQLiteErrorCode.SQLITE_IOERR_SHMOPEN,
            SQLiteErrorCode.SQLITE_IOERR_SHMSIZE);

    StoreException(Path directory, String reason) {
        super("the data directory " + directory + " " + reason);
    }

    StoreException(Path directory, String reason, Throwable cause) {
        super("the data directory " + directory + " " + reason, cause);
    }

    static StoreException of(Path directory, SQLException exception) {
        if (!(exception instanceof SQLiteException sqliteException)) {
            return new StoreException(directory, "cannot be used: " + exception.getMessage(), exception);
        }
        SQLiteErrorCode code = sqliteException.getResultCode();
        return new StoreException(
                directory,
                code == SQLiteErrorCode.SQLITE_FULL
                        ? "cannot be written: the disk is full"
                        : DISK_FULL_CODES.contains(code)
                                ? "cannot be written: the disk is full, over its quota or failing"
                                : "cannot be used: " + code.message.toLowerCase(Locale.ROOT),
                exception);
    }

    /** Returns whether a write failed that may succeed once the disk has space. */
    public boolean isDiskFull() {
        return getCause() instanceof SQLiteException cause && DISK_FULL_CODES.contains(cause.getResultCode());
    }

    /** Returns whether SQLite found the database file damaged. */
    boolean isCorruption() {
        return getCause() instanceof SQLiteException cause
                && (cause.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
                        || cause.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code);
    }

    /** Rethrows this exception unless it {@link #isDiskFull is due to a full disk}. */
    public void throwUnlessDiskFull() {
        if (!isDiskFull()) {
            throw this;
        }
    }
}
