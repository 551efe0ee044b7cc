package org.roses.core.source;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.core.search.SearchRequest;

/**
 * The persistent state of one request to a search source.
 *
 * @param active whether the request has been in the plan continuously since it was last polled
 * @param itemCount the total result count, or a lower bound if not {@code complete}
 * @param newestItemHashes the hashes of the first items of the response
 */
public record SearchRequestState(
        SearchRequest request,
        boolean active,
        long lastPollTime,
        DocumentSnapshot.CacheValidators validators,
        long bodyHash,
        int itemCount,
        boolean complete,
        List<Long> newestItemHashes) {
    private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

    /** Returns the requests in {@code states} that had more results than were fetched. */
    public static Set<SearchRequest> getTruncatedRequests(Collection<SearchRequestState> states) {
        return states.stream()
                .filter(state -> !state.complete)
                .map(SearchRequestState::request)
                .collect(Collectors.toSet());
    }

    /** Some servers answer 304 even after a change, so the first request of each week has no validators. */
    public boolean isUnconditionalRequestDue(long now) {
        return now / WEEK_MILLIS > lastPollTime / WEEK_MILLIS;
    }

    /** Returns an inactive copy that keeps only the size statistics. */
    public SearchRequestState toInactive() {
        return new SearchRequestState(
                request, false, lastPollTime, DocumentSnapshot.CacheValidators.NONE, 0, itemCount, complete, List.of());
    }

    /** Returns a copy without validators that does not count as recently sent. */
    SearchRequestState toInvalidated() {
        return new SearchRequestState(
                request, active, 0, DocumentSnapshot.CacheValidators.NONE, 0, itemCount, complete, newestItemHashes);
    }

    public SearchRequestState withUnchangedResponse(long now, DocumentSnapshot.CacheValidators newValidators) {
        return new SearchRequestState(
                request, true, now, newValidators, bodyHash, itemCount, complete, newestItemHashes);
    }
}
