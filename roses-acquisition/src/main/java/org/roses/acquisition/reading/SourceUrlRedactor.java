package org.roses.acquisition.reading;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.text.Fingerprint;
import org.roses.core.text.Urls;

/**
 * Redacts the source's URL, which publishers often repeat in the document. Every part of it except the host may be
 * secret.
 *
 * <p>Other URLs that start with the source's URL are the publisher's pages and files, and are preserved. The
 * credentials in those are a concern of public feeds only, and of {@link org.roses.core.source.PublicFeedRedactor}.
 */
final class SourceUrlRedactor {
    // Matches where the URL ends or is followed only by a fragment, tracking parameters or sentence punctuation.
    private static final String URL_END =
            "(?=$|[\\s\"'<>#)\\\\]|[.,](?:$|[\\s<])|&(?:lt|gt|quot);|(?:\\?|&(?:amp;)?)utm_)";

    private final List<Location.Remote> urls;
    private final List<String> paths;

    // Compiled lazily, because most documents never contain the path.
    private @Nullable Pattern fullUrlPattern;
    private @Nullable Pattern prefixPattern;

    private SourceUrlRedactor(List<Location.Remote> urls) {
        this.urls = urls;
        this.paths = Lists.map(urls, Location.Remote::getPath);
    }

    static SourceUrlRedactor of(List<Location> locations) {
        return new SourceUrlRedactor(locations.stream()
                .filter(Location.Remote.class::isInstance)
                .map(Location.Remote.class::cast)
                .filter(url -> !url.getRequestTarget().equals("/"))
                .distinct()
                .toList());
    }

    /** Returns whether {@code url} contains the source's host and a non-root path of the source, with any query. */
    boolean containsHostAndPath(String url) {
        return IntStream.range(0, urls.size())
                .anyMatch(index -> paths.get(index).length() > 1
                        && url.contains(urls.get(index).host() + paths.get(index)));
    }

    boolean containsSourceUrl(String text) {
        return containsSourcePath(text) && getFullUrlPattern().matcher(text).find();
    }

    /** Replaces every occurrence of the source's URL in {@code text} with a placeholder. */
    String redactText(String text) {
        return containsSourcePath(text) ? getFullUrlPattern().matcher(text).replaceAll("//withheld.invalid/") : text;
    }

    /** Replaces an id that contains the source's URL with a hash, because the literal id is not needed. */
    String redactId(String id) {
        return containsSourcePath(id) && getPrefixPattern().matcher(id).find()
                ? Long.toHexString(Fingerprint.of(Urls.normalize(id.replace("#", "%23"))))
                : id;
    }

    private Pattern getFullUrlPattern() {
        fullUrlPattern = fullUrlPattern != null ? fullUrlPattern : compilePattern(URL_END);
        return fullUrlPattern;
    }

    private Pattern getPrefixPattern() {
        prefixPattern = prefixPattern != null ? prefixPattern : compilePattern("(?![\\w-])");
        return prefixPattern;
    }

    private Pattern compilePattern(String suffixRegex) {
        return Pattern.compile(urls.stream()
                .map(url -> "(?i:" + Pattern.quote(url.host()) + ")"
                        + Pattern.quote(url.getRequestTarget()).replace("&", "\\E&(?:amp;)?\\Q"))
                .collect(joining("|", "//(?:[^/@\\s]*@)?(?:", ")" + suffixRegex)));
    }

    private boolean containsSourcePath(String text) {
        for (String path : paths) {
            if (text.contains(path)) {
                return true;
            }
        }
        return false;
    }
}
