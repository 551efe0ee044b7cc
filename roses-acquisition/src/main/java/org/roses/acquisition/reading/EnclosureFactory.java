package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.item.Enclosure;

/** Creates enclosures from unvalidated publisher values. */
final class EnclosureFactory {
    private EnclosureFactory() {}

    /** Returns the enclosure, or an empty stream if {@code url} is missing or unsafe. */
    static Stream<Enclosure> createEnclosure(
            LinkResolver linkResolver, @Nullable String url, @Nullable String mediaType, long length) {
        return linkResolver.resolveLink(url).stream()
                .map(resolvedUrl -> new Enclosure(
                        resolvedUrl, requireNonNullElse(mediaType, "").strip(), Math.max(0, length)));
    }
}
