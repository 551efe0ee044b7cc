package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.ManualClock;
import org.roses.server.TestClient;
import org.roses.server.logging.Logging;

class RunOutputTest {
    private static final String TITLE_STYLESHEET = """
            <x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform' xmlns:a='http://www.w3.org/2005/Atom'>
            <x:output method='text'/><x:template match='/'><x:for-each select='//a:entry'>
            <x:value-of select='concat(a:title, ";")'/></x:for-each></x:template></x:stylesheet>""";

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path directory;

    private int runCommand(Object... arguments) {
        out.reset();
        PrintWriter errWriter = new PrintWriter(err);
        Clock clock = new ManualClock();
        return Main.run(
                new Console(
                        out, errWriter, false, Logging.createIsolated(errWriter, clock), Map.of(), clock, List.of()),
                new MissingClusterCommand(),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    }

    private Path writeScript(String text) throws IOException {
        return Files.writeString(directory.resolve("main.roses"), text);
    }

    /** Each item has a URI as its id, and is one day older than the next letter of the alphabet. */
    private Path writeSource(String fileName, String... titles) throws IOException {
        return Files.writeString(
                directory.resolve(fileName),
                Stream.of(titles)
                        .map(title ->
                                "<item><guid>urn:item:%1$s</guid><title>%1$s</title><pubDate>2020-01-%2$02d</pubDate></item>"
                                        .formatted(title, title.charAt(0) - 'A' + 1))
                        .collect(Collectors.joining("", "<rss><channel>", "</channel></rss>")));
    }

    private List<String> getResultTitles() {
        return out.toString(UTF_8)
                .lines()
                .map(line -> TestClient.parseJson(line).get("title").asString())
                .toList();
    }

    @Test
    void outputFileKeepsAllItemsOfLargeFailedSource() throws IOException {
        Path script = writeScript("create feed f from 'a.xml' | 'b.xml'");
        writeSource("a.xml", "Alpha");
        Path file = Files.write(
                directory.resolve("f.jsonl"),
                IntStream.range(0, 10_001)
                        .mapToObj("{\"feed\":\"f\",\"id\":\"urn:item:%s\",\"title\":\"Beta\"}"::formatted)
                        .toList());
        assertThat(runCommand("run", script, "--format", "jsonl", "--out", directory))
                .isEqualTo(1);
        assertThat(Files.readAllLines(file)).hasSize(10_002);
    }

    @Test
    void stylesheetOutputKeepsItemsOfFailedSource() throws IOException {
        Files.writeString(directory.resolve("titles.xsl"), TITLE_STYLESHEET);
        Path script = writeScript(
                "create feed f from 'a.xml' | 'b.xml'; subscribe to f apply 'titles.xsl' output file 'f.txt'");
        writeSource("a.xml", "Alpha");
        Path failingSource = writeSource("b.xml", "Beta");
        assertThat(runCommand("run", script)).as(err::toString).isZero();

        Files.delete(failingSource);
        writeSource("a.xml", "Gamma", "Alpha");
        for (int run = 0; run < 2; run++) {
            assertThat(runCommand("run", script)).isEqualTo(1);
            assertThat(directory.resolve("f.txt")).hasContent("Gamma;Beta;Alpha;");
        }
        assertThat(Files.getPosixFilePermissions(directory.resolve(".f.txt.items")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));

        writeSource("b.xml");
        assertThat(runCommand("run", script)).isZero();
        assertThat(directory.resolve("f.txt")).hasContent("Gamma;Alpha;");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create feed f from 'a.xml' | 'b.xml'; create feed other from 'c.xml'",
                "create feed f from 'c.xml' join last 9 items on 'a.xml' | 'b.xml' with [date >= window.date]"
            })
    void fileKeepsItemThatDependsOnFailedSourceAlthoughAnotherReturnsIt(String statements) throws IOException {
        Path script = writeScript(statements + "; subscribe to f output file 'f.rss'");
        writeSource("a.xml");
        writeSource("c.xml", "Beta");
        Path failingSource = writeSource("b.xml", "Beta");
        assertThat(runCommand("run", script)).as(err::toString).isZero();
        Files.delete(failingSource);
        assertThat(runCommand("run", script)).isEqualTo(1);
        assertThat(TestClient.parseTitles(Files.readString(directory.resolve("f.rss"))))
                .containsExactly("Beta");
    }

    @ParameterizedTest
    @CsvSource({"Alice & Co,Alpha", "Short,Alpha", "Bob,Beta"})
    void sourceFieldHasTitleInOpmlList(String sourceTitle, String expectedTitle) throws IOException {
        writeSource("a.xml", "Alpha");
        writeSource("b.xml", "Beta");
        Files.writeString(directory.resolve("list.opml"), """
                <opml><body><outline text='Friends'><outline text='Short' xmlUrl='a.xml' title='Alice &amp; Co'/>
                <outline xmlUrl='b.xml' text='Bob'/></outline></body></opml>""");
        Path script = writeScript(
                "register opml 'list.opml' as l; create feed f from l where source = '" + sourceTitle + "'");
        assertThat(runCommand("run", script, "--format", "jsonl"))
                .as(err::toString)
                .isZero();
        assertThat(getResultTitles()).containsExactly(expectedTitle);
    }

