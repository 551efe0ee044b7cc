package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class DocumentReaderTest {
    static final Location FILE_LOCATION = new Location.File(Path.of("feed.xml"));
    static final Location SECRET_URL =
            Location.Remote.parse("https://pod.example/t0ken/feed.xml?key=k").orElseThrow();

    static FeedDocument parseDocument(String text, Location location) {
        return DocumentReader.read(text.getBytes(UTF_8), "", Optional.empty(), LongSet.of(), location);
    }

    static List<Item> toItems(FeedDocument document) {
        return document.entries().stream()
                .map(entry -> entry.toItem(entry.id(), document.origin()))
                .toList();
    }

    static Item parseSingleItem(String text) {
        List<Item> items = toItems(parseDocument(text, FILE_LOCATION));
        assertThat(items).hasSize(1);
        return items.get(0);
    }

    static String createRss(String item) {
        return "<rss version='2.0'><channel><title>T</title><item>" + item + "</item></channel></rss>";
    }

    static String createAtom(String entry) {
        return "<feed xmlns='http://www.w3.org/2005/Atom'><title>T</title><author><name>Desk</name></author><entry>"
                + entry + "</entry></feed>";
    }

    private static byte[] readQuirkFile(String name) throws IOException {
        return DocumentReaderTest.class.getResourceAsStream("/quirks/" + name).readAllBytes();
    }

    @TestFactory
    Stream<DynamicTest> parsesQuirkFiles() throws IOException {
        List<JsonNode> testCases = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(readQuirkFile("expected.jsonl"))
                .readAll();
        return testCases.stream()
                .map(testCase -> DynamicTest.dynamicTest(
                        testCase.get("file").asString(),
                        () -> assertQuirkResult(
                                testCase, readQuirkFile(testCase.get("file").asString()))));
    }

    private static void assertQuirkResult(JsonNode expected, byte[] bytes) {
        if (expected.has("message") && !expected.has("kept")) {
            assertThatThrownBy(() -> DocumentReader.read(bytes, "", Optional.empty(), LongSet.of(), FILE_LOCATION))
                    .hasMessageFindingMatch(expected.get("message").asString());
            return;
        }
        FeedDocument document = DocumentReader.read(bytes, "", Optional.empty(), LongSet.of(), FILE_LOCATION);
        assertThat(document.warning()).containsPattern(expected.path("message").asString());
        List<Item> items = toItems(document);
        assertThat(items).hasSize(expected.get("items").asInt());
        for (int index = 0; index < expected.get("entries").size(); index++) {
            Item item = items.get(index);
            Map<String, String> actual = Map.of(
                    "title", item.title(),
                    "link", item.link(),
                    "published", item.published().map(Instant::toString).orElse(""),
                    "enclosure",
                            item.enclosures().stream()
                                    .map(Enclosure::url)
                                    .findFirst()
                                    .orElse(""));
            expected.get("entries")
                    .get(index)
                    .forEachEntry(
                            (fieldName, value) -> assertThat(actual).containsEntry(fieldName, value.asString("")));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<rss version='0.91'><channel><item><title>A</title><link>http://e.example/1</link><description>B</description></item></channel></rss>",
                "<rss xmlns='http://backend.userland.com/rss2'><channel><Item><Title>A</Title><guid>http://e.example/1</guid><description>B</description></Item></channel></rss>",
                "<rss version='2.0'><channel><skipHours><hour>x</hour></skipHours><cloud port=''/></channel><item><title>A</title><link>http://e.example/1</link><description>B</description></item></rss>",
                "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://my.netscape.com/rdf/simple/0.9/'><channel/><item><title>A</title><link>http://e.example/1</link><description>B</description></item></r:RDF>",
                "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://purl.org/rss/1.0/'><channel/><item r:about='http://e.example/1'><title>A</title><description>B</description></item></r:RDF>",
                "<feed version='0.3' xmlns='http://purl.org/atom/ns#'><entry><title>A</title><link href='http://e.example/1'/><content mode='base64' type='text/html'>PGI+QjwvYj4=</content></entry></feed>",
                "<feed><link rel='self'/><entry><title>A</title><link href='http://e.example/1.pdf' type='application/pdf'/><link href='http://e.example/1'/><summary>B</summary></entry></feed>",
                "<a:feed xmlns:a='http://www.w3.org/2005/Atom' xmlns:h='http://www.w3.org/1999/xhtml'><a:entry><a:title>A</a:title><a:id>http://e.example/1</a:id><a:content type='xhtml'><h:div><h:script/>B</h:div></a:content></a:entry></a:feed>",
                "{\"version\":\"https://jsonfeed.org/version/1\",\"items\":[{\"id\":1,\"title\":\"A\",\"url\":\"http://e.example/1\",\"content_text\":\"B\"}]}",
                "Warning: PHP <b>notice</b><?xml version='1.0'?><rss><channel><item><title>A</title><link>http://e.example/1</link><description><p class=x>B<br></description></channel></rss>"
            })
    void parsesSameItemFromEveryFormat(String document) {
        Item item = parseSingleItem(document);
        assertThat(List.of(item.title(), item.link(), item.getBody().text()))
                .containsExactly("A", "http://e.example/1", "B");
    }

    @Test
    void treatsNoBreakSpaceInTagAsWhitespace() {
        assertThat(parseSingleItem(createAtom("<content\u00A0type='html'>&lt;b>B&lt;/b></content>"))
                        .content()
                        .text())
                .isEqualTo("B");
    }

    @Test
    void decodesWindows1252PunctuationLabeledAsLatin1() {
        assertThat(parseSingleItem(createRss("<title>It&#146;s \u0093here\u0094\u0085</title>"))
                        .title())
                .isEqualTo("It’s “here”…");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<!-- b", "<![CDATA[ b"})
    void keepsItemsAfterUnclosedCommentOrCdata(String startDelimiter) {
        String suffix =
                "</description></item><item><title>2</title></item><item><title>3</title><description><!-- c --><![CDATA[d]]></description>";
        assertThat(toItems(parseDocument(
                        createRss("<title>1</title><description>a & " + startDelimiter + suffix), FILE_LOCATION)))
                .extracting(Item::title)
                .containsExactly("1", "2", "3");
    }

    @Test
    void keepsUnescapedBracketsAsTextAndClosesLinkAtNextElement() {
        Item item = parseSingleItem(createRss(
                "<title>Vec<T> and List<String></title><link>http://e.example/1<description>d</description>"));
        assertThat(List.of(item.title(), item.link(), item.summary().text()))
                .containsExactly("Vec<T> and List<String>", "http://e.example/1", "d");
    }

    @Test
    void reportsIncorrectUtf16Declaration() {
        assertThatThrownBy(
                        () -> parseDocument("<?xml version='1.0' encoding='utf-16'?>" + createRss(""), FILE_LOCATION))
                .hasMessageContaining("not text in UTF-16");
    }

    @Test
    void preservesAllFieldsOfRssItem() {
        Item item = parseSingleItem(createRss("""
                <description>Short</description><content:encoded><![CDATA[<p>Long</p>]]></content:encoded>
                <author>desk@e.example</author><author>Three</author><dc:creator>One</dc:creator><dc:creator>Two</dc:creator>
                <category>A &amp;amp; B</category><dc:subject>C</dc:subject><price>3</price>
                <enclosure url="http://e.example/a b.mp3" type="audio/mpeg" length="12"/>
                <m:content xmlns:m="http://search.yahoo.com/mrss/" medium="video"><m:title>Clip</m:title></m:content>"""));
        assertThat(item.summary().text() + item.content().html()).isEqualTo("Short<p>Long</p>");
        assertThat(item.authors()).containsExactly("One", "Two", "desk@e.example", "Three");
        assertThat(item.categories()).containsExactly("A & B", "C");
        assertThat(item.enclosures()).containsExactly(new Enclosure("http://e.example/a%20b.mp3", "audio/mpeg", 12));
        assertThat(Stream.of("price", "media:content/@medium", "media:title")
                        .flatMap(path ->
                                Field.ElementPath.parse(path).orElseThrow().selectValues(item.extensions()).stream()))
                .containsExactly("3", "video", "Clip");
    }

    @Test
    void atomEntryInheritsAuthorAndPrefersPublishedDate() {
        Item item = parseSingleItem(
                createAtom(
                        "<updated>2026-02-02T00:00:00Z</updated><published>2026-01-01T00:00:00Z</published><category term='t' label='Label'/>"));
        assertThat(item.authors()).containsExactly("Desk");
        assertThat(item.published()).hasValue(Instant.parse("2026-01-01T00:00:00Z"));
        assertThat(item.categories()).containsExactly("t", "Label");
    }

    @Test
    void preservesAllFieldsOfJsonFeedItem() {
        Item item = parseSingleItem("""
                {"version":"1.1","home_page_url":"https://e.example/blog/","authors":[{"name":"Desk"}],"items":[{"id":"x","url":"1",
                 "summary":"a < b","content_html":"<a href='2'>next</a>","tags":["t"],"_shop":{"price":3},"_tags":["a","b"],
                 "attachments":[{"url":"/a.mp3","mime_type":"audio/mpeg","size_in_bytes":5}]}]}""");
        assertThat(item.summary().text()).isEqualTo("a < b");
        assertThat(Field.ElementPath.parse("_tags").orElseThrow().selectValues(item.extensions()))
                .contains("a", "b");
        assertThat(item.content().links()).containsExactly("https://e.example/blog/2");
        assertThat(item.authors()).containsExactly("Desk");
        assertThat(item.enclosures()).containsExactly(new Enclosure("https://e.example/a.mp3", "audio/mpeg", 5));
        assertThat(Field.ElementPath.parse("_shop/price").orElseThrow().selectValues(item.extensions()))
                .containsExactly("3");
    }

    @Test
    void appliesXmlBaseToLinksInContent() {
        Item item = parseSingleItem(
                createAtom(
                        "<link href='https://other.example/'/><content xml:base='https://e.example/a/' type='xhtml'><div><a href='1'>x</a><p xml:base='b/'><a href='2'>y</a></p></div></content>"));
        assertThat(item.content().links()).containsExactly("https://e.example/a/1", "https://e.example/a/b/2");
    }

    @Test
    void redactsSourceUrlFromItems() {
        String sourceUrl = "https://pod.example/t0ken/feed.xml?key=k";
        FeedDocument document = parseDocument(
                ("<rss><channel><link>%s</link><item><guid>%s&amp;item=1</guid><link>one.html</link><source url='%s'>S</source><atom:link rel='self' href='%s&amp;page=2'/>"
                                + "<x:feed>%s</x:feed><description>&lt;a href='%s'>%s&lt;/a> or %s.</description><enclosure url='1.mp3'/></item></channel></rss>")
                        .replace("%s", sourceUrl),
                SECRET_URL);
        assertThat(toItems(document).toString())
                .contains("https://pod.example/one.html")
                .doesNotContain("t0ken", "key=k");
        String json = "{'title':'%s','items':[{'id':'%s','url':'%s','content_text':'See %s','_m':{'feed':'%s'}}]}";
        assertThat(toItems(parseDocument(json.replace("%s", sourceUrl).replace('\'', '"'), SECRET_URL))
                        .toString())
                .doesNotContain("t0ken");
    }

    @ParameterizedTest
    @ValueSource(strings = {"javascript:alert(1)", " JaVa\tScript:alert(1)", "data:text/html,x", "file:///etc/hosts"})
    void dropsLinkWithUnsafeScheme(String link) {
        Item item = parseSingleItem(createRss(
                "<link>%s</link><enclosure url='%s'/><description><![CDATA[<a href='%s'>x</a>]]></description>"
                        .replace("%s", link)
                        .replace("\t", "&#9;")));
        assertThat(item.link() + item.enclosures() + item.summary().html()).isEqualTo("[]<a>x</a>");
    }

    @Test
    void doesNotExpandEntitiesOrLoadDtd(@TempDir Path directory) throws IOException {
        Path secretFile = Files.writeString(directory.resolve("secret"), "leaked");
        try (LoopbackHttpServer site = new LoopbackHttpServer()) {
            String doctype = "<!DOCTYPE rss SYSTEM '%s' [<!ENTITY a 'expanded'><!ENTITY b SYSTEM '%s'>]>"
                    .formatted(site.serveDocument("/dtd", ""), secretFile.toUri());
            assertThat(parseSingleItem(doctype + createRss("<title>&a; &b;</title>"))
                            .title())
                    .isEqualTo("&a; &b;");
            assertThat(parseSingleItem(doctype + createRss("<title>plain</title>"))
                            .title())
                    .isEqualTo("plain");
            assertThat(site.getRequestHeaders("/dtd")).isEmpty();
        }
    }

    @Test
    void usesEncodingFromHeaderOrOption() throws IOException {
        byte[] latin1Bytes = readQuirkFile("undeclared-latin-1.xml");
        Stream.of(
                        DocumentReader.read(
                                latin1Bytes,
                                "text/xml; Charset=ISO-8859-1",
                                Optional.empty(),
                                LongSet.of(),
                                FILE_LOCATION),
                        DocumentReader.read(
                                latin1Bytes,
                                "text/xml; charset=utf-8",
                                Optional.of(Charset.forName("windows-1252")),
                                LongSet.of(),
                                FILE_LOCATION),
                        DocumentReader.read(
                                createRss("<title>Crème brûlée</title>").getBytes(UTF_8),
                                "text/xml",
                                Optional.empty(),
                                LongSet.of(),
                                FILE_LOCATION),
                        DocumentReader.read(
                                createRss("<title>Crème brûlée</title>").getBytes(UTF_8),
                                "application/octet-stream",
                                Optional.empty(),
                                LongSet.of(),
                                FILE_LOCATION),
                        DocumentReader.read(
                                readQuirkFile("utf-16.xml"),
                                "application/xml; charset=UTF-16",
                                Optional.empty(),
                                LongSet.of(),
                                FILE_LOCATION))
                .forEach(document -> assertThat(toItems(document).get(0).title() + document.warning())
                        .isEqualTo("Crème brûlée"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ` `                                             | empty
            Service unavailable                             | not a feed
            <html><body/></html>                            | web page
            <opml><body/></opml>                            | OPML
            <rss/>                                          | no <channel>
            {"error": "no"}                                 | not a feed
            {"version": "1", "items": [{"id": "1            | truncated
            {"version": "1", "items": [{"id": 1},           | truncated
            <rss><channel><item><title><![CDATA[x           | truncated
            <?xml version='1.0' encoding='made-up'?><rss/>  | 'MADE-UP' is unknown
            """)
    void reportsWhyDocumentIsNotFeed(String document, String expectedMessage) {
        assertThatThrownBy(() -> parseDocument(document, FILE_LOCATION))
                .isInstanceOf(FeedParseException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void rejectsDeepNesting() {
        for (String document : List.of(createRss("<a>".repeat(50_000) + "</a>".repeat(50_000)), "[".repeat(50_000))) {
            assertThatThrownBy(() -> parseDocument(document, FILE_LOCATION))
                    .hasMessageContaining("nests more than 200 levels");
        }
    }

    @Test
    void corruptDocumentsYieldItemsOrFeedParseException() throws IOException {
        List<byte[]> samples = new ArrayList<>();
        for (String directory : List.of("../examples/feeds", "src/test/resources/quirks")) {
            try (Stream<Path> files = Files.list(Path.of(directory))) {
                for (Path file : files.sorted().toList()) {
                    samples.add(Files.readAllBytes(file));
                }
            }
        }
        byte[] mutationBytes = "<>&;:\"'/=[]{}#x0 \0".getBytes(UTF_8);
        Random random = new Random(3);
        int parsedCount = 0;
        for (int iteration = 0; iteration < 6_000; iteration++) {
            byte[] bytes = samples.get(random.nextInt(samples.size())).clone();
            for (int remainingMutations = random.nextInt(4); remainingMutations >= 0; remainingMutations--) {
                bytes[random.nextInt(bytes.length)] = random.nextInt(4) == 0
                        ? (byte) random.nextInt()
                        : mutationBytes[random.nextInt(mutationBytes.length)];
            }
            try {
                parsedCount += toItems(DocumentReader.read(bytes, "", Optional.empty(), LongSet.of(), SECRET_URL))
                                .isEmpty()
                        ? 0
                        : 1;
            } catch (FeedParseException exception) {
                assertThat(exception.getMessage()).doesNotContain("\n");
            }
        }
        assertThat(parsedCount).isGreaterThan(3_000);
    }
}
