package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.acquisition.reading.DocumentReaderTest.FILE_LOCATION;
import static org.roses.acquisition.reading.DocumentReaderTest.SECRET_URL;
import static org.roses.acquisition.reading.DocumentReaderTest.createAtom;
import static org.roses.acquisition.reading.DocumentReaderTest.createRss;
import static org.roses.acquisition.reading.DocumentReaderTest.parseDocument;
import static org.roses.acquisition.reading.DocumentReaderTest.parseSingleItem;
import static org.roses.acquisition.reading.DocumentReaderTest.toItems;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;

class DerivedFieldsTest {
    @Test
    void usesMediaElementsForMissingTitleAndBody() {
        Item item = parseSingleItem(createAtom("""
                <media:group><media:title>Clip</media:title><media:description>a &lt; b
                c</media:description><media:content url='https://e.example/v' type='application/x-shockwave-flash'/></media:group>"""));
        assertThat(List.of(item.title(), item.getBody().html())).containsExactly("Clip", "a &lt; b<br>\nc");
        assertThat(item.enclosures()).isEmpty();
        assertThat(parseSingleItem(createRss("<itunes:summary>&lt;b onclick='x'>B&lt;/b></itunes:summary>"))
                        .getBody()
                        .html())
                .isEqualTo("<b>B</b>");
        assertThat(parseSingleItem(createRss("<description>A</description><itunes:summary>B</itunes:summary>"))
                        .getBody()
                        .html())
                .isEqualTo("A");
    }

    @Test
    void usesPlayableMediaContentAsEnclosure() {
        String media = """
                <media:content url='https://e.example/1.jpg' medium='image'><media:title>Caption</media:title></media:content>
                <media:group><media:content url='https://e.example/low.mp3'/>
                <media:content url='https://e.example/high.mp3' type='audio/mpeg' fileSize='7' isDefault='true'/></media:group>""";
        Item item = parseSingleItem(createRss(media));
        assertThat(item.title()).isEmpty();
        assertThat(item.enclosures()).containsExactly(new Enclosure("https://e.example/high.mp3", "audio/mpeg", 7));
        assertThat(parseSingleItem(createRss(media + "<enclosure url='https://e.example/1.mp3'/>"))
                        .enclosures())
                .extracting(Enclosure::url)
                .containsExactly("https://e.example/1.mp3");
    }

    @Test
    void keepsPublisherOfAtomEntry() {
        assertThat(parseSingleItem(createAtom(
                                "<source><title>Daily</title><link href='https://daily.example/'/></source>"))
                        .findPublisher())
                .hasValue(new Origin("Daily", "https://daily.example/"));
    }

    @Test
    void omitsPublisherUrlWithSourcePath() {
        String document = createRss("<source url='https://pod.example/t0ken/feed.xml'>Pod</source>");
        assertThat(toItems(parseDocument(document, SECRET_URL)).getFirst().findPublisher())
                .hasValue(new Origin("Pod", ""));
    }