    @ParameterizedTest
    @CsvSource({"atom,atom", "rss,rss", "json,json", "jsonl,jsonl", "html,html", "text,txt"})
    void outOptionKeepsItemsOfFailedSource(String format, String extension) throws IOException {
        Path script = writeScript("create feed f from 'a.xml' | 'b.xml' where title <> 'Filtered'");
        String document = "<rss><channel><title>Site</title><link>https://e.example/</link>%s</channel></rss>";
        String item =
                "<item><title>%1$s</title><link>https://e.example/%2$s</link><pubDate>2020-01-0%2$s</pubDate></item>";
        Files.writeString(directory.resolve("a.xml"), document.formatted(item.formatted("Alpha", 1)));
        Path failingSource =
                Files.writeString(directory.resolve("b.xml"), document.formatted(item.formatted("Beta", 2)));
        Object[] arguments = {"run", script, "--format", format, "--out", directory.resolve("out")};
        Path file = directory.resolve("out/f." + extension);
        assertThat(runCommand(arguments)).isZero();

        Files.delete(failingSource);
        assertThat(runCommand(arguments)).isEqualTo(1);
        assertThat(file).content(UTF_8).containsSubsequence("Beta", "Alpha");

        Files.writeString(
                directory.resolve("a.xml"),
                document.formatted(item.formatted("Gamma", 3) + item.formatted("Alpha", 1)));
        assertThat(runCommand(arguments)).isEqualTo(1);
        assertThat(file)
                .content(UTF_8)
                .containsSubsequence("Gamma", "Beta", "Alpha")
                .containsOnlyOnce("https://e.example/1")
                .containsOnlyOnce("https://e.example/2");

        Files.writeString(failingSource, document.formatted(""));
        assertThat(runCommand(arguments)).isZero();
        assertThat(file).content(UTF_8).doesNotContain("Beta");
    }

    @Test
    void undatedItemsOfInitialPollTakeDocumentDate() throws IOException {
        Files.writeString(
                directory.resolve("a.xml"),
                "<rss><channel><lastBuildDate>2020-01-02</lastBuildDate><item><title>Undated</title></item></channel></rss>");
        Files.writeString(directory.resolve("b.xml"), """
                <rss><channel><item><title>Newer</title><pubDate>2020-01-03</pubDate></item>
                <item><title>Older</title><pubDate>2020-01-01</pubDate></item></channel></rss>""");
        assertThat(runCommand("run", writeScript("create feed f from 'a.xml' | 'b.xml'"), "--format", "jsonl"))
                .isZero();
        assertThat(getResultTitles()).containsExactly("Newer", "Undated", "Older");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            author = 'Ed Writer'      | <author>ed@example.org (Ed Writer)</author>
            author = 'ed@example.org' | <author>ed@example.org (Ed Writer)</author>
            author = 'Ed Writer'      | <author>Ed Writer &lt;ed@example.org></author>
            source = 'Daily & Co'     | <source url='https://daily.example/rss'>Daily &amp; Co</source>
            source = 'Daily'          | <atom:source><atom:title>Daily</atom:title></atom:source>
            category = 'Physics'      | <itunes:category text='Science'><itunes:category text='Physics'/></itunes:category>
            category = 'Music'        | <media:group><media:category>Music</media:category></media:group>
            title = 'Clip'            | <media:group><media:title>Clip</media:title></media:group>
            date < '2019-03-01'       | <pubDate>01/02/2019</pubDate>
            """)
    void matchesDerivedFieldValues(String predicate, String itemXml) throws IOException {
        Files.writeString(directory.resolve("a.xml"), "<rss><channel><item>" + itemXml + "</item></channel></rss>");
        assertThat(runCommand("run", writeScript("create feed f from 'a.xml' where " + predicate), "--format", "jsonl"))
                .isZero();
        assertThat(out.toString(UTF_8)).hasLineCount(1);
    }

    @Test
    void stylesheetTransformsLongItems() throws IOException {
        String description = "<description>" + "&lt;p>&lt;b>word&lt;/b>&lt;/p>".repeat(800) + "</description>";
        Files.writeString(
                directory.resolve("a.xml"),
                IntStream.range(0, 50)
                        .mapToObj(index -> "<item><guid>" + index + "</guid>" + description + "</item>")
                        .collect(Collectors.joining("", "<rss><channel>", "</channel></rss>")));
        Files.writeString(directory.resolve("count.xsl"), """
                <x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'><x:output method='text'/>
                <x:template match='/'><x:value-of select="count(//*[local-name()='entry'])"/></x:template></x:stylesheet>""");
        Path script =
                writeScript("create feed f from 'a.xml'; subscribe to f apply 'count.xsl' output file 'count.txt'");
        assertThat(runCommand("run", script)).as(err::toString).isZero();
        assertThat(directory.resolve("count.txt")).hasContent("50");
    }
}
