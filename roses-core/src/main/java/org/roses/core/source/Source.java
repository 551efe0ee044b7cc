package org.roses.core.source;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.ItemSource;
import org.roses.core.algebra.Location;
import org.roses.core.text.Fingerprint;
import org.roses.core.text.Literals;

/**
 * A feed, OPML list or search source that is polled.
 *
 * @param declared whether a statement specifies the location
 */
public record Source(
        SourceBinding binding,
        List<Identifier> names,
        SourceOptions options,
        List<Source> lists,
        List<String> listTitles,
        boolean declared)
        implements ItemSource {
    /** The placeholder for a source that has stored items but is no longer registered. */
    static final Source UNREGISTERED =
            new Source(new Location.File(Path.of(""), "a former source"), List.of(), SourceOptions.NONE);

    public Source(Location location, List<Identifier> names, SourceOptions options) {
        this(SourceBinding.of(location), names, options, List.of(), List.of(), true);
    }

    /** Returns the stable id, which keys all stored data, plans and schedules. It is never fetched or shown. */
    @Override
    public Location location() {
        return binding.sourceId();
    }

    /** Returns the location to fetch, which equals the id until the source moves. */
    public Location currentLocation() {
        return binding.location();
    }

    /** Returns a nonzero digest of the location and the headers, which determine what a server responds. */
    long getRequestDigest() {
        Fingerprint fingerprint = new Fingerprint().add(currentLocation().key());
        new TreeMap<>(options.headers())
                .forEach((name, value) -> fingerprint.add(name).add(value));
        return fingerprint.toLong() | 1;
    }

    public boolean isSearch() {
        return location() instanceof Location.Search;
    }

    /** Returns a value that changes if an unchanged document must be parsed again. */
    public long getParseDigest() {
        // A list that was stored without the titles of its members has the digest of its options.
        return options.getParseOptionsDigest() + (isList() ? 1 : 0);
    }

    public boolean isList() {
        return location() instanceof Location.FeedList;
    }

    /**
     * Returns the URLs that the operator configured for this source: those of its lists, and its own unless only remote
     * lists reference it.
     */
    public List<Location.Remote> getConfiguredUrls() {
        boolean includeOwnUrl = declared
                || lists.stream().anyMatch(list -> list.currentLocation().document() instanceof Location.File);
        return Stream.concat(includeOwnUrl ? Stream.of(this) : Stream.empty(), lists.stream())
                .map(source -> source.currentLocation().document())
                .filter(Location.Remote.class::isInstance)
                .map(Location.Remote.class::cast)
                .toList();
    }

    /** Returns an identifier that every source has, named or not, and that does not reveal the URL. */
    public String getId() {
        return "~" + HexFormat.of().toHexDigits(Fingerprint.of(location().key()));
    }

    /** Returns the name or quoted location by which a script would reference this source, without secrets. */
    public String getDisplayName() {
        return names.isEmpty()
                ? Literals.quoteString(currentLocation().toString())
                : names.get(0).toString();
    }

    /** Returns the label for messages: the name of the source or its list, and its file or host. */
    @Override
    public String toString() {
        if (!names.isEmpty()) {
            return names.get(0) + " (" + currentLocation() + ")";
        }
        return lists.isEmpty()
                ? currentLocation().toString()
                : currentLocation() + " (in " + lists.get(0).getDisplayName() + ", " + getId() + ")";
    }
}
