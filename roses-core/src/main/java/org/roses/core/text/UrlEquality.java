package org.roses.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.roses.core.Resources;

/**
 * The semantics of {@code =} on URLs: equal {@link #computeKey keys} and {@link #haveCompatibleFragments compatible
 * fragments}. The relation is not transitive, so an index looks up the key and the fragments are tested afterwards.
 */
public final class UrlEquality {
    private static final String SCHEME = "https://";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    /** The prefixes of {@code name=value&} that identify a tracking parameter. */
    private static final List<String> TRACKING_PREFIXES = Resources.readString(
                    UrlEquality.class, "tracking-parameters.txt")
            .lines()
            .filter(rule -> !rule.isBlank() && !rule.startsWith("--"))
            .map(rule -> rule.endsWith("*") ? rule.replace("*", "") : rule + (rule.contains("=") ? "&" : "="))
            .toList();

    private UrlEquality() {}

    public static boolean areEqual(String url, String otherUrl) {
        return computeKey(url).equals(computeKey(otherUrl)) && haveCompatibleFragments(url, otherUrl);
    }

    /** Returns the canonical form of {@code url}, without its fragment. */
    public static String computeKey(String url) {
        String text = url.strip();
        text = text.substring(0, Urls.findFirstOf(text, "#", 0));
        int authorityStart = Urls.findAuthorityStart(text);
        if (authorityStart == 0) {
            return text;
        }
        int pathStart = Urls.findFirstOf(text, "/?", authorityStart);
        int pathEnd = Urls.findFirstOf(text, "?", pathStart);
        String path = text.substring(pathStart, pathEnd);
        String query = pathEnd == text.length() ? "" : normalizeParameters(text.substring(pathEnd + 1));
        return SCHEME
                + normalizeAuthority(text.substring(authorityStart, pathStart))
                + normalizeEscapes(path.endsWith("/") ? path.substring(0, path.length() - 1) : path, "/?;")
                + (query.isEmpty() ? "" : "?" + query);
    }

    /** Returns whether at most one of the URLs has a significant fragment, or both have the same. */
    public static boolean haveCompatibleFragments(String url, String otherUrl) {
        String fragment = extractFragment(url);
        String otherFragment = fragment.isEmpty() ? "" : extractFragment(otherUrl);
        return otherFragment.isEmpty() || fragment.equals(otherFragment);
    }

    /** Returns the canonical fragment of {@code url} without tracking parameters, or an empty string. */
    public static String extractFragment(String url) {
        int hashIndex = url.indexOf('#');
        if (hashIndex < 0 || isTrackingParameter(url.substring(hashIndex))) {
            return "";
        }
        // A fragment is an anchor ("top"), parameters ("xtor=RSS-1"), or both ("/post/1?utm_source=rss").
        String fragment = url.substring(hashIndex + 1).strip();
        int anchorEnd = Urls.findFirstOf(fragment, "?&", 0);
        String anchor = fragment.substring(0, anchorEnd);
        if (anchor.contains("=")) {
            return normalizeParameters(fragment);
        }
        String parameters =
                anchorEnd == fragment.length() ? "" : normalizeParameters(fragment.substring(anchorEnd + 1));
        return normalizeEscapes(anchor, "?") + (parameters.isEmpty() ? "" : "?" + parameters);
    }

    /** Returns the canonical authority of an HTTP URL, or an empty string for any other text. */
    public static String extractAuthority(String url) {
        String key = computeKey(url);
        return key.startsWith(SCHEME)
                ? key.substring(SCHEME.length(), Urls.findFirstOf(key, "/?", SCHEME.length()))
                : "";
    }

    private static String normalizeAuthority(String authority) {
        int hostStart = authority.lastIndexOf('@') + 1;
        String host = authority.substring(hostStart).toLowerCase(Locale.ROOT);
        if (host.endsWith(":80") || host.endsWith(":443") || host.endsWith(":")) {
            host = host.substring(0, host.lastIndexOf(':'));
        }
        return authority.substring(0, hostStart) + (host.startsWith("www.") ? host.substring("www.".length()) : host);
    }

    private static String normalizeParameters(String query) {
        StringJoiner parameters = new StringJoiner("&");
        for (String rawParameter : query.replace('+', ' ').split("&", -1)) {
            int nameEnd = Urls.findFirstOf(rawParameter, "=", 0);
            String parameter = normalizeEscapes(rawParameter.substring(0, nameEnd), "&=")
                    + normalizeEscapes(rawParameter.substring(nameEnd), "&");
            if (!parameter.isEmpty() && !isTrackingParameter(parameter)) {
                parameters.add(parameter);
            }
        }
        return parameters.toString();
    }

    private static boolean isTrackingParameter(String parameter) {
        String text = parameter.toLowerCase(Locale.ROOT) + (parameter.contains("=") ? "&" : "=&");
        for (String prefix : TRACKING_PREFIXES) {
            if (text.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Percent-encodes non-ASCII characters and "%", and decodes all others except "#" and {@code delimiters}, whose
     * escapes have another meaning than the characters.
     */
    private static String normalizeEscapes(String text, String delimiters) {
        if (isUnescapedAscii(text)) {
            return text;
        }
        byte[] bytes = text.getBytes(UTF_8);
        StringBuilder result = new StringBuilder(bytes.length);
        for (int index = 0; index < bytes.length; index++) {
            int octet = bytes[index] & 0xFF;
            boolean isEscape = octet == '%'
                    && index + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[index + 1])
                    && HexFormat.isHexDigit(bytes[index + 2]);
            if (isEscape) {
                octet = HexFormat.fromHexDigit(bytes[index + 1]) << 4 | HexFormat.fromHexDigit(bytes[index + 2]);
                index += 2;
            }
            if (octet >= 128 || octet == '%' || octet == '#' || (isEscape && delimiters.indexOf(octet) >= 0)) {
                HEX.toHexDigits(result.append('%'), (byte) octet);
            } else {
                result.append((char) octet);
            }
        }
        return result.toString();
    }

    private static boolean isUnescapedAscii(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (text.charAt(index) >= 128 || text.charAt(index) == '%') {
                return false;
            }
        }
        return true;
    }
}
