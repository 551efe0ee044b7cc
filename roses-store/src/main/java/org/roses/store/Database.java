package org.roses.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.NativeLibraryNotFoundException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** One SQLite connection with a prepared statement cache. Not thread-safe. */
final class Database implements AutoCloseable {
    private static final int BUSY_TIMEOUT_MILLIS = 10_000;

    static {
        NativeLibraryCache.prepareSqlite();
        NativeLibraryCache.prepareZstd();
    }

    private final Path directory;
    private final Path file;
    private final List<Runnable> deferredWrites = new CopyOnWriteArrayList<>();
    private final AtomicBoolean wasDiskFull = new AtomicBoolean();
    private volatile boolean isExclusive;
    private Connection connection;
    private final Map<String, PreparedStatement> statementCache = new HashMap<>();

    /** Processes one row and returns whether to continue with the next. */
    interface RowVisitor {
        boolean visit(ResultSet row) throws SQLException;
    }

    /** Maps one row to a value. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    Database(DataDirectory dataDirectory) {
        this(dataDirectory.getPath(), dataDirectory.getDatabaseFile());
    }

    Database(Path directory, Path file) {
        this(directory, file, false);
    }

    private Database(Path directory, Path file, boolean isReadOnly) {
        this.directory = directory;
        this.file = file;
        this.connection = isReadOnly ? openConnection("?mode=ro") : openConnectionOnAnyDisk();
    }

    /** Opens a connection that does not checkpoint the WAL when it is closed. */
    static Database openReadOnly(Path directory, Path file) {
        return new Database(directory, file, true);
    }

    /** If the disk has no room for the WAL index, keeps it in memory, which locks out other processes. */
    private Connection openConnectionOnAnyDisk() {
        try {
            Connection sharedConnection = openConnection("");
            isExclusive = false;
            return sharedConnection;
        } catch (StoreException exception) {
            exception.throwUnlessDiskFull();
            isExclusive = true;
            return openConnection("?vfs=unix-excl");
        }
    }

