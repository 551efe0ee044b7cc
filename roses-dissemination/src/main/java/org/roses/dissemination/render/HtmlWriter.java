package org.roses.dissemination.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;
import org.roses.core.Resources;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.text.VisibleText;

/**
 * Writes a feed as HTML for a browser or a mail client. The output has publishers' text but none of their markup, so it
 * loads no external resources.
 */
final class HtmlWriter {
    private static final int MAX_EXCERPT_LENGTH = 400;
    private static final String STYLE = Resources.readString(HtmlWriter.class, "page.css");
    private static final DateTimeFormatter DATE_FORMAT =
            DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm 'UTC'", Locale.US).withZone(ZoneOffset.UTC);
    private static final Map<OutputFormat, String> FORMAT_LABELS =
            Map.of(OutputFormat.ATOM, "Atom", OutputFormat.RSS, "RSS", OutputFormat.JSON, "JSON Feed");

    private HtmlWriter() {}

    static void writePage(FeedPage page, OutputStream out) throws IOException {
        Document document = Document.createShell("");
        document.prependChild(new DocumentType("html", "", ""));
        document.head().appendElement("meta").attr("charset", "utf-8");
        document.head()
                .appendElement("meta")
                .attr("name", "viewport")
                .attr("content", "width=device-width, initial-scale=1");
        document.title(page.title());
        document.head().appendElement("style").appendChild(new DataNode(STYLE));
        Element body = document.body();
        body.appendElement("h1").text(page.title());
        if (!page.links().feedUrls().isEmpty()) {
            Element feedLinks = appendNote(body).text("To follow it, give a feed reader one of these: ");
            page.links().feedUrls().forEach((format, url) -> {
                document.head()
                        .appendElement("link")
                        .attr("rel", "alternate")
                        .attr("type", format.getMediaType())
                        .attr("title", page.title())
                        .attr("href", url);
                appendLink(feedLinks.appendText(" "), requireNonNull(FORMAT_LABELS.get(format)), url);
            });
        }
        page.items()
                .forEach(streamItem -> appendItem(
                        streamItem.item(),
                        streamItem.annotations(),
                        body.appendElement("div").addClass("item")));
        if (page.items().isEmpty()) {
            body.appendElement("p").addClass("item").text("There are no items yet.");
        }
        if (!page.links().next().isEmpty()) {
            appendLink(
                    body.appendElement("p").addClass("item"),
                    "Older items",
                    page.links().next());
        }
        out.write((document.outerHtml() + "\n").getBytes(UTF_8));
    }

    private static void appendItem(Item item, List<Annotation> annotations, Element container) {
        appendLink(container.appendElement("h2").attr("dir", "auto"), TextWriter.getHeadline(item), item.link());
        appendNote(container)
                .text(Stream.of(
                                item.getAttribution().title(),
                                item.published().map(DATE_FORMAT::format).orElse(""))
                        .filter(part -> !part.isEmpty())
                        .collect(joining(" · ")));
        String text = getExcerpt(item);
        if (!text.isEmpty() && !text.equals(TextWriter.getHeadline(item))) {
            container.appendElement("p").attr("dir", "auto").text(text);
        }
        item.enclosures()
                .forEach(enclosure -> appendLink(
                        appendNote(container), "Attachment (" + enclosure.getTypeOrDefault() + ")", enclosure.url()));
        if (!annotations.isEmpty()) {
            Element annotationList =
                    container.appendElement("ul").addClass("note").attr("aria-label", "Related");
            annotations.forEach(annotation ->
                    appendLink(annotationList.appendElement("li"), annotation.getLabel(), annotation.link()));
        }
    }

    /** Returns the start of the visible text of {@code item}. */
    static String getExcerpt(Item item) {
        return VisibleText.truncate(
                (item.summary().isEmpty() ? item.content() : item.summary()).text(), MAX_EXCERPT_LENGTH);
    }

    private static Element appendNote(Element parent) {
        return parent.appendElement("p").addClass("note");
    }

    private static void appendLink(Element parent, String text, String url) {
        (url.matches("(?is)https?://.*") ? parent.appendElement("a").attr("href", url) : parent).appendText(text);
    }
}
