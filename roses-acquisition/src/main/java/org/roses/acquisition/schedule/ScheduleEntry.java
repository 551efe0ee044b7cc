package org.roses.acquisition.schedule;

import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;

/**
 * The entry of one source in a {@link PollSchedule}. After modifying it, the caller must call
 * {@link PollSchedule#scheduleEntry}.
 */
public final class ScheduleEntry {
    Source source;
    SourceState state;

    // Scheduling overrides: an immediate poll, the end of the host's backoff, and the times until which the source is
    // used by a preview and pushed by a hub.
    boolean dueImmediately;
    long notBeforeMillis;
    long previewExpiryMillis;
    long pushExpiryMillis;

    final long sequenceNumber;
    long dueMillis;

    ScheduleEntry(long sequenceNumber, Source source, SourceState state) {
        this.sequenceNumber = sequenceNumber;
        this.source = source;
        this.state = adaptState(state);
    }

    public Source getSource() {
        return source;
    }

    public SourceState getState() {
        return state;
    }

    public void updateSource(Source newSource, SourceState newState) {
        source = newSource;
        state = adaptState(newState);
    }

    /** A source with a new location or new headers is due at once, even if a poll of the old one has just ended. */
    private SourceState adaptState(SourceState newState) {
        if (newState.isOutdatedFor(source)) {
            dueImmediately = true;
            notBeforeMillis = 0;
            pushExpiryMillis = 0;
        }
        return newState.adaptTo(source);
    }

    public void markDue() {
        dueImmediately = true;
    }

    public void postponeUntil(long timeMillis) {
        notBeforeMillis = timeMillis;
    }

    public void setPreviewExpiry(long expiryMillis) {
        previewExpiryMillis = expiryMillis;
    }

    public void setPushExpiry(long expiryMillis) {
        pushExpiryMillis = expiryMillis;
    }

    public SourceStatus getStatus(long now) {
        return new SourceStatus(source, state, dueMillis, pushExpiryMillis > now);
    }
}
