package org.roses.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;

/** Finds the credentials in the URL and the headers of a source. */
public final class SecretFinder {
    static final String PARAMETER_NAME =
            "(?i:[\\w.-]*(?:token|key|auth|authorization|secret|password|passwd|signature)|pass|pwd|sig)";

    private static final Pattern PARAMETER = Pattern.compile("[?&](" + PARAMETER_NAME + ")=([^&#{}]+)");
    private static final Pattern USER_INFO = Pattern.compile("://(?:[^/?#:]*:(?!@))?([^/?#]+?):?@");
    private static final Pattern CREDENTIAL_HEADER = Pattern.compile("(?i)auth|token|key|secret|pass|session|cookie");
    private static final Pattern WORD = Pattern.compile("[-_\\p{Alpha}]{1,15}");
    private static final Pattern PATH_SEGMENT = Pattern.compile("(?<=[/.])[\\w%~=+-]{6,}+(?=[/.]|$)");
    private static final Pattern CREDENTIAL_PREFIX = Pattern.compile("(?i).*/(?:token|key|auth|secret|private)/");
    // These podcast hosts repeat a show's public id, which looks like a token, in every enclosure URL.
    private static final Pattern PUBLIC_ID_URL =
            Pattern.compile("https?://(?:www\\.omnycontent\\.com/d/playlist|feeds\\.acast\\.com/public)/.*");
    private static final Pattern HEXADECIMAL = Pattern.compile("(?=.*\\d)(?=.*\\D)\\p{XDigit}{12,}");
    // Lower-case words with short terms such as "b2b" or "web3" between them.
    private static final Pattern SLUG = Pattern.compile(
            "(?=(?:.*-)?[a-z]{5,}+(?:-|$))(?:(?:[a-z]++|\\d{1,4}|[a-z]{0,3}\\d[a-z]{0,2})(?:-|$)){2,20}");
    private static final Pattern CLASS_CHANGE =
            Pattern.compile("\\d(?=\\p{Alpha})|\\p{Alpha}(?=\\d)|\\p{Lower}(?=\\p{Upper}{2})");
    private static final int MIN_TOKEN_LENGTH = 10;
    private static final int MIN_CLASS_CHANGES = 3;

    private SecretFinder() {}

    /** Returns the credentials of {@code source} and of the OPML lists that contain it. */
    public static Stream<Secret> findInSource(Source source) {
        return Stream.concat(
                streamWithLists(source)
                        .flatMap(owner -> Stream.concat(
                                Stream.of(owner.currentLocation()), owner.binding().formerLocations().stream()))
                        .flatMap(SecretFinder::findInLocation),
                findInHeaders(source));
    }

    /** Like {@link #findInSource}, for the headers only. Unlike locations, earlier headers are not stored. */
    public static Stream<Secret> findInHeaders(Source source) {
        return streamWithLists(source)
                .flatMap(owner -> owner.options().headers().entrySet().stream())
                .flatMap(header -> findInHeader(header.getKey(), header.getValue()));
    }

    /** Returns the parts of an item's {@code id} that would be credentials in the URL of a source. */
    public static Stream<Secret> findInItemId(String id) {
        return Stream.concat(findInUrl(id), Location.Remote.parse(id).stream().flatMap(SecretFinder::findInPath));
    }

    private static Stream<Source> streamWithLists(Source source) {
        return Stream.concat(Stream.of(source), source.lists().stream());
    }

    private static Stream<Secret> findInLocation(Location location) {
        return Stream.of(
                        findInUrl(location.key()),
                        findInUrl(location.document().key()),
                        location.document() instanceof Location.Remote url ? findInPath(url) : Stream.<Secret>empty())
                .flatMap(secrets -> secrets);
    }

    /** Returns the password of {@code url}, or else its user name, and its credential parameters. */
    static Stream<Secret> findInUrl(String url) {
        return Stream.concat(
                USER_INFO.matcher(url).results().limit(1).map(match -> new Secret(match.group(1))),
                PARAMETER
                        .matcher(url)
                        .results()
                        .map(match -> new Secret(
                                match.group(2),
                                match.group(1),
                                match.group(1).equalsIgnoreCase("key")
                                        && match.group(2).matches("[-_\\p{Lower}]{1,15}"))));
    }

    static Stream<Secret> findInPath(Location.Remote url) {
        String path = url.getPath();
        return PUBLIC_ID_URL.matcher(url.key()).matches()
                ? Stream.empty()
                : PATH_SEGMENT
                        .matcher(path)
                        .results()
                        .filter(segment -> isRandom(segment.group())
                                || (!segment.group().matches("[-_\\p{Lower}]{1,10}")
                                        && CREDENTIAL_PREFIX
                                                .matcher(path.substring(0, segment.start()))
                                                .matches()))
                        .map(segment -> new Secret(segment.group()));
    }

    private static Stream<Secret> findInHeader(String name, String value) {
        if (name.equalsIgnoreCase("Cookie")) {
            return Stream.of(value.split(";"))
                    .map(cookie ->
                            cookie.substring(cookie.indexOf('=') + 1).strip().replace("\"", ""))
                    .map(cookieValue -> new Secret(
                            cookieValue, "", WORD.matcher(cookieValue).matches()));
        }
        if (!CREDENTIAL_HEADER.matcher(name).find()) {
            return value.matches("[\\w+=-]+") && isRandom(value) ? Stream.of(new Secret(value)) : Stream.empty();
        }
        String credential = value.strip()
                .replaceFirst("^[\\p{Alpha}-]+ +(?:\\w+=(?=[^=]))?", "")
                .replace("\"", "");
        return Stream.concat(
                        Stream.of(credential),
                        value.matches("(?i)basic .*") ? decodePassword(credential) : Stream.empty())
                .map(Secret::new);
    }

    private static Stream<String> decodePassword(String base64Credentials) {
        try {
            String credentials = new String(Base64.getDecoder().decode(base64Credentials), UTF_8);
            return Stream.of(credentials.replaceFirst("^[^:]*:(?=.)|:$", ""));
        } catch (IllegalArgumentException exception) {
            return Stream.empty();
        }
    }

    /** Distinguishes generated text from names, slugs and numeric ids, which links and enclosures need. */
    private static boolean isRandom(String text) {
        String literalText = text.replaceAll("%\\p{XDigit}{2}", "-");
        return text.length() >= MIN_TOKEN_LENGTH
                && !SLUG.matcher(literalText).matches()
                && (HEXADECIMAL.matcher(literalText).matches()
                        || CLASS_CHANGE.matcher(literalText).results().count() >= MIN_CLASS_CHANGES);
    }
}
