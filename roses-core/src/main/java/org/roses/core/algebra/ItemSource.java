package org.roses.core.algebra;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The properties of an item's source that predicates and scans depend on. Polling options are not among them. */
public interface ItemSource {
    /** Returns the stable id of the source, which scans reference. */
    Location location();

    /** Returns the registered names, which are empty if only feeds or lists reference the location. */
    List<Identifier> names();

    /** Returns the OPML lists that contain this source. */
    List<? extends ItemSource> lists();

    /** Returns the titles that those lists give to this source. */
    List<String> listTitles();

    /** Returns whether a feed that reads {@code inputs} receives the items of this source. */
    default boolean isIncludedIn(Set<Location> inputs) {
        return inputs.contains(location())
                || (!lists().isEmpty() && lists().stream().anyMatch(list -> inputs.contains(list.location())));
    }

    /** Returns the location of this source and the locations of its lists. */
    default List<Location> getInputLocations() {
        return lists().isEmpty()
                ? List.of(location())
                : Stream.concat(Stream.of(this), lists().stream())
                        .map(ItemSource::location)
                        .toList();
    }
}