    private Connection openConnection(String uriQuery) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setGetGeneratedKeys(false);
        config.setOpenMode(SQLiteOpenMode.NOMUTEX);
        try {
            Connection opened = config.createConnection("jdbc:sqlite:" + file.toUri() + uriQuery);
            // The first read creates the WAL index.
            try (Statement statement = opened.createStatement()) {
                statement.execute("PRAGMA user_version");
            } catch (SQLException exception) {
                opened.close();
                throw exception;
            }
            return opened;
        } catch (SQLException exception) {
            throw exception.getCause() instanceof NativeLibraryNotFoundException
                    ? NativeLibraryErrors.createException(exception)
                    : StoreException.of(directory, exception);
        } catch (UnsatisfiedLinkError error) {
            throw NativeLibraryErrors.createException(error);
        }
    }

    /** Replaces the connection with one that has the default configuration. */
    void reconnect() {
        close();
        statementCache.clear();
        connection = openConnectionOnAnyDisk();
    }

    /** Returns whether other processes are locked out, because the disk was full when the connection was opened. */
    boolean isExclusive() {
        return isExclusive;
    }

    /** Returns whether a write has failed for lack of space since the last {@link #clearDiskFull}. */
    boolean wasDiskFull() {
        return wasDiskFull.get();
    }

    /** Returns the previous value of {@link #wasDiskFull}. */
    boolean clearDiskFull() {
        return wasDiskFull.getAndSet(false);
    }

    long getUsedBytes() {
        return queryLong("SELECT (page_count - freelist_count) * page_size"
                + " FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
    }

    /** Checkpoints and empties the WAL, unless a reader needs it for longer than a short timeout. */
    void truncateWal() {
        try {
            executeScript("PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)");
        } finally {
            execute("PRAGMA busy_timeout = " + BUSY_TIMEOUT_MILLIS);
        }
    }

    Path getDirectory() {
        return directory;
    }

    void configureForWriting() {
        execute("PRAGMA journal_mode = WAL");
        execute("PRAGMA synchronous = FULL");
        execute("PRAGMA cache_size = -32768");
        // A multi-row statement uses a statement journal, which would otherwise be a temporary file.
        execute("PRAGMA temp_store = MEMORY");
        // Each commit rewrites index pages. With a longer WAL, a checkpoint copies each page once for many commits.
        execute("PRAGMA wal_autocheckpoint = 16384");
        execute("PRAGMA journal_size_limit = " + (128 << 20));
    }

    /** Executes {@code sql} without caching the prepared statement. */
    void execute(String sql) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.execute();
        } catch (SQLException exception) {
            throw toStoreException(exception);
        }
    }

    /** Executes all statements of {@code script}. */
    void executeScript(String script) {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        } catch (SQLException exception) {
            throw toStoreException(exception);
        }
    }

    void update(String sql, @Nullable Object... parameters) {
        try {
            prepareAndBind(sql, parameters).executeUpdate();
        } catch (SQLException exception) {
            throw toStoreException(sql, exception);
        }
    }

    void scanRows(String sql, RowVisitor visitor, @Nullable Object... parameters) {
        try (ResultSet rows = prepareAndBind(sql, parameters).executeQuery()) {
            boolean shouldContinue = true;
            while (shouldContinue && rows.next()) {
                shouldContinue = visitor.visit(rows);
            }
        } catch (SQLException exception) {
            throw toStoreException(sql, exception);
        }
    }

    <T> List<T> queryList(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        List<T> results = new ArrayList<>();
        scanRows(sql, row -> results.add(reader.read(row)), parameters);
        return results;
    }

    <T> Optional<T> queryFirst(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        return queryList(sql, reader, parameters).stream().findFirst();
    }

    /** Reads a text column that is not null. This is faster than the driver's {@code getString}. */
    static String readText(ResultSet row, int column) throws SQLException {
        return new String(requireNonNullElse(row.getBytes(column), new byte[0]), UTF_8);
    }

    long queryLong(String sql, @Nullable Object... parameters) {
        return queryFirst(sql, row -> row.getLong(1), parameters).orElse(0L);
    }

    /** Like {@link #runInTransaction(Supplier)}, for an action without a result. */
    void updateInTransaction(Runnable action) {
        runInTransaction(() -> {
            action.run();
            return this;
        });
    }

    /** Runs {@code action} atomically, after the deferred writes. */
    <T> T runInTransaction(Supplier<T> action) {
        T result = runInTransaction("BEGIN IMMEDIATE", () -> {
            deferredWrites.forEach(Runnable::run);
            return action.get();
        });
        deferredWrites.clear();
        return result;
    }

    /**
     * Runs {@code action} in a transaction. If the disk is full, every later write transaction begins with {@code
     * action}, until one commits.
     */
    void updateOrDefer(Runnable action) {
        try {
            updateInTransaction(action);
        } catch (StoreException exception) {
            exception.throwUnlessDiskFull();
            deferWrite(action);
        }
    }

    void deferWrite(Runnable action) {
        deferredWrites.add(action);
    }

    boolean hasDeferredWrites() {
        return !deferredWrites.isEmpty();
    }

    <T> T runInTransaction(String beginSql, Supplier<T> action) {
        update(beginSql);
        try {
            T result = action.get();
            update("COMMIT");
            return result;
        } catch (RuntimeException | Error exception) {
            try {
                execute("ROLLBACK");
            } catch (StoreException rollbackException) {
                exception.addSuppressed(rollbackException);
            }
            throw exception;
        }
    }

    private PreparedStatement prepareAndBind(String sql, @Nullable Object... parameters) throws SQLException {
        PreparedStatement statement = statementCache.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statementCache.put(sql, statement);
        }
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
        return statement;
    }

    /** The driver closes a statement that fails, so the statement is evicted from the cache. */
    private StoreException toStoreException(String sql, SQLException exception) {
        statementCache.remove(sql);
        return toStoreException(exception);
    }

    private StoreException toStoreException(SQLException exception) {
        StoreException storeException = StoreException.of(directory, exception);
        if (storeException.isDiskFull()) {
            wasDiskFull.set(true);
        }
        return storeException;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException exception) {
            throw toStoreException(exception);
        }
    }
}
