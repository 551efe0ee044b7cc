package org.roses.dissemination.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import org.roses.core.item.Annotation;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.text.VisibleText;

/**
 * Writes a feed as plain text for a terminal: a heading, then each item's date and title, followed by its link and
 * annotations.
 */
public final class TextWriter {
    private static final int MAX_EXCERPT_LENGTH = 80;
    private static final String DATE_PADDING = " ".repeat("2026-11-02 10:15".length());

    private static final String DETAIL_INDENT = "  " + DATE_PADDING + "  ";

    private TextWriter() {}

    static void writePage(FeedPage page, OutputStream out) throws IOException {
        out.write(renderPage(page, false));
    }

    /** Renders the text part of a mail, which also has each item's excerpt and enclosures. */
    public static byte[] renderDigest(FeedPage page) {
        return renderPage(page, true);
    }

    private static byte[] renderPage(FeedPage page, boolean includeDetails) {
        int itemCount = page.items().size();
        String heading = page.title().equals(page.name()) ? page.name() : page.name() + ": " + page.title();
        StringBuilder text =
                new StringBuilder(heading + " (" + itemCount + (itemCount == 1 ? " item)\n" : " items)\n"));
        for (StreamItem streamItem : page.items()) {
            Item item = streamItem.item();
            String date = item.published()
                    .map(TimestampFormats::formatIso)
                    .map(isoTimestamp ->
                            isoTimestamp.substring(0, DATE_PADDING.length()).replace('T', ' '))
                    .orElse(DATE_PADDING);
            text.append("  ")
                    .append(date)
                    .append("  ")
                    .append(getHeadline(item))
                    .append('\n');
            if (!item.link().isEmpty()) {
                text.append(DETAIL_INDENT).append(item.link()).append('\n');
            }
            if (includeDetails) {
                String excerpt = HtmlWriter.getExcerpt(item);
                if (!excerpt.isEmpty() && !excerpt.equals(getHeadline(item))) {
                    text.append(DETAIL_INDENT).append(excerpt).append('\n');
                }
                for (Enclosure enclosure : item.enclosures()) {
                    text.append(DETAIL_INDENT)
                            .append("Attachment: ")
                            .append(enclosure.url())
                            .append('\n');
                }
            }
            for (Annotation annotation : streamItem.annotations()) {
                text.append(DETAIL_INDENT)
                        .append("↳ ")
                        .append(annotation.joinName())
                        .append(": ")
                        .append(annotation.getLabel())
                        .append('\n');
            }
        }
        return text.append('\n').toString().getBytes(UTF_8);
    }

    /** Returns the title of {@code item}, or else the start of its text. */
    public static String getHeadline(Item item) {
        return !item.title().isEmpty()
                ? item.title()
                : item.getBody().text().isEmpty()
                        ? "(no title)"
                        : VisibleText.truncate(item.getBody().text(), MAX_EXCERPT_LENGTH);
    }
}
