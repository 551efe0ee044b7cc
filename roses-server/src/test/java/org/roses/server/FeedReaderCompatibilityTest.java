package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.ExternalProcesses;
import org.roses.core.item.Enclosure;
import tools.jackson.databind.JsonNode;

/**
 * Checks that third-party feed readers parse the served feeds correctly. {@code -Dfeeds=DIR} tests the documents in
 * another directory.
 */
@Tag("slow")
class FeedReaderCompatibilityTest extends AbstractEngineTest {
    private static final String FEEDPARSER_SCRIPT = """
        import calendar, feedparser, html, json, re, sys
        found = {}
        for name in sys.argv[1:]:
            feed = feedparser.parse(name)
            assert not feed.bozo, (name, feed.bozo_exception)
            for entry in feed.entries:
                title = entry.get('title', '')
                if title and entry.title_detail.type == 'text/html':
                    title = html.unescape(re.sub('<[a-zA-Z/][^>]*>', '', title))
                links = [link.href for link in entry.get('links', []) if link.rel == 'alternate']
                date = entry.get('published_parsed')
                found[name + ' ' + entry.id] = [title, ''.join(links[:1]), calendar.timegm(date) if date else '',
                                                ' '.join(file.href for file in entry.get('enclosures', []))]
        print(json.dumps(found))
        """;

    // The title, link, date and enclosures of each item, keyed by file name and item id.
    private final Map<String, List<String>> expectedFields = new TreeMap<>();
    private final Map<String, List<String>> mediaUrls = new HashMap<>();
    private final List<String> files = new ArrayList<>();

    @BeforeEach
    void serveAndSaveFeeds() throws IOException {
        List<Path> documents = new ArrayList<>();
        for (String feedDirectory : System.getProperty(
                        "feeds", "../examples/feeds,../roses-acquisition/src/test/resources/quirks")
                .split(",", -1)) {
            try (Stream<Path> paths = Files.list(Path.of(feedDirectory))) {
                paths.filter(Files::isRegularFile).sorted().forEach(documents::add);
            }
        }
        startEngine(IntStream.range(0, documents.size())
                .mapToObj(index -> "register feed '%s' as s%d; create public feed f%2$d from s%2$d;"
                        .formatted(documents.get(index).toAbsolutePath(), index))
                .collect(joining("\n")));
        for (int index = 0; index < documents.size(); index++) {
            roses.awaitFirstRead("s" + index);
            for (String format : List.of(".atom", ".rss")) {
                String file = documents.get(index).getFileName() + format;
                Files.writeString(
                        directory.resolve(file),
                        client.sendGet("/feeds/f" + index + format + "?limit=1000")
                                .body());
                files.add(file);
                roses.read("f" + index, 1_000).stream()
                        .filter(item -> item.enclosures().stream()
                                .anyMatch(enclosure ->
                                        enclosure.getTypeOrDefault().matches("(audio|video)/.*")))
                        .forEach(item -> mediaUrls.put(
                                file + " " + item.id(),
                                Stream.concat(
                                                item.enclosures().stream().map(Enclosure::url),
                                                item.extensions().stream()
                                                        .flatMap(group -> group.getChildren().stream())
                                                        .flatMap(media -> media.getAttribute("url").stream()))
                                        .toList()));
                roses.read("f" + index, 1_000)
                        .forEach(item -> expectedFields.put(
                                file + " " + item.id(),
                                List.of(
                                        item.title(),
                                        item.link(),
                                        item.published()
                                                .map(date -> "" + date.getEpochSecond())
                                                .orElse(""),
                                        item.enclosures().stream()
                                                .map(Enclosure::url)
                                                .collect(joining(" ")))));
            }
        }
        assertThat(expectedFields).isNotEmpty();
    }

    /** Removes the differences that URL resolution introduces: percent-encoding, a file scheme and a trailing slash. */
    private static String normalizeLink(String link) {
        return URLDecoder.decode(link.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8)
                .replaceAll("^file://|/$", "");
    }

    @Test
    void feedparserReadsServedItems() throws IOException {
        ExternalProcesses.requireCommand("/usr/bin/python3", "-c", "import feedparser");
        JsonNode actual = TestClient.parseJson(ExternalProcesses.runCommand(
                directory,
                Stream.concat(Stream.of("/usr/bin/python3", "-c", FEEDPARSER_SCRIPT), files.stream())
                        .toArray(String[]::new)));
        SoftAssertions.assertSoftly(softly -> expectedFields.forEach((item, expected) -> softly.assertThat(
                        actual.path(item).valueStream().map(JsonNode::asString).toList())
                .as(item)
                .isEqualTo(expected)));
    }

    /**
     * Newsboat substitutes a title and a date if they are missing, and keeps one audio or video file, which may be a
     * {@code media:content}.
     */
    @Test
    void newsboatReadsServedItems() throws IOException, SQLException {
        ExternalProcesses.requireCommand("newsboat", "-v");
        SoftAssertions softly = new SoftAssertions();
        // A Newsboat cache stores each id once across all feeds, so each file gets its own cache.
        for (String file : files) {
            Files.writeString(directory.resolve("urls"), "file://" + directory.resolve(file));
            ExternalProcesses.runCommand(directory, "newsboat", "-u", "urls", "-c", file + ".db", "-x", "reload");
            try (Connection cache = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve(file + ".db"));
                    PreparedStatement query =
                            cache.prepareStatement("SELECT guid, title, url, pubDate, enclosure_url FROM rss_item");
                    ResultSet row = query.executeQuery()) {
                while (row.next()) {
                    String item = file + " " + row.getString(1);
                    List<String> expected = expectedFields.remove(item);
                    assertThat(expected).as(item).isNotNull();
                    List<String> actual = List.of(row.getString(2), row.getString(3), row.getString(4));
                    for (int fieldIndex = 0; fieldIndex < actual.size(); fieldIndex++) {
                        if (!expected.get(fieldIndex).isEmpty()) {
                            UnaryOperator<String> normalizer =
                                    fieldIndex == 1 ? FeedReaderCompatibilityTest::normalizeLink : text -> text;
                            softly.assertThat(normalizer.apply(actual.get(fieldIndex)))
                                    .as(item)
                                    .isEqualTo(normalizer.apply(expected.get(fieldIndex)));
                        }
                    }
                    softly.assertThat(mediaUrls.getOrDefault(item, List.of(row.getString(5))))
                            .as(item)
                            .contains(row.getString(5));
                }
            }
        }
        softly.assertThat(expectedFields.keySet()).isEmpty();
        softly.assertAll();
    }
}
