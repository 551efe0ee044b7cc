package org.roses.engine.batch;

/** Receives the progress of polling the sources. May be called on any thread. */
public interface ProgressListener extends AutoCloseable {
    ProgressListener NO_OP = new ProgressListener() {
        @Override
        public void addExpectedSources(int sourceCount) {}

        @Override
        public void markSourceDone() {}

        @Override
        public void close() {}
    };

    /** Adds {@code sourceCount} to the number of sources to poll. */
    void addExpectedSources(int sourceCount);

    /** Reports that one poll has succeeded or failed. */
    void markSourceDone();

    @Override
    void close();
}
