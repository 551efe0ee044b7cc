package org.roses.core.source;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.roses.core.Lists;

/**
 * The polling state of a source. Times are epoch milliseconds, and 0 means never.
 *
 * @param snapshot empty until a poll has succeeded
 * @param retryAfter the earliest time at which the server permits the next request
 * @param failureCount the number of consecutive failed polls
 * @param error the error of the last poll, or empty
 * @param searchRequests for a search source, the states of its current and some earlier requests
 * @param requestDigest the digest of the location and headers to which this state applies, or 0 if none was recorded
 */
public record SourceState(
        Optional<DocumentSnapshot> snapshot,
        long lastPollTime,
        long lastNewItemTime,
        long retryAfter,
        int failureCount,
        String error,
        ResolvedLocation resolvedLocation,
        PublishRateEstimate publishRate,
        List<SearchRequestState> searchRequests,
        long requestDigest) {
    public static final SourceState INITIAL = new SourceState(
            Optional.empty(), 0, 0, 0, 0, "", ResolvedLocation.UNKNOWN, PublishRateEstimate.UNKNOWN, List.of(), 0);

    /** The poll time is taken from {@code newPublishRate}. */
    public SourceState afterSuccess(
            DocumentSnapshot newSnapshot,
            ResolvedLocation newLocation,
            PublishRateEstimate newPublishRate,
            boolean hasNewItems) {
        long now = newPublishRate.lastPollTime();
        return new SourceState(
                Optional.of(newSnapshot),
                now,
                hasNewItems ? now : lastNewItemTime,
                0,
                0,
                "",
                newLocation,
                newPublishRate,
                searchRequests,
                requestDigest);
    }

    public SourceState afterFailure(String errorMessage, long now, long retryTime) {
        return new SourceState(
                snapshot,
                now,
                lastNewItemTime,
                retryTime,
                failureCount + 1,
                errorMessage,
                resolvedLocation.afterFailure(failureCount + 1, false),
                publishRate,
                searchRequests,
                requestDigest);
    }

    /** Marks the source as permanently gone. It is polled again only on request. */
    public SourceState afterGone(String errorMessage, long now) {
        return new SourceState(
                snapshot,
                now,
                lastNewItemTime,
                0,
                failureCount + 1,
                errorMessage,
                resolvedLocation.afterFailure(failureCount + 1, true),
                publishRate,
                searchRequests,
                requestDigest);
    }

    /** Returns whether this state was recorded with another location or other headers than {@code source} has. */
    public boolean isOutdatedFor(Source source) {
        return requestDigest == 0
                ? !source.currentLocation().equals(source.location())
                : requestDigest != source.getRequestDigest();
    }

    /**
     * Returns the state from which {@code source} is polled. An outdated state loses its validators, redirects, hub and
     * backoff, but its next poll is still not an initial poll.
     */
    public SourceState adaptTo(Source source) {
        boolean outdated = isOutdatedFor(source);
        if (!outdated && requestDigest != 0) {
            return this;
        }
        return new SourceState(
                outdated ? snapshot.map(DocumentSnapshot::toInvalidated) : snapshot,
                lastPollTime,
                lastNewItemTime,
                outdated ? 0 : retryAfter,
                failureCount,
                error,
                outdated ? ResolvedLocation.UNKNOWN : resolvedLocation,
                publishRate,
                outdated ? Lists.map(searchRequests, SearchRequestState::toInvalidated) : searchRequests,
                source.getRequestDigest());
    }

    /**
     * Returns whether this is the state {@link #afterInheritance} of {@code previous}. The commit of that transition
     * copies the parent's items.
     */
    public boolean isInheritanceFrom(SourceState previous) {
        return previous.snapshot.isEmpty()
                && snapshot.filter(document -> document.parseOptionsDigest() == 0)
                        .isPresent();
    }

    /** Returns the state of a source that has inherited its parent's items at {@code now}, and is yet to be fetched. */
    SourceState afterInheritance(long now) {
        return afterSuccess(
                new DocumentSnapshot(
                        DocumentSnapshot.CacheValidators.NONE, 0, 0, "", "", Duration.ZERO, Optional.empty()),
                ResolvedLocation.UNKNOWN,
                PublishRateEstimate.fromInitialPoll(now, List.of()),
                false);
    }

    /** Returns a state that is outdated for every source, because no source has an even digest. */
    public SourceState toOutdated() {
        return new SourceState(
                snapshot,
                lastPollTime,
                lastNewItemTime,
                retryAfter,
                failureCount,
                error,
                resolvedLocation,
                publishRate,
                searchRequests,
                2);
    }

    /** Resets the resolved location after the source is registered again. */
    public SourceState resetLocation() {
        return new SourceState(
                snapshot,
                lastPollTime,
                lastNewItemTime,
                retryAfter,
                failureCount,
                error,
                ResolvedLocation.UNKNOWN,
                publishRate,
                searchRequests,
                requestDigest);
    }

    /**
     * Returns the state after a poll of a search source. If only some requests failed, {@code partialError} is recorded
     * without backoff.
     */
    public SourceState afterSearchPoll(List<SearchRequestState> requestStates, String partialError) {
        return new SourceState(
                snapshot,
                lastPollTime,
                lastNewItemTime,
                retryAfter,
                failureCount,
                partialError,
                resolvedLocation,
                publishRate,
                requestStates,
                requestDigest);
    }

    /** Returns the state after a hub has pushed items. A push does not count as a poll. */
    public SourceState afterPush(long now, int newItemCount) {
        PublishRateEstimate newPublishRate =
                publishRate.afterPoll(now, newItemCount, publishRate.documentSize(), false);
        return new SourceState(
                snapshot,
                lastPollTime,
                newItemCount > 0 ? now : lastNewItemTime,
                retryAfter,
                failureCount,
                error,
                resolvedLocation,
                newPublishRate,
                searchRequests,
                requestDigest);
    }

    /** Returns {@code retryAfter} if it came with status 429 and therefore applies to the whole host, otherwise 0. */
    public long getHostRetryAfter() {
        return retryAfter != 0 && error.contains("429 Too Many Requests") ? retryAfter : 0;
    }

    /** Returns the error, otherwise the warning, otherwise an empty string. */
    public String getMessage() {
        return error.isEmpty() ? snapshot.map(DocumentSnapshot::warning).orElse("") : error;
    }
}
