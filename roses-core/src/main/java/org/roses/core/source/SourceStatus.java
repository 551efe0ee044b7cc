package org.roses.core.source;

/**
 * The current status of a polled source.
 *
 * @param nextPollTime the time of the next poll in epoch milliseconds, or {@link #NEVER}
 * @param pushEnabled whether a WebSub hub pushes the source's items
 */
public record SourceStatus(Source source, SourceState state, long nextPollTime, boolean pushEnabled) {
    public static final long NEVER = Long.MAX_VALUE;

    /**
     * Returns "waiting" before the initial poll, "ok", "resting" if the source is idle because nothing uses it,
     * "failing", or "gone".
     */
    public String getHealth() {
        if (state.resolvedLocation().gone()) {
            return "gone";
        }
        if (state.failureCount() > 0) {
            return "failing";
        }
        return state.snapshot().isEmpty() ? "waiting" : nextPollTime == NEVER ? "resting" : "ok";
    }
}
