package org.roses.store;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;
import org.roses.core.RosesException;

/** A pool of connections through which any thread can read committed data. */
final class ReadConnectionPool implements AutoCloseable {
    private static final int POOL_SIZE = 6;

    private final BlockingQueue<Database> idleConnections = new ArrayBlockingQueue<>(POOL_SIZE, true);

    void open(DataDirectory dataDirectory) {
        for (int index = 0; index < POOL_SIZE; index++) {
            Database connection = new Database(dataDirectory);
            idleConnections.add(connection);
            connection.execute("PRAGMA query_only = ON");
        }
    }

    /** Reconnects {@code writer} and all read connections, unless one of them is in use. */
    void reconnectIfIdle(Database writer) {
        List<Database> connections = new ArrayList<>();
        try {
            if (idleConnections.drainTo(connections) == POOL_SIZE) {
                connections.forEach(Database::close);
                writer.reconnect();
                writer.configureForWriting();
                for (Database connection : connections) {
                    connection.reconnect();
                    connection.execute("PRAGMA query_only = ON");
                }
            }
        } finally {
            idleConnections.addAll(connections);
        }
    }

    <T> T read(Function<Database, T> action) {
        try {
            Database connection = idleConnections.take();
            try {
                return action.apply(connection);
            } finally {
                idleConnections.add(connection);
            }
        } catch (InterruptedException exception) {
            Thread.currentThread().interrupt();
            throw new RosesException("the engine is stopping", exception);
        }
    }

    /** Runs {@code action} in one transaction, so that its statements lock the database file only once. */
    <T> T readInTransaction(Function<Database, T> action) {
        return read(database -> database.runInTransaction("BEGIN", () -> action.apply(database)));
    }

    @Override
    public void close() {
        idleConnections.forEach(Database::close);
    }
}
