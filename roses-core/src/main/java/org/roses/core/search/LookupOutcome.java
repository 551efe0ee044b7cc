package org.roses.core.search;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The requests of a lookup that did not return all of their results, and that a retry would not complete.
 *
 * @param truncatedRequests the requests whose results exceeded the page limit
 * @param rejectedRequests the requests that the source rejected as invalid
 */
public record LookupOutcome(Set<SearchRequest> truncatedRequests, Set<SearchRequest> rejectedRequests) {
    public static final LookupOutcome COMPLETE = new LookupOutcome(Set.of(), Set.of());

    public Set<SearchRequest> getIncompleteRequests() {
        return mergeSets(truncatedRequests, rejectedRequests);
    }

    public LookupOutcome mergeWith(LookupOutcome other) {
        return new LookupOutcome(
                mergeSets(truncatedRequests, other.truncatedRequests),
                mergeSets(rejectedRequests, other.rejectedRequests));
    }

    private static Set<SearchRequest> mergeSets(Set<SearchRequest> first, Set<SearchRequest> second) {
        return Stream.concat(first.stream(), second.stream()).collect(Collectors.toSet());
    }
}
