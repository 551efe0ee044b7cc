package org.roses.dissemination.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import javax.xml.namespace.QName;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.Annotation;
import org.roses.core.item.Extension;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Markup;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;
import org.roses.core.text.Body;
import org.roses.core.text.VisibleText;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import tools.jackson.databind.ObjectMapper;

class OutputFormatTest {
    private static final String ATOM_NAMESPACE = "http://www.w3.org/2005/Atom";

    private static byte[] renderItems(OutputFormat format, ItemBuilder... items) throws IOException {
        return renderItems(
                format, Arrays.stream(items).map(ItemBuilder::buildStreamItem).toList());
    }

    private static byte[] renderItems(OutputFormat format, List<StreamItem> streamItems) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        format.writePage(
                new FeedPage(
                        "urn:feed",
                        "news",
                        "The <News>",
                        new FeedPage.Links("https://r.example/", "https://r.example/self?a&b", "", "", "", Map.of()),
                        FeedMetadata.NONE,
                        streamItems),
                out);
        return out.toByteArray();
    }

    /**
     * Renders {@code items} and parses the result with the JDK's parser, which is independent of the library that wrote
     * it.
     */
    private static Document renderXml(OutputFormat format, ItemBuilder... items) throws Exception {
        return parseXml(renderItems(format, items));
    }

    private static Document parseXml(byte[] xml) throws Exception {
        return DocumentBuilderFactory.newDefaultNSInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(xml));
    }

    private static List<String> getElementTexts(Document document, String namespace, String name) {
        NodeList nodes = document.getElementsByTagNameNS(namespace, name);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(index -> nodes.item(index).getTextContent())
                .toList();
    }

    private static Extension createExtension(String namespace, String name, String prefix, Markup... content) {
        return new Extension(new QName(namespace, name, prefix), List.of(), List.of(content));
    }

    private static ItemBuilder createEpisode() {
        return ItemBuilder.item("One & two")
                .link("https://e.example/1")
                .summary("Short")
                .content("<p>Long</p>")
                .authors("Desk")
                .categories("c")
                .published("2026-11-02T10:15:00Z")
                .enclosure("https://e.example/1.mp3")
                .withExtension("itunes:duration", "10:00");
    }

    @Test
    void rendersAtom() throws IOException {
        assertThat(new String(renderItems(OutputFormat.ATOM, createEpisode()), UTF_8))
                .contains(
                        "<feed xmlns=\"" + ATOM_NAMESPACE + "\">",
                        "<title>The &lt;News></title>",
                        "<link rel=\"self\" href=\"https://r.example/self?a&amp;b\" type=\"application/atom+xml\"/>",
                        "<title>One &amp; two</title>",
                        "<published>2026-11-02T10:15:00Z</published>",
                        "<link rel=\"enclosure\" href=\"https://e.example/1.mp3\" type=\"audio/mpeg\" length=\"1234\"/>",
                        "<content type=\"html\">&lt;p>Long&lt;/p></content>",
                        "<itunes:duration xmlns:itunes=\"urn:test:itunes\">10:00</itunes:duration>");
    }

    @Test
    void rendersRss() throws IOException {
        assertThat(new String(renderItems(OutputFormat.RSS, createEpisode()), UTF_8))
                .contains(
                        "<guid isPermaLink=\"false\">urn:test:item</guid>",
                        "<pubDate>Mon, 02 Nov 2026 10:15:00 GMT</pubDate>",
                        "<dc:creator>Desk</dc:creator>",
                        "<enclosure url=\"https://e.example/1.mp3\" length=\"1234\" type=\"audio/mpeg\"/>",
                        "<description>Short</description>",
                        "<content:encoded>&lt;p>Long&lt;/p></content:encoded>",
                        ">10:00</itunes:duration>");
    }

    @Test
    void rendersJsonFeed() throws IOException {
        Extension jsonExtension = new Extension(
                new QName(Extension.JSON_NAMESPACE, "_shop"),
                List.of(new Extension.Attribute(new QName("json"), "{\"price\":3}")),
                List.of());
        assertThat(new ObjectMapper()
                        .readTree(renderItems(OutputFormat.JSON, createEpisode().withExtension(jsonExtension)))
                        .at("/items/0"))
                .isEqualTo(new ObjectMapper().readTree("""
                {"id":"urn:test:item","url":"https://e.example/1","title":"One & two","content_html":"<p>Long</p>","summary":"Short",
                 "date_published":"2026-11-02T10:15:00Z","date_modified":"2026-11-02T10:15:00Z","authors":[{"name":"Desk"}],"tags":["c"],
                 "attachments":[{"url":"https://e.example/1.mp3","mime_type":"audio/mpeg","size_in_bytes":1234}],"_shop":{"price":3},
                        "_roses":{"text":"Short","source":{"title":"The Gazette","url":"https://gazette.example/"}}}"""));
    }

    @Test
    void rendersJsonLines() throws IOException {
        assertThat(new String(renderItems(OutputFormat.JSONL, ItemBuilder.item(""), createEpisode()), UTF_8))
                .isEqualTo("""
                {"feed":"news","id":"urn:test:item","title":null,"link":null,"published":null,"enclosure":null,"annotations":[]}
                {"feed":"news","id":"urn:test:item","title":"One & two","link":"https://e.example/1","published":"2026-11-02T10:15:00Z","enclosure":"https://e.example/1.mp3","annotations":[]}
                """);
    }

    @ParameterizedTest
    @EnumSource(names = {"ATOM", "RSS"})
    void rendersAnnotationsAsRelatedLinksAndEscapedList(OutputFormat format) throws Exception {
        List<Annotation> annotations = new ArrayList<>(List.of(
                new Annotation("a", "urn:0", "<script>&", "https://e.example/?a=\"><b>&c"),
                new Annotation("b", "urn:0", "<script>&", "https://e.example/?a=\"><b>&c"),
                new Annotation("b", "urn:1", "", "")));
        IntStream.range(2, 7)
                .forEach(annotationIndex -> annotations.add(new Annotation(
                        "b", "urn:" + annotationIndex, "T" + annotationIndex, "https://e.example/" + annotationIndex)));
        Document feed = parseXml(renderItems(
                format,
                List.of(ItemBuilder.item("x")
                        .link("https://e.example/x")
                        .summary("Short")
                        .buildStreamItem()
                        .withAnnotations(annotations))));

        NodeList links = feed.getElementsByTagNameNS(ATOM_NAMESPACE, "link");
        assertThat(IntStream.range(0, links.getLength())
                        .mapToObj(index -> links.item(index).getAttributes())
                        .filter(link -> link.getNamedItem("rel").getNodeValue().equals("related"))
                        .map(link -> link.getNamedItem("href").getNodeValue()))
                .hasSize(6)
                .startsWith(annotations.get(0).link());
        Body body = Body.ofHtml(
                format == OutputFormat.ATOM
                        ? getElementTexts(feed, ATOM_NAMESPACE, "content").get(0)
                        : getElementTexts(feed, null, "description").get(1),
                Optional::of);
        assertThat(body.text()).isEqualTo("Short Related <script>& urn:1 T2 T3 T4 and 2 more");
        assertThat(body.links()).hasSize(4).startsWith(annotations.get(0).link());
    }

    @Test
    void writesRequiredElementsForEmptyItem() throws Exception {
        Document atom = renderXml(OutputFormat.ATOM, ItemBuilder.item(""));
        assertThat(getElementTexts(atom, ATOM_NAMESPACE, "content")).hasSize(1);
        assertThat(getElementTexts(atom, ATOM_NAMESPACE, "name")).containsExactly("The Gazette");
        assertThat(getElementTexts(renderXml(OutputFormat.RSS, ItemBuilder.item("")), null, "description"))
                .hasSize(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"ATOM", "RSS"})
    void preservesExtensionNamespaceRegardlessOfPrefix(OutputFormat format) throws Exception {
        Extension prefixedExtension = new Extension(
                new QName("urn:outer", "a", "dc"),
                List.of(
                        new Extension.Attribute(new QName("urn:attribute", "b", "dc"), "v"),
                        new Extension.Attribute(
                                new QName("http://www.w3.org/XML/1998/namespace", "lang", "xml"), "en")),
                List.of(createExtension("urn:default", "c", "", createExtension("", "d", "", new Markup.Text("x")))));
        Document document = renderXml(
                format,
                createEpisode()
                        .withExtension(prefixedExtension)
                        .withExtension(createExtension(ATOM_NAMESPACE, "id", "atom"))
                        .withExtension(createExtension("", "guid", "")));
        var outerElement = (org.w3c.dom.Element)
                document.getElementsByTagNameNS("urn:outer", "a").item(0);
        assertThat(outerElement.getAttributeNS("urn:attribute", "b") + outerElement.getAttribute("xml:lang"))
                .isEqualTo("ven");
        assertThat(getElementTexts(document, "urn:default", "c")).containsExactly("x");
        assertThat(getElementTexts(document, null, "d")).containsExactly("x");
        assertThat(
                        format == OutputFormat.ATOM
                                ? getElementTexts(document, ATOM_NAMESPACE, "id")
                                : getElementTexts(document, null, "guid"))
                .doesNotContain("");
    }

    @Test
    void escapesPublisherTextInAllFormats() throws Exception {
        List<String> fragments = List.of(
                "<",
                ">",
                "&",
                "&amp;",
                "]]>",
                "\"",
                "'",
                "</title>",
                "<!--",
                "\\",
                "é",
                "🔥",
                "a",
                "<script>",
                "\ndata: x",
                "\u2028");
        Random random = new Random(5);
        for (int iteration = 0; iteration < 200; iteration++) {
            String text = VisibleText.collapseWhitespace(
                    random.ints(8, 0, fragments.size()).mapToObj(fragments::get).collect(joining()));
            ItemBuilder item = ItemBuilder.item(text)
                    .categories(text + "\u0000\uFFFF\uD800")
                    .withExtension("x:y", text + "\u001B\uDC00");
            assertThat(getElementTexts(renderXml(OutputFormat.ATOM, item), ATOM_NAMESPACE, "title"))
                    .contains(text);
            assertThat(getElementTexts(renderXml(OutputFormat.ATOM, item), "urn:test:x", "y"))
                    .containsExactly(text);
            assertThat(getElementTexts(renderXml(OutputFormat.RSS, item), null, "category"))
                    .containsExactly(text);
            assertThat(new ObjectMapper()
                            .readTree(renderItems(OutputFormat.JSON, item))
                            .at("/items/0/title")
                            .asString())
                    .isEqualTo(text);
            org.jsoup.nodes.Document page = Jsoup.parse(
                    new String(renderItems(OutputFormat.HTML, item.link("https://e.example/" + text)), UTF_8));
            assertThat(page.select("h2 > a").text()).isEqualTo(text);
            assertThat(page.select("h2 > a").attr("href")).isEqualTo("https://e.example/" + text);
            assertThat(page.body().getAllElements())
                    .extracting(org.jsoup.nodes.Element::tagName)
                    .containsExactly("body", "h1", "div", "h2", "a", "p");
            assertThat(new String(
                            JsonFeedWriter.renderItem(
                                    item.summary("a\r\n\ndata: " + text).buildStreamItem()),
                            UTF_8))
                    .doesNotContain("\n", "\r");
        }
    }

    @Test
    void writesPublisherAsSingleSourceElement() throws Exception {
        ItemBuilder item =
                createEpisode().withExtension(new Origin("Daily & Co", "https://daily.example/").toSourceElement());
        assertThat(getElementTexts(renderXml(OutputFormat.RSS, item), "*", "source"))
                .containsExactly("Daily & Co");
        Document atom = renderXml(OutputFormat.ATOM, item);
        assertThat(getElementTexts(atom, "*", "source"))
                .singleElement()
                .asString()
                .contains("Daily & Co");
    }

    @Test
    void writesPublisherWithoutUrlAsDublinCoreInRss() throws Exception {
        Document rss = renderXml(
                OutputFormat.RSS,
                createEpisode()
                        .withExtension(createExtension(
                                ATOM_NAMESPACE,
                                "source",
                                "atom",
                                createExtension(ATOM_NAMESPACE, "title", "atom", new Markup.Text("Daily")))));
        assertThat(getElementTexts(rss, "*", "source")).isEmpty();
        assertThat(getElementTexts(rss, "*", "publisher")).containsExactly("Daily");
    }

    @Test
    void digestTextHasExcerptAndEnclosure() {
        FeedPage page = new FeedPage(
                "urn:feed",
                "news",
                "news",
                FeedPage.Links.NONE,
                FeedMetadata.NONE,
                List.of(createEpisode().buildStreamItem()));
        assertThat(new String(TextWriter.renderDigest(page), UTF_8))
                .containsSubsequence(
                        "One & two", "https://e.example/1\n", "Short", "Attachment: https://e.example/1.mp3");
    }
}
