package org.roses.dissemination.render;

import java.io.IOException;
import java.io.OutputStream;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import tools.jackson.core.JsonGenerator;

/** Writes JSON Lines, with one object per item. Missing values are null. */
final class JsonLinesWriter {
    private JsonLinesWriter() {}

    static void writePage(FeedPage page, OutputStream out) throws IOException {
        JsonOutput.writeJson(out, json -> {
            for (StreamItem streamItem : page.items()) {
                Item item = streamItem.item();
                json.writeStartObject();
                writeStringOrNull(json, "feed", page.name());
                writeStringOrNull(json, "id", item.id());
                writeStringOrNull(json, "title", item.title());
                writeStringOrNull(json, "link", item.link());
                writeStringOrNull(
                        json,
                        "published",
                        item.published().map(TimestampFormats::formatIso).orElse(""));
                writeStringOrNull(
                        json,
                        "enclosure",
                        item.enclosures().isEmpty()
                                ? ""
                                : item.enclosures().get(0).url());
                json.writeArrayPropertyStart("annotations");
                for (Annotation annotation : streamItem.annotations()) {
                    json.writeStartObject();
                    writeStringOrNull(json, "join", annotation.joinName());
                    writeStringOrNull(json, "id", annotation.id());
                    writeStringOrNull(json, "title", annotation.title());
                    writeStringOrNull(json, "link", annotation.link());
                    json.writeEndObject();
                }
                json.writeEndArray();
                json.writeEndObject();
                json.writeRaw('\n');
            }
        });
    }

    private static void writeStringOrNull(JsonGenerator json, String name, String value) {
        json.writeStringProperty(name, value.isEmpty() ? null : value);
    }
}
