package org.roses.core.algebra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.ibm.icu.text.IDNA;
import java.io.IOException;
import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.text.Urls;

/**
 * The normalized location of a source. Equivalent URLs or paths are equal.
 *
 * <p>A location also serves as the stable id of a source, which is the location at which the source was first
 * registered. If that location is already the id of a source, the id has a random suffix.
 */
public sealed interface Location {
    /** Returns the full URL or path, which may be secret. Use it as a storage key, never in a message. */
    String key();

    /** Returns the location of the document to fetch. */
    default Location document() {
        return this;
    }

    /** Returns a new source id of the same kind, with the same host or file. */
    default Location generateSourceId() {
        String suffix = "#" + UUID.randomUUID();
        return switch (this) {
            case FeedList list -> new FeedList(list.document.generateSourceId());
            case Search search -> new Search(search.document, getKeyWithoutSuffix(search.template) + suffix);
            case Remote remote -> new Remote(getKeyWithoutSuffix(remote.key) + suffix, remote.host);
            case File file -> new File(file.path, getKeyWithoutSuffix(file.key) + suffix);
        };
    }

    /** Returns {@code key} without the suffix that {@link #generateSourceId} appends. */
    static String getKeyWithoutSuffix(String key) {
        return key.indexOf('#') < 0 ? key : key.replaceFirst("#\\p{XDigit}{8}-[-\\p{XDigit}]{27}$", "");
    }

    /** An OPML list, which denotes the union of its members. */
    record FeedList(Location document) implements Location {
        @Override
        public String key() {
            return "opml:" + document.key();
        }

        @Override
        public String toString() {
            return document.toString();
        }
    }

    /** A search source, identified by its URL template. {@code document} supplies the host and credentials. */
    record Search(Location document, String template) implements Location {
        @Override
        public String key() {
            return "search:" + template;
        }

        @Override
        public String toString() {
            return document.toString();
        }
    }

    /** A local file. The key is the path, which is relative for a file that is confined to the data directory. */
    record File(Path path, String key) implements Location {
        public File(Path path) {
            this(path, path.toString());
        }

        /**
         * Resolves {@code name} against {@code directory}.
         *
         * @param root the data directory's {@code files} directory, if the file must be inside it
         * @throws RosesException if the file is outside {@code root}, or {@code name} is not a valid path
         */
        public static File of(Path directory, String name, Optional<Path> root) {
            try {
                Path path = directory.resolve(name).normalize();
                if (root.isPresent() && !isInside(path, root.get())) {
                    throw new RosesException(
                            "Statements sent over HTTP can only read files under files/ in the data directory.");
                }
                return root.map(rootDirectory -> new File(path, "files/" + rootDirectory.relativize(path)))
                        .orElse(new File(path));
            } catch (InvalidPathException exception) {
                throw new RosesException("This is not a valid file name: " + exception.getReason() + ".", exception);
            } catch (IOException exception) {
                throw new RosesException(
                        "This file cannot be accessed: " + RosesException.getReason(exception) + ".", exception);
            }
        }

        /** Resolves {@code name} against this file's directory, with the same root restriction as this file. */
        public File resolveSibling(String name) {
            Optional<Path> root = Optional.of(path)
                    .filter(filePath -> !key.equals(filePath.toString()))
                    .flatMap(filePath -> Stream.iterate(filePath, Path::getParent)
                            .skip(Path.of(key).getNameCount() - 1L)
                            .findFirst());
            return of(requireNonNull(path.getParent()), name, root);
        }

        /** Resolves symbolic links in the longest existing prefix of {@code path}. */
        private static boolean isInside(Path path, Path directory) throws IOException {
            if (!path.startsWith(directory)) {
                return false;
            }
            Path existingAncestor = path;
            while (!existingAncestor.equals(directory) && !Files.exists(existingAncestor, LinkOption.NOFOLLOW_LINKS)) {
                existingAncestor = requireNonNull(existingAncestor.getParent());
            }
            return existingAncestor.equals(directory)
                    || existingAncestor.toRealPath().startsWith(directory.toRealPath());
        }

        @Override
        public String toString() {
            return key;
        }
    }

    /**
     * An HTTP or HTTPS URL. {@code toString} returns only the host, because the other components may contain a secret.
     *
     * @param key the identity of the URL. It is stored, so its host name stays in IDNA 2003, where "faß.de" is "fass.de"
     * @param host the host and port to connect to, encoded as browsers do, so that "faß.de" is "xn--fa-hia.de"
     */
    record Remote(String key, String host) implements Location {
        private static final Pattern URL_PATTERN = Pattern.compile(
                "(?is)(https?)://([^/?#]*@)?(\\[[^\\]]*]|[^/?#:]*)(?::(\\d{0,5}))?([/?][^#]*)?(?:#.*)?");
        private static final Pattern IDNA_DEVIATIONS = Pattern.compile("[ßẞς\\u200C\\u200D]");
        private static final Pattern UNSAFE_CHARACTERS =
                Pattern.compile("%(?![0-9A-Fa-f]{2})|[^-A-Za-z0-9._~:/?@!$&'()*+,;=%]+");

        /** Returns the location or source id whose {@link #key} is {@code key}. */
        public static Remote ofKey(String key) {
            return new Remote(key, parse(key).orElseThrow().host);
        }

