package org.roses.core.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.item.Enclosure;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/** Removes the credentials of each source from what a public feed republishes. Not thread-safe. */
public final class PublicFeedRedactor implements UnaryOperator<StreamItem> {
    private static final Pattern ID_SEPARATOR = Pattern.compile("[,\\s]+");

    // Direct-mapped by the identity of the source. Races are benign, because entries are immutable.
    private static final @Nullable CachedSecrets[] CACHE = new CachedSecrets[1_024];

    private record CachedSecrets(Source source, List<Secret> secrets) {}

    private final Map<Integer, SourceSecrets> secretsBySourceId = new HashMap<>();
    private final IntFunction<Source> sourceLookup;
    private final Map<Integer, List<Secret>> storedSecrets;
    private final List<String> publicIds;
    private final Consumer<String> warnings;

    /**
     * @param storedSecrets by source id, the credentials that stored items contain and the source may no longer have
     * @param warnings receives a message for each item whose enclosure is changed
     */
    public PublicFeedRedactor(
            IntFunction<Source> sourceLookup,
            Map<Integer, List<Secret>> storedSecrets,
            Settings settings,
            Consumer<String> warnings) {
        this.sourceLookup = sourceLookup;
        this.storedSecrets = storedSecrets;
        this.publicIds = List.of(ID_SEPARATOR.split(settings.get(Setting.PUBLIC_IDS), -1));
        this.warnings = warnings;
    }

    @Override
    public StreamItem apply(StreamItem streamItem) {
        Item item = streamItem.item();
        int sourceId = streamItem.position().sourceId();
        Source source = sourceLookup.apply(sourceId);
        // The URL of an unregistered source is unknown, so every credential in the item's URLs counts as its own.
        SourceSecrets secrets = source.equals(Source.UNREGISTERED)
                ? collectSecrets(
                        sourceId,
                        Stream.concat(
                                        Stream.of(item.id(), item.link()),
                                        item.enclosures().stream().map(Enclosure::url))
                                .flatMap(SecretFinder::findInUrl))
                : getSecrets(sourceId);
        Item redacted = secrets.redactItem(item);
        if (!redacted.enclosures().equals(item.enclosures())) {
            warnings.accept(formatWarning(source, item));
        }
        return new StreamItem(
                streamItem.position(),
                streamItem.acquiredAt(),
                streamItem.modifiedAt(),
                redacted,
                // A match may repeat the main item's credentials, as in a join on their links.
                Lists.map(streamItem.annotations(), secrets::redactAnnotation));
    }

    public FeedMetadata redactMetadata(int sourceId, FeedMetadata metadata) {
        return getSecrets(sourceId).redactMetadata(metadata);
    }

    private SourceSecrets getSecrets(int sourceId) {
        return secretsBySourceId.computeIfAbsent(
                sourceId, _ -> collectSecrets(sourceId, getCurrentSecrets(sourceLookup.apply(sourceId)).stream()));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two sources costs as much as searching one.
    private static List<Secret> getCurrentSecrets(Source source) {
        int slot = System.identityHashCode(source) & (CACHE.length - 1);
        CachedSecrets cached = CACHE[slot];
        if (cached == null || cached.source != source) {
            cached = new CachedSecrets(source, SecretFinder.findInSource(source).toList());
            CACHE[slot] = cached;
        }
        return cached.secrets;
    }

    private SourceSecrets collectSecrets(int sourceId, Stream<Secret> currentSecrets) {
        return new SourceSecrets(Stream.concat(currentSecrets, storedSecrets.getOrDefault(sourceId, List.of()).stream())
                .filter(secret -> !publicIds.contains(secret.value())));
    }

    /** Gives the index of a path segment, because its value may be secret. */
    private String formatWarning(Source source, Item item) {
        String prefix = "The enclosures of " + source + " may not play, because ";
        if (source.currentLocation().document() instanceof Location.Remote url) {
            for (Secret segment : SecretFinder.findInPath(url).toList()) {
                if (!publicIds.contains(segment.value())
                        && item.enclosures().stream()
                                .anyMatch(enclosure -> enclosure.url().contains(segment.value()))) {
                    String path = url.getPath();
                    long segmentNumber = path.substring(0, path.indexOf(segment.value()))
                            .chars()
                            .filter(character -> character == '/')
                            .count();
                    return prefix + "segment " + segmentNumber + " of the source's URL path looks like a token and is"
                            + " withheld from their URLs. If it is a public id, add it to server.public-ids."
                            + " Otherwise declare the feed without 'public'.";
                }
            }
        }
        return prefix + "a credential of the source is withheld from their URLs. Declare the feed without 'public' to"
                + " keep it.";
    }
}
