package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedParseException;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Location;
import org.roses.core.item.Annotation;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Body;
import org.roses.dissemination.render.OutputFormat;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Parses the items out of a file that {@code roses run} has written. */
final class OutputFileReader {
    private static final Origin NO_ORIGIN = new Origin("", "");
    private static final Pattern TEXT_ITEM = Pattern.compile(
            "(?md)^  (\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d| {16})  (.*)\\n((?: {20}(?:↳ .*|\\S*[:/]\\S*)\\n)*+)");
    private static final Pattern HTML_NOTE =
            Pattern.compile("(.*?)(?:(?:^| · )(\\d+ \\w{3} \\d{4}, \\d\\d:\\d\\d) UTC)?$");
    private static final DateTimeFormatter HTML_DATE =
            DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm", Locale.US).withZone(ZoneOffset.UTC);

    private OutputFileReader() {}

    /** Returns the items of {@code file} with the fields that {@code format} has, or none if it is in another format. */
    static List<StreamItem> readItems(Path file, OutputFormat format) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            String text = new String(bytes, UTF_8);
            return switch (format) {
                case ATOM, RSS, JSON ->
                    Lists.map(
                            DocumentReader.read(bytes, "", Optional.of(UTF_8), LongSet.of(), new Location.File(file))
                                    .entries(),
                            OutputFileReader::parseEntry);
                case JSONL -> {
                    JsonMapper mapper = new JsonMapper();
                    yield text.lines()
                            .map(line -> parseJsonLine(mapper.readTree(line)))
                            .toList();
                }
                case HTML -> Lists.map(Jsoup.parse(text).select("div.item"), OutputFileReader::parseHtmlItem);
                case TEXT ->
                    TEXT_ITEM
                            .matcher(text)
                            .results()
                            .map(OutputFileReader::parseTextItem)
                            .toList();
            };
        } catch (FeedParseException | JacksonException | DateTimeException exception) {
            return List.of();
        } catch (IOException failure) {
            throw new RosesException("cannot read " + file + ": " + RosesException.getReason(failure), failure);
        }
    }

    /** The related links of an entry are among its extensions, and its list of annotations is in its body. */
    private static StreamItem parseEntry(ParsedEntry entry) {
        Function<String, String> getSourceMember = name -> String.join(
                "",
                Field.ElementPath.parse("_roses/source/" + name).orElseThrow().selectValues(entry.extensions()));
        return toStreamItem(
                entry.toItem(entry.id(), new Origin(getSourceMember.apply("title"), getSourceMember.apply("url"))),
                List.of());
    }

    private static StreamItem parseJsonLine(JsonNode line) {
        String enclosure = getText(line, "enclosure");
        return toStreamItem(
                createItem(
                        getText(line, "id"),
                        getText(line, "title"),
                        getText(line, "link"),
                        Optional.of(getText(line, "published"))
                                .filter(date -> !date.isEmpty())
                                .map(Instant::parse),
                        "",
                        enclosure.isEmpty() ? List.of() : List.of(new Enclosure(enclosure, "", 0)),
                        NO_ORIGIN),
                line.path("annotations")
                        .valueStream()
                        .map(node -> new Annotation(
                                getText(node, "join"),
                                getText(node, "id"),
                                getText(node, "title"),
                                getText(node, "link")))
                        .toList());
    }

    private static StreamItem parseHtmlItem(Element element) {
        MatchResult note = HTML_NOTE
                .matcher(element.select("h2 + p.note").text())
                .results()
                .findFirst()
                .orElseThrow();
        return toStreamItem(
                createItem(
                        "",
                        element.select("h2").text(),
                        element.select("h2 a").attr("href"),
                        Optional.ofNullable(note.group(2)).map(date -> HTML_DATE.parse(date, Instant::from)),
                        element.select("p[dir]").text(),
                        Lists.map(
                                element.select("p.note a"),
                                link -> new Enclosure(
                                        link.attr("href"), link.text().replaceAll(".*\\(|\\)", ""), 0)),
                        new Origin(note.group(1), "")),
                Lists.map(
                        element.select("li"),
                        annotation -> new Annotation(
                                "",
                                "",
                                annotation.text(),
                                annotation.select("a").attr("href"))));
    }

    private static StreamItem parseTextItem(MatchResult match) {
        List<String> details = match.group(3).lines().map(String::strip).toList();
        return toStreamItem(
                createItem(
                        "",
                        match.group(2),
                        details.stream()
                                .filter(line -> !line.startsWith("↳ "))
                                .findFirst()
                                .orElse(""),
                        Optional.of(match.group(1))
                                .filter(date -> !date.isBlank())
                                .map(date -> Instant.parse(date.replace(' ', 'T') + ":00Z")),
                        "",
                        List.of(),
                        NO_ORIGIN),
                details.stream()
                        .filter(line -> line.startsWith("↳ "))
                        .map(line -> line.substring(2).split(": ", 2))
                        .map(parts -> new Annotation(parts[0], "", parts[parts.length - 1], ""))
                        .toList());
    }

    private static String getText(JsonNode node, String memberName) {
        return node.path(memberName).isString() ? node.path(memberName).asString() : "";
    }

    private static Item createItem(
            String id,
            String title,
            String link,
            Optional<Instant> published,
            String excerpt,
            List<Enclosure> enclosures,
            Origin origin) {
        return new Item(
                id,
                title,
                link,
                Body.ofText(excerpt),
                Body.NONE,
                List.of(),
                List.of(),
                published,
                enclosures,
                List.of(),
                origin);
    }

    private static StreamItem toStreamItem(Item item, List<Annotation> annotations) {
        long date = item.published().map(Instant::toEpochMilli).orElse(0L);
        return new StreamItem(new StreamPosition(date, date, 0, 0), date, date, item, annotations);
    }
}
