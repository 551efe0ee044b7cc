package org.roses.dissemination.render;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The output formats for results. All use UTF-8. */
public enum OutputFormat {
    TEXT("txt", "text/plain"),
    HTML("html", "text/html"),
    JSONL("jsonl", "application/jsonl"),
    ATOM("atom", "application/atom+xml"),
    RSS("rss", "application/rss+xml"),
    JSON("json", "application/feed+json");

    private final String extension;
    private final String mediaType;

    OutputFormat(String extension, String mediaType) {
        this.extension = extension;
        this.mediaType = mediaType;
    }

    /** Returns the name that is used on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String getExtension() {
        return extension;
    }

    public static Optional<OutputFormat> ofExtension(String extension) {
        return Arrays.stream(values())
                .filter(format -> format.extension.equalsIgnoreCase(extension))
                .findAny();
    }

    String getMediaType() {
        return mediaType;
    }

    public byte[] renderPage(FeedPage page) {
        return Writable.toBytes(out -> writePage(page, out));
    }

    public String getContentType() {
        return mediaType + "; charset=utf-8";
    }

    /** Returns whether this is a feed format, in which one document contains one feed. */
    public boolean isFeedFormat() {
        return this == ATOM || this == RSS || this == JSON;
    }

    /** Writes {@code page} to {@code out}, and leaves the stream open. */
    public void writePage(FeedPage page, OutputStream out) throws IOException {
        switch (this) {
            case TEXT -> TextWriter.writePage(page, out);
            case HTML -> HtmlWriter.writePage(page, out);
            case JSONL -> JsonLinesWriter.writePage(page, out);
            case ATOM -> XmlOutput.writeDocument(out, xml -> new AtomWriter(xml).writeFeed(page));
            case RSS -> XmlOutput.writeDocument(out, xml -> new RssWriter(xml).writeFeed(page));
            case JSON -> JsonFeedWriter.writePage(page, out);
        }
    }
}
