package org.roses.acquisition.identity;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roses.core.regex.Regex;
import org.roses.core.text.Checksum;
import org.roses.core.text.UrlEquality;

/**
 * An identity key in a form that is independent of the spelling of its URL, with the revision held separately. The
 * components are hashes, and 0 for a part that the key lacks.
 *
 * @param base the {@link UrlEquality#computeKey URL key}, without the revision
 * @param fragment the significant fragment, or a revision that might instead number different items
 * @param revision the part of an id that changes when the item is edited
 */
record CanonicalKey(long base, int fragment, int revision) {
    /** The value for a row that was stored without a canonical key. */
    static final CanonicalKey UNKNOWN = new CanonicalKey(0, 0, 0);

    private static final int MAX_REVISION_DIGITS = 3;
    private static final int GUESSED_REVISION_COUNT = 5;
    private static final String SCHEME = "https://";

    /** Creates the key of a link, or of an id without a revision. Only an HTTP URL has a fragment. */
    static CanonicalKey ofUrl(String url) {
        String urlKey = UrlEquality.computeKey(url);
        return urlKey.startsWith(SCHEME)
                ? new CanonicalKey(Checksum.of(urlKey), hashPart(UrlEquality.extractFragment(url)), 0)
                : new CanonicalKey(Checksum.of(url.strip()), 0, 0);
    }

    /** {@code revisionPattern} replaces the default revisions, which are {@code #1} and {@code v1} at the end. */
    static CanonicalKey ofId(String id, Optional<Regex> revisionPattern) {
        String revision = findRevision(id, revisionPattern);
        if (revision.isEmpty()) {
            return ofUrl(id);
        }
        int startIndex = id.lastIndexOf(revision);
        CanonicalKey key = ofUrl(id.substring(0, startIndex) + id.substring(startIndex + revision.length()));
        // "2401.00001v2" is a revision, but "page#2" may be an anchor and "releases/v2" a new item.
        boolean isCertain = revisionPattern.isPresent()
                || (revision.startsWith("v") && Character.isDigit(id.charAt(startIndex - 1)));
        return new CanonicalKey(key.base, isCertain ? key.fragment : hashPart(revision), hashPart(revision));
    }

    /**
     * Returns the likely earlier spellings and revisions of {@code url}, including itself. A row with an {@link
     * #UNKNOWN} key can be found only by the hash of such a string.
     */
    static List<String> guessVariants(String url, Optional<Regex> revisionPattern) {
        List<String> revisions = new ArrayList<>(List.of(url));
        String revision = findRevision(url, revisionPattern);
        if (revision.matches("\\D*\\d{1,9}")) {
            int startIndex = url.lastIndexOf(revision);
            String prefix = url.substring(0, startIndex);
            String suffix = url.substring(startIndex + revision.length());
            String marker = revision.replaceAll("\\d", "");
            int number = Integer.parseInt(revision.substring(marker.length()));
            revisions.add(prefix + suffix);
            IntStream.range(Math.max(0, number - GUESSED_REVISION_COUNT), number)
                    .forEach(earlier -> revisions.add(prefix + marker + earlier + suffix));
        }
        List<String> variants = new ArrayList<>(revisions);
        for (String spelling : revisions) {
            String urlKey = UrlEquality.computeKey(spelling);
            if (urlKey.startsWith(SCHEME)) {
                String fragment = spelling.contains("#") ? spelling.substring(spelling.indexOf('#')) : "";
                int pathEnd = urlKey.contains("?") ? urlKey.indexOf('?') : urlKey.length();
                for (String prefix : List.of(SCHEME, SCHEME + "www.")) {
                    for (String slash : List.of("", "/")) {
                        variants.add(prefix
                                + urlKey.substring(SCHEME.length(), pathEnd)
                                + slash
                                + urlKey.substring(pathEnd)
                                + fragment);
                    }
                }
            }
        }
        return variants;
    }

    /** Returns whether at most one of the keys has a fragment, or both have the same. */
    boolean hasCompatibleFragment(CanonicalKey other) {
        return fragment == other.fragment || fragment == 0 || other.fragment == 0;
    }

    long computeHash() {
        return Checksum.combine(base, fragment, revision);
    }

    /** Returns an empty string if {@code id} has no revision. */
    private static String findRevision(String id, Optional<Regex> revisionPattern) {
        if (revisionPattern.isPresent()) {
            return revisionPattern
                    .get()
                    .findFirstMatch(id)
                    .filter(match -> !match.equals(id))
                    .orElse("");
        }
        int markerIndex = id.length() - 1;
        while (markerIndex > 0 && Character.isDigit(id.charAt(markerIndex))) {
            markerIndex--;
        }
        int digitCount = id.length() - 1 - markerIndex;
        return markerIndex > 0
                        && digitCount >= 1
                        && digitCount <= MAX_REVISION_DIGITS
                        && "#v".indexOf(id.charAt(markerIndex)) >= 0
                        && id.indexOf(' ') < 0
                ? id.substring(markerIndex)
                : "";
    }

    private static int hashPart(String part) {
        return part.isEmpty() ? 0 : Long.hashCode(Checksum.of(part));
    }
}
