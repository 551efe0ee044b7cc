package org.roses.dissemination.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.roses.core.item.Annotation;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;
import tools.jackson.core.JsonGenerator;

/** Writes JSON Feed 1.1. */
public final class JsonFeedWriter {
    private static final String ROSES_EXTENSION = "_roses";

    private final JsonGenerator json;

    private JsonFeedWriter(JsonGenerator json) {
        this.json = json;
    }

    static void writePage(FeedPage page, OutputStream out) throws IOException {
        JsonOutput.writeJson(out, json -> {
            new JsonFeedWriter(json).writeFeed(page);
            json.writeRaw('\n');
        });
    }

    /** Renders a single item as one line of JSON. */
    public static byte[] renderItem(StreamItem streamItem) {
        return Writable.toBytes(
                out -> JsonOutput.writeJson(out, json -> new JsonFeedWriter(json).writeItem(streamItem)));
    }

    private void writeFeed(FeedPage page) {
        json.writeStartObject();
        writeStringIfNotEmpty("version", "https://jsonfeed.org/version/1.1");
        writeStringIfNotEmpty("title", page.title());
        writeStringIfNotEmpty("home_page_url", page.getSiteUrl());
        writeStringIfNotEmpty("feed_url", page.links().self());
        writeStringIfNotEmpty("next_url", page.links().next());
        writeStringIfNotEmpty("description", page.metadata().description());
        writeStringIfNotEmpty("language", page.metadata().language());
        writeStringIfNotEmpty("icon", page.metadata().imageUrl());
        writeArrayIfNotEmpty(
                "hubs",
                Stream.of(page.links().hub())
                        .filter(hubUrl -> !hubUrl.isEmpty())
                        .toList(),
                hubUrl -> {
                    json.writeStartObject();
                    writeStringIfNotEmpty("type", "WebSub");
                    writeStringIfNotEmpty("url", hubUrl);
                    json.writeEndObject();
                });
        json.writeArrayPropertyStart("items");
        for (StreamItem streamItem : page.items()) {
            writeItem(streamItem);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void writeItem(StreamItem streamItem) {
        Item item = streamItem.item();
        json.writeStartObject();
        writeStringIfNotEmpty("id", item.id());
        writeStringIfNotEmpty("url", item.link());
        writeStringIfNotEmpty("title", item.title());
        json.writeStringProperty("content_html", item.getBody().html() + AnnotationRenderer.renderHtml(streamItem));
        writeStringIfNotEmpty(
                "summary", item.content().isEmpty() ? "" : item.summary().text());
        writeStringIfNotEmpty(
                "date_published",
                item.published().map(TimestampFormats::formatIso).orElse(""));
        writeStringIfNotEmpty(
                "date_modified", TimestampFormats.formatIso(Instant.ofEpochMilli(streamItem.modifiedAt())));
        writeArrayIfNotEmpty("authors", item.authors(), author -> {
            json.writeStartObject();
            writeStringIfNotEmpty("name", author);
            json.writeEndObject();
        });
        writeArrayIfNotEmpty("tags", item.categories(), json::writeString);
        writeArrayIfNotEmpty("attachments", item.enclosures(), this::writeAttachment);
        writeRosesExtension(item, streamItem.annotations());
        for (Extension extension : item.extensions()) {
            boolean isReserved = extension.name().getLocalPart().equals(ROSES_EXTENSION);
            if (extension.name().getNamespaceURI().equals(Extension.JSON_NAMESPACE) && !isReserved) {
                json.writeName(extension.name().getLocalPart());
                // Encoding replaces unpaired surrogates, which Jackson rejects in raw values.
                json.writeRawValue(
                        new String(extension.getAttribute("json").orElseThrow().getBytes(UTF_8), UTF_8));
            }
        }
        json.writeEndObject();
    }

    private void writeRosesExtension(Item item, List<Annotation> annotations) {
        Origin origin = item.getAttribution();
        json.writeObjectPropertyStart(ROSES_EXTENSION);
        writeStringIfNotEmpty("text", HtmlWriter.getExcerpt(item));
        json.writeObjectPropertyStart("source");
        writeStringIfNotEmpty("title", origin.title());
        writeStringIfNotEmpty("url", origin.link());
        json.writeEndObject();
        writeArrayIfNotEmpty("annotations", annotations, annotation -> {
            json.writeStartObject();
            writeStringIfNotEmpty("join", annotation.joinName());
            writeStringIfNotEmpty("id", annotation.id());
            writeStringIfNotEmpty("title", annotation.title());
            writeStringIfNotEmpty("url", annotation.link());
            json.writeEndObject();
        });
        json.writeEndObject();
    }

    private void writeAttachment(Enclosure enclosure) {
        json.writeStartObject();
        writeStringIfNotEmpty("url", enclosure.url());
        writeStringIfNotEmpty("mime_type", enclosure.getTypeOrDefault());
        if (enclosure.length() > 0) {
            json.writeNumberProperty("size_in_bytes", enclosure.length());
        }
        json.writeEndObject();
    }

    private void writeStringIfNotEmpty(String name, String value) {
        if (!value.isEmpty()) {
            json.writeStringProperty(name, value);
        }
    }

    private <T> void writeArrayIfNotEmpty(String name, List<T> values, Consumer<T> valueWriter) {
        if (!values.isEmpty()) {
            json.writeArrayPropertyStart(name);
            values.forEach(valueWriter);
            json.writeEndArray();
        }
    }
}
