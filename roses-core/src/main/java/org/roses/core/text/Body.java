package org.roses.core.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An item's summary or content. It holds the publisher's text or HTML, and derives the rest when that is first needed:
 * every new item needs its visible text, but only a served item needs sanitized markup. Immutable.
 */
public final class Body {
    public static final Body NONE = ofSource(Format.TEXT, new byte[0]);

    private static final Pattern MEDIA_TAG = Pattern.compile("<(img|iframe|audio|video|object|embed|a)\\s");

    private final Format format;
    // In UTF-8, as it is stored. That is half the size of a String with any character beyond Latin-1.
    private final byte[] source;
    // Races are benign, because all threads compute equal immutable values.
    private @Nullable String html;
    private @Nullable VisibleContent visibleContent;

    private record VisibleContent(String text, List<String> links) {}

    /** What the source of a body is. */
    public enum Format {
        TEXT,
        /** Markup with resolved URLs that is not sanitized. */
        HTML,
        /** Sanitized markup, from which the text and the links are not derived. */
        SANITIZED_HTML
    }

    /** Creates a body from its parts. {@code html} must be safe to republish. */
    public Body(String html, String text, List<String> links) {
        this(Format.SANITIZED_HTML, html.getBytes(UTF_8), new VisibleContent(text, links));
    }

    private Body(Format format, byte[] source, @Nullable VisibleContent visibleContent) {
        this.format = format;
        this.source = source;
        this.visibleContent = visibleContent;
    }

    public static Body ofText(String text) {
        return ofSource(Format.TEXT, text.strip().getBytes(UTF_8));
    }

    /** {@code urlResolver} maps each URL in {@code html} to the URL to publish, or to empty to remove it. */
    public static Body ofHtml(String html, Function<String, Optional<String>> urlResolver) {
        return ofHtml(html, html.getBytes(UTF_8), urlResolver);
    }

    /** Like {@link #ofHtml(String, Function)}, for a caller that has {@code html} in UTF-8 too. Keeps the array. */
    public static Body ofHtml(String html, byte[] utf8, Function<String, Optional<String>> urlResolver) {
        HtmlScanner.Result result =
                HtmlScanner.scanHtml(html, url -> Urls.sanitizeReference(url).flatMap(urlResolver));
        Body body = new Body(
                Format.HTML,
                result.html().equals(html) ? utf8 : result.html().getBytes(UTF_8),
                new VisibleContent(result.text(), result.links()));
        return result.text().isEmpty()
                        && !MEDIA_TAG.matcher(html).find()
                        && body.html().isEmpty()
                ? NONE
                : body;
    }

    /** Restores a body from its {@link #getFormat format} and {@link #getSource source}. */
    public static Body ofSource(Format format, byte[] source) {
        return new Body(format, source, null);
    }

    public Format getFormat() {
        return format;
    }

    /** Returns the text or markup that this body is derived from, in UTF-8. It must be neither modified nor republished. */
    public byte[] getSource() {
        return source;
    }

    /** Returns the markup to republish, with absolute URLs and without scripts. */
    public String html() {
        String result = html;
        if (result == null) {
            result = switch (format) {
                case TEXT -> escapeText(VisibleText.decodeWindows1252(decodeSource()));
                case HTML -> HtmlSanitizer.sanitizeHtml(VisibleText.decodeWindows1252(decodeSource()));
                case SANITIZED_HTML -> decodeSource();
            };
            html = result;
        }
        return result;
    }

    /** Returns the visible text. */
    public String text() {
        return getVisibleContent().text();
    }

    /** Returns the URLs of the hyperlinks, without duplicates. */
    public List<String> links() {
        return getVisibleContent().links().stream().distinct().toList();
    }

    /** Returns whether the first call of {@link #html} has to parse markup. */
    public boolean isCostlyToRender() {
        return format == Format.HTML && VisibleText.hasMarkup(new String(source, ISO_8859_1));
    }

    public boolean isEmpty() {
        return source.length == 0;
    }

    /** Returns the approximate heap size in bytes: that of the source, and twice as much for what is derived from it. */
    public long estimateBytes() {
        return 3L * source.length;
    }

    private VisibleContent getVisibleContent() {
        VisibleContent content = visibleContent;
        if (content == null) {
            if (format == Format.TEXT) {
                content = new VisibleContent(VisibleText.collapseWhitespace(decodeSource()), List.of());
            } else {
                HtmlScanner.Result result = HtmlScanner.scanHtml(decodeSource(), Optional::of);
                content = new VisibleContent(result.text(), result.links());
            }
            visibleContent = content;
        }
        return content;
    }

    private String decodeSource() {
        return new String(source, UTF_8);
    }

    private static String escapeText(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\n", "<br>\n");
    }

    /** Two bodies are equal if their markup, text and links are, whatever their formats. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Body body
                && ((format == body.format && format != Format.SANITIZED_HTML && Arrays.equals(source, body.source))
                        || (text().equals(body.text()) && links().equals(body.links()) && html().equals(body.html())));
    }

    @Override
    public int hashCode() {
        return text().hashCode();
    }

    @Override
    public String toString() {
        return html();
    }
}