    @Test
    void decodesWindows1252InBodiesAndExtensions() {
        byte[] bytes = ("<?xml version='1.0' encoding='ISO-8859-1'?>"
                        + createRss("<description>&lt;b>L’œuvre&lt;/b></description><price>3 €…</price>"))
                .getBytes(Charset.forName("windows-1252"));
        Item item = toItems(DocumentReader.read(bytes, "", Optional.empty(), LongSet.of(), FILE_LOCATION))
                .getFirst();
        assertThat(item.summary().html() + item.extensions().getFirst().text()).isEqualTo("<b>L’œuvre</b>3 €…");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01/02/2019       | 2019-06-01 | en-US | 25/01/2019 | 2019-02-01T00:00:00Z | false
            01/02/2019       | 2019-06-01 | fr    | 01/25/2019 | 2019-01-02T00:00:00Z | false
            01/02/2019 10:30 | 2019-06-01 | en-us | 2019-01-25 | 2019-01-02T10:30:00Z | false
            01-02-2019       | 2019-06-01 | en-GB | 2019-01-25 | 2019-02-01T00:00:00Z | false
            01/02/19         | 2019-06-01 | de    | 2019-01-25 | 2019-02-01T00:00:00Z | false
            01/02/2019       | 2019-06-01 | en    | 2019-01-25 | 2019-02-01T00:00:00Z | true
            01/02/2019       | 2019-01-15 | ''    | 2019-01-25 | 2019-01-02T00:00:00Z | true
            """)
    void resolvesOrderOfDayAndMonth(
            String text, LocalDate today, String language, String otherDate, Instant expected, boolean expectsWarning) {
        String document = createRss("<pubDate>" + text + "</pubDate></item><item><pubDate>" + otherDate + "</pubDate>")
                .replace("<title>T</title>", "<language>" + language + "</language>");
        // The item with the other date is unchanged since the previous poll.
        LongSet knownHashes = LongSet.of(
                parseDocument(document, FILE_LOCATION).entries().getLast().hash());
        FeedDocument feed =
                DocumentReader.read(document.getBytes(UTF_8), "", Optional.empty(), knownHashes, FILE_LOCATION);
        assertThat(feed.entries()
                        .getFirst()
                        .resolveDate(Duration.ofDays(today.toEpochDay()).toMillis()))
                .hasValue(expected);
        assertThat(feed.warning().contains("ambiguous")).isEqualTo(expectsWarning);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            version="2.0"                  | <dc:language>en-US</dc:language>
            version="2.0" xml:lang="en-US" | <title>T</title>
            """)
    void resolvesOrderOfDayAndMonthWithoutLanguageElement(String rootAttributes, String channelElement) {
        FeedDocument feed = parseDocument(
                "<rss xmlns:dc='http://purl.org/dc/elements/1.1/' " + rootAttributes + "><channel>" + channelElement
                        + "<item><title>A</title><pubDate>01/02/2019</pubDate></item></channel></rss>",
                FILE_LOCATION);
        assertThat(feed.entries()
                        .getFirst()
                        .resolveDate(Instant.parse("2020-01-01T00:00:00Z").toEpochMilli()))
                .hasValue(Instant.parse("2019-01-02T00:00:00Z"));
        assertThat(feed.warning()).isEmpty();
    }

    @Test
    void resolvesEveryUrlAttributeAgainstNestedXmlBase() {
        String document = """
                <feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://e.example/a/"><entry><id>1</id>
                <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml" xml:base="b/">
                <img src="data:image/png;base64,AA==" srcset="1.png 2x"/><video poster="2.png"/>
                </div></content></entry></feed>""";
        assertThat(toItems(parseDocument(document, FILE_LOCATION))
                        .getFirst()
                        .content()
                        .html())
                .contains(
                        "src=\"data:image/png;base64,AA==\"",
                        "srcset=\"https://e.example/a/b/1.png 2x\"",
                        "poster=\"https://e.example/a/b/2.png\"");
    }

    @Test
    void warnsAboutLinkOverLengthLimit() {
        FeedDocument document =
                parseDocument(createRss("<link>https://e.example/" + "a".repeat(9_000) + "</link>"), FILE_LOCATION);
        assertThat(document.warning()).contains("9018 characters", "8192");
        assertThat(toItems(document)).extracting(Item::link).containsExactly("");
    }

    @Test
    void keepsLongLinkInBody() {
        String link = "https://e.example/" + "a".repeat(9_000);
        assertThat(parseSingleItem(createRss("<description>&lt;a href='" + link + "'>A&lt;/a></description>"))
                        .getBody()
                        .links())
                .containsExactly(link);
    }

    @ParameterizedTest
    @CsvSource({"Vec<T> and Pin<P>,Vec<T> and Pin<P>", "a <b>c</b><p>d,a c d", "1 < 2 > 0,1 < 2 > 0"})
    void distinguishesTagsFromAngleBracketsInTitle(String title, String expected) {
        assertThat(parseSingleItem(createRss("<title><![CDATA[" + title + "]]></title>"))
                        .title())
                .isEqualTo(expected);
    }
}
