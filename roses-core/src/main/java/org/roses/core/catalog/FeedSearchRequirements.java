package org.roses.core.catalog;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.search.SearchRequirement;

/**
 * The requirements of one feed or substream on search sources.
 *
 * @param refinable the requirements that a downstream filter can narrow
 * @param fixed the requirements upstream of a join or {@code distinct}, which a filter cannot narrow
 * @param windowOnly the requirements of windows, whose items are not in the output
 */
public record FeedSearchRequirements(
        Set<SearchRequirement> refinable, Set<SearchRequirement> fixed, Set<SearchRequirement> windowOnly) {
    static final FeedSearchRequirements NONE = new FeedSearchRequirements(Set.of(), Set.of(), Set.of());

    Stream<SearchRequirement> getOutputRequirements() {
        return Stream.concat(refinable.stream(), fixed.stream());
    }

    public List<SearchRequirement> getAll() {
        return Stream.concat(getOutputRequirements(), windowOnly.stream())
                .distinct()
                .toList();
    }
}