        /** Parses an HTTP or HTTPS URL leniently, accepting spaces and non-ASCII characters. */
        public static Optional<Remote> parse(String url) {
            Matcher matcher = URL_PATTERN.matcher(url.strip());
            if (!matcher.matches()) {
                return Optional.empty();
            }
            try {
                String scheme = matcher.group(1).toLowerCase(Locale.ROOT);
                String host =
                        IDN.toASCII(matcher.group(3), IDN.ALLOW_UNASSIGNED).toLowerCase(Locale.ROOT);
                String portText = requireNonNullElse(matcher.group(4), "");
                int port = portText.isEmpty() ? getDefaultPort(scheme) : Integer.parseInt(portText);
                String portSuffix = port == getDefaultPort(scheme) ? "" : ":" + port;
                String pathAndQuery = percentEncode(requireNonNullElse(matcher.group(5), ""));
                String userInfo = percentEncode(requireNonNullElse(matcher.group(2), ""));
                URI uri = new URI(scheme + "://" + userInfo + host + portSuffix
                        + (pathAndQuery.startsWith("/") ? pathAndQuery : "/" + pathAndQuery));
                return host.isEmpty() || port < 1 || port > 65535
                        ? Optional.empty()
                        : Optional.of(new Remote(
                                uri.toString(),
                                encodeDeviations(matcher.group(3)).orElse(host) + portSuffix));
            } catch (URISyntaxException | IllegalArgumentException exception) {
                return Optional.empty();
            }
        }

        /** Returns the UTS #46 encoding of {@code hostName} if IDNA 2003 would replace one of its characters. */
        private static Optional<String> encodeDeviations(String hostName) {
            if (!IDNA_DEVIATIONS.matcher(hostName).find()) {
                return Optional.empty();
            }
            IDNA.Info info = new IDNA.Info();
            StringBuilder encoded = IDNA.getUTS46Instance(IDNA.NONTRANSITIONAL_TO_ASCII | IDNA.CHECK_CONTEXTJ)
                    .nameToASCII(hostName, new StringBuilder(), info);
            return info.hasErrors() ? Optional.empty() : Optional.of(encoded.toString());
        }

        /** Returns the full URL, which may be secret. Unlike {@code key}, it always has the host to connect to. */
        public String getUrl() {
            return key.substring(0, getHostIndex()) + host + getRequestTarget();
        }

        /** Returns the host name as it is encoded in {@code key}, without the port. */
        public String getKeyHostName() {
            int hostIndex = getHostIndex();
            return key.substring(hostIndex, key.indexOf('/', hostIndex)).replaceFirst(":\\d+$", "");
        }

        private int getHostIndex() {
            int authorityIndex = key.indexOf("://") + 3;
            return Math.max(authorityIndex, key.lastIndexOf('@', key.indexOf('/', authorityIndex)) + 1);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Remote remote && key.equals(remote.key);
        }

        @Override
        public int hashCode() {
            return key.hashCode();
        }

        private static int getDefaultPort(String scheme) {
            return scheme.equals("https") ? 443 : 80;
        }

        private static String percentEncode(String part) {
            return UNSAFE_CHARACTERS
                    .matcher(part)
                    .replaceAll(match -> URLEncoder.encode(match.group(), UTF_8).replace("+", "%20"));
        }

        /** Returns the scheme, host and port, such as {@code https://example.org}. */
        public String getOrigin() {
            return key.substring(0, key.indexOf(':')) + "://" + host;
        }

        /** Returns the host without the port. */
        public String getHostName() {
            return host.replaceFirst(":\\d+$", "");
        }

        public int getPort() {
            int hostNameLength = getHostName().length();
            return hostNameLength == host.length()
                    ? getDefaultPort(key.substring(0, key.indexOf(':')))
                    : Integer.parseInt(host.substring(hostNameLength + 1));
        }

        public String getPath() {
            return getRequestTarget().split("\\?", 2)[0];
        }

        /** Returns the path and the query. */
        public String getRequestTarget() {
            return key.substring(key.indexOf('/', key.indexOf("://") + 3));
        }

        public boolean isSecure() {
            return key.startsWith("https:");
        }

        /** Returns the {@code user:password} component of the URL. */
        public Optional<Credentials> getCredentials() {
            String authority = key.substring(
                    key.indexOf("://") + 3, key.length() - getRequestTarget().length());
            return Optional.of(authority.lastIndexOf('@'))
                    .filter(separatorIndex -> separatorIndex >= 0)
                    .map(separatorIndex -> (authority
                                            .substring(0, separatorIndex)
                                            .contains(":")
                                    ? authority.substring(0, separatorIndex)
                                    : authority.substring(0, separatorIndex) + ":")
                            .replace("+", "%2B")
                            .split(":", 2))
                    .map(parts ->
                            new Credentials(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8)));
        }

        public String withoutCredentials() {
            return getOrigin() + getRequestTarget();
        }

        /** Resolves {@code reference} against this URL. Returns empty unless the result is an HTTP or HTTPS URL. */
        public Optional<Remote> resolve(String reference) {
            return reference.isBlank()
                    ? Optional.empty()
                    : parse(Urls.resolve(withoutCredentials(), reference.strip()));
        }

        /** A percent-decoded user name and password. */
        public record Credentials(String user, String password) {
            @Override
            public String toString() {
                return "Credentials[…]";
            }
        }

        @Override
        public String toString() {
            return host;
        }
    }
}
