package org.roses.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;

/**
 * The source that a name or a location denotes. The catalog keeps one for each name.
 *
 * @param sourceId the stable id of the source
 * @param location the location from which the source is fetched
 * @param parentId the source with which the name shared a location until it moved, and whose items it inherits
 *     instead of an initial poll
 * @param formerLocations the most recent earlier locations, whose credentials may still occur in stored items
 */
public record SourceBinding(
        Location sourceId, Location location, Optional<Location> parentId, List<Location> formerLocations) {
    private static final int MAX_FORMER_LOCATIONS = 50;
    private static final String SEPARATOR = "\0";

    /** Returns the binding of a source that has never moved. */
    public static SourceBinding of(Location location) {
        return of(location, location);
    }

    public static SourceBinding of(Location sourceId, Location location) {
        return new SourceBinding(sourceId, location, Optional.empty(), List.of());
    }

    /** Returns the binding at {@code newLocation}. Unless it {@code keepsId}, it has a new source with this parent. */
    public SourceBinding moveTo(Location newLocation, boolean keepsId) {
        return new SourceBinding(
                keepsId ? sourceId : sourceId.generateSourceId(),
                newLocation,
                keepsId ? parentId : Optional.of(sourceId),
                Stream.concat(Stream.of(location), formerLocations.stream())
                        .distinct()
                        .limit(MAX_FORMER_LOCATIONS)
                        .toList());
    }

    /** Returns this binding with another spelling of its location. */
    public SourceBinding withLocation(Location equalLocation) {
        return new SourceBinding(sourceId, equalLocation, parentId, formerLocations);
    }

    public SourceBinding withoutParent() {
        return new SourceBinding(sourceId, location, Optional.empty(), formerLocations);
    }

    /** Returns the stored form, in which a path under {@code files/} is independent of the data directory. */
    public byte[] encode() {
        return Stream.concat(Stream.of(sourceId, location, parentId.orElse(sourceId)), formerLocations.stream())
                .map(SourceBinding::encodeLocation)
                .collect(joining(SEPARATOR))
                .getBytes(UTF_8);
    }

    public static SourceBinding decode(byte[] bytes, Path filesDirectory) {
        List<Location> locations = Lists.map(
                List.of(new String(bytes, UTF_8).split(SEPARATOR)), text -> decodeLocation(text, filesDirectory));
        return new SourceBinding(
                locations.get(0),
                locations.get(1),
                Optional.of(locations.get(2)).filter(parentId -> !parentId.equals(locations.get(0))),
                locations.subList(3, locations.size()));
    }

    private static String encodeLocation(Location location) {
        return switch (location) {
            case Location.FeedList list -> "opml:" + encodeLocation(list.document());
            case Location.Search search -> search.key() + "\n" + encodeLocation(search.document());
            case Location.Remote remote -> remote.key() + " " + remote.host();
            case Location.File file -> file.key();
        };
    }

    private static Location decodeLocation(String text, Path filesDirectory) {
        if (text.startsWith("opml:")) {
            return new Location.FeedList(decodeLocation(text.substring("opml:".length()), filesDirectory));
        }
        if (text.startsWith("search:")) {
            int documentIndex = text.lastIndexOf('\n') + 1;
            return new Location.Search(
                    decodeLocation(text.substring(documentIndex), filesDirectory),
                    text.substring("search:".length(), documentIndex - 1));
        }
        if (text.startsWith("http:") || text.startsWith("https:")) {
            int hostIndex = text.lastIndexOf(' ') + 1;
            return new Location.Remote(text.substring(0, hostIndex - 1), text.substring(hostIndex));
        }
        String path = Location.getKeyWithoutSuffix(text).replaceFirst("^files/", "");
        return new Location.File(filesDirectory.resolve(path).toAbsolutePath().normalize(), text);
    }
}
