package org.roses.core.source;

import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.roses.core.algebra.Location;
import org.roses.core.regex.Regex;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.text.Fingerprint;

/** The options of a {@code register} statement and, for a search source, its capabilities. */
public record SourceOptions(
        Optional<Duration> pollInterval,
        Optional<Charset> encoding,
        Identity identity,
        Map<String, String> headers,
        Optional<SourceCapabilities> capabilities,
        boolean lookupsEnabled) {
    public static final SourceOptions NONE =
            new SourceOptions(Optional.empty(), Optional.empty(), Identity.ID, Map.of(), Optional.empty(), false);

    /** The field that identifies an item. If the field is missing, the next constant applies. */
    public enum Identity {
        ID,
        LINK,
        TITLE
    }

    /**
     * Inherits unspecified options from {@code listOptions}, except the headers, which may contain secrets, and the
     * encoding, which applies only to the list.
     */
    SourceOptions withDefaults(SourceOptions listOptions) {
        return new SourceOptions(
                pollInterval.or(listOptions::pollInterval),
                encoding,
                identity == Identity.ID ? listOptions.identity : identity,
                headers,
                capabilities,
                lookupsEnabled);
    }

    /** Returns the pattern of the revision in an item id, if a search description has one. */
    public Optional<Regex> getRevisionPattern() {
        return capabilities.flatMap(SourceCapabilities::getRevisionPattern);
    }

    /** Returns these options with the capabilities of a search source bound to {@code sourceId}. */
    public SourceOptions withSourceId(Location sourceId) {
        return capabilities.isEmpty()
                ? this
                : new SourceOptions(
                        pollInterval,
                        encoding,
                        identity,
                        headers,
                        capabilities.map(original -> original.withSourceId(sourceId)),
                        lookupsEnabled);
    }

    /** Returns a digest of the options that affect which items are parsed from the same bytes. */
    public long getParseOptionsDigest() {
        return new Fingerprint()
                .add(encoding.map(Charset::name).orElse(""))
                .add(identity.name())
                .toLong();
    }

    /** Omits the header values, which may contain secrets. */
    @Override
    public String toString() {
        return "SourceOptions[" + pollInterval + ", " + encoding + ", " + identity + ", " + headers.keySet() + "]";
    }
}
