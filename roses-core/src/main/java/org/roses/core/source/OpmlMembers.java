package org.roses.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;

/**
 * The stored form of an OPML list's members: the unmodified URLs, one per line, each followed by a line for each of its
 * titles. A title line is no valid URL, so a version that does not know titles skips it.
 */
public final class OpmlMembers {

    private static final Pattern URL_WITHOUT_SCHEME = Pattern.compile("(?i)([\\w-][\\w.-]*\\.[a-z]{2,})[/?].*");

    private static final String TITLE_PREFIX = "title:";

    /** A member as the list writes it. Neither {@code url} nor a title contains a line break. */
    public record Outline(String url, List<String> titles) {}

    private OpmlMembers() {}

    public static ByteBuffer encodeOutlines(List<Outline> outlines) {
        return ByteBuffer.wrap(outlines.stream()
                .flatMap(outline -> Stream.concat(
                        Stream.of(outline.url), outline.titles.stream().map(TITLE_PREFIX::concat)))
                .collect(Collectors.joining("\n"))
                .getBytes(UTF_8));
    }

    /**
     * Returns the stored form of a {@code url} that was read from {@code document}. Stored URLs are relative to the
     * list's id, which differs from {@code document} after a redirect or a move.
     */
    public static String toStoredUrl(Location listId, Location document, String url) {
        if (document.equals(listId.document())) {
            return url;
        }
        return resolveMember(document, url)
                .map(member -> member instanceof Location.File file && listId.document() instanceof Location.File base
                        ? "./" + requireNonNull(base.path().getParent()).relativize(file.path())
                        : member instanceof Location.File ? "file:" + member.key() : member.key())
                .orElse("invalid:url");
    }

    /** Returns the distinct members in list order. {@code list} is the id of the list. */
    public static List<Location> decodeLocations(Location list, ByteBuffer encoded) {
        return List.copyOf(decodeMembers(list, encoded).keySet());
    }

    /** Returns the titles of each member, in list order. */
    public static Map<Location, List<String>> decodeMembers(Location list, ByteBuffer encoded) {
        Map<Location, List<String>> titlesByMember = new LinkedHashMap<>();
        List<String> titles = new ArrayList<>();
        for (String line : UTF_8.decode(encoded.duplicate()).toString().lines().toList()) {
            if (line.startsWith(TITLE_PREFIX)) {
                titles.add(line.substring(TITLE_PREFIX.length()));
            } else {
                titles = resolveMember(list, line)
                        .map(member -> titlesByMember.computeIfAbsent(member, _ -> new ArrayList<>()))
                        .orElseGet(ArrayList::new);
            }
        }
        return titlesByMember;
    }

    /** Returns empty if {@code rawUrl} is invalid. Only a list that is a local file may reference local files. */
    public static Optional<Location> resolveMember(Location list, String rawUrl) {
        String url = rawUrl.replaceFirst("(?i)^feed:(?=https?:)", "").replaceFirst("(?i)^feed://", "http://");
        if (list.document() instanceof Location.Remote remote) {
            return remote.resolve(url).map(Location.class::cast);
        }
        if (url.matches("(?i)(?!file:)[a-z][a-z0-9+.-]+:.*")) {
            return Location.Remote.parse(url).map(Location.class::cast);
        }
        Path directory = requireNonNull(((Location.File) list.document()).path().getParent());
        Matcher schemelessMatcher = URL_WITHOUT_SCHEME.matcher(url);
        if (schemelessMatcher.matches() && !Files.isDirectory(directory.resolve(schemelessMatcher.group(1)))) {
            return Location.Remote.parse("https://" + url).map(Location.class::cast);
        }
        try {
            String path = url.matches("(?i)file:.*")
                    ? Path.of(URI.create(url.replace(" ", "%20"))).toString()
                    : url;
            return Optional.of(((Location.File) list.document()).resolveSibling(path));
        } catch (RosesException | IllegalArgumentException exception) {
            return Optional.empty();
        }
    }
}
