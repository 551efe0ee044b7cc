package org.roses.core.text;

import static java.util.stream.Collectors.joining;

import java.net.MalformedURLException;
import java.net.URL;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Normalizes and resolves URLs. */
public final class Urls {

    private static final Pattern DEFAULT_PORT = Pattern.compile(":(80|443)$");

    private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):");
    private static final Pattern SEGMENTS_ABOVE_ROOT = Pattern.compile("^(\\w+://[^/]*)(/\\.\\.)+/");
    private static final Pattern CONTROL_CHARACTERS = Pattern.compile("\\p{Cc}");
    private static final Set<String> UNSAFE_SCHEMES = Set.of("javascript", "vbscript", "data", "file", "blob");

    private Urls() {}

    /**
     * Returns the same string for all URLs that differ only in http or https, host case, fragment or utm_* parameters.
     * Stored fingerprints, item ids and legacy digests hash the result, so it must never change. Queries compare URLs
     * with {@link UrlEquality}.
     */
    public static String normalize(String url) {
        String text = url.strip();
        text = text.substring(0, findFirstOf(text, "#", 0));
        int authorityStart = findAuthorityStart(text);
        if (authorityStart == 0) {
            return text;
        }
        int pathStart = findFirstOf(text, "/?", authorityStart);
        int pathEnd = findFirstOf(text, "?", pathStart);
        int hostStart = Math.max(authorityStart, text.lastIndexOf('@', pathStart - 1) + 1);
        String host = text.substring(hostStart, pathStart).toLowerCase(Locale.ROOT);
        return "https://"
                + text.substring(authorityStart, hostStart)
                + (host.indexOf(':') < 0 ? host : DEFAULT_PORT.matcher(host).replaceFirst(""))
                + (pathStart == pathEnd ? "/" : text.substring(pathStart, pathEnd))
                + (pathEnd == text.length() ? "" : removeTrackingParameters(text.substring(pathEnd + 1)));
    }

    /** Returns the length of the {@code http://} or {@code https://} that {@code url} starts with, or 0. */
    static int findAuthorityStart(String url) {
        return url.regionMatches(true, 0, "https://", 0, 8) ? 8 : url.regionMatches(true, 0, "http://", 0, 7) ? 7 : 0;
    }

    /** Returns the first index from {@code startIndex} of one of {@code characters}, or the length of {@code text}. */
    static int findFirstOf(String text, String characters, int startIndex) {
        int firstIndex = text.length();
        for (int index = 0; index < characters.length(); index++) {
            int foundIndex = text.indexOf(characters.charAt(index), startIndex, firstIndex);
            firstIndex = foundIndex < 0 ? firstIndex : foundIndex;
        }
        return firstIndex;
    }

    /**
     * Returns {@code reference} without control characters and with its spaces escaped, or empty if it is blank or has a
     * scheme that is unsafe to republish.
     */
    public static Optional<String> sanitizeReference(String reference) {
        int index = 0;
        while (index < reference.length() && reference.charAt(index) > ' ' && reference.charAt(index) < 0x7F) {
            index++;
        }
        String url = index == reference.length()
                ? reference
                : CONTROL_CHARACTERS.matcher(reference).replaceAll("").strip().replace(" ", "%20");
        return url.isEmpty() || UNSAFE_SCHEMES.contains(extractScheme(url)) ? Optional.empty() : Optional.of(url);
    }

    /** Returns the scheme in lower case, or an empty string if {@code reference} is relative. */
    public static String extractScheme(String reference) {
        if (reference.startsWith("https:") || reference.startsWith("http:")) {
            return reference.charAt(4) == 's' ? "https" : "http";
        }
        Matcher scheme = SCHEME.matcher(reference);
        return scheme.lookingAt() ? scheme.group(1).toLowerCase(Locale.ROOT) : "";
    }

    /** Resolves {@code reference} against {@code base} (RFC 3986, section 5). The reference stays relative if
     * {@code base} is not a valid URL.
     */
    public static String resolve(String base, String reference) {
        try {
            // java.net.URL follows RFC 2396, where a query-only reference drops the last path segment and ".." can go
            // above the root.
            URL resolved = reference.startsWith("?")
                    ? new URL(base.split("[?#]", 2)[0] + reference)
                    : new URL(new URL(base), reference);
            String url = resolved.toExternalForm();
            return url.contains("/../") ? SEGMENTS_ABOVE_ROOT.matcher(url).replaceFirst("$1/") : url;
        } catch (MalformedURLException | IllegalArgumentException exception) {
            return reference.startsWith("//") ? "https:" + reference : reference;
        }
    }

    private static String removeTrackingParameters(String query) {
        String filteredQuery = Arrays.stream(query.split("&"))
                .filter(parameter -> !parameter.regionMatches(true, 0, "utm_", 0, 4))
                .collect(joining("&"));
        return filteredQuery.isEmpty() ? "" : "?" + filteredQuery;
    }
}
