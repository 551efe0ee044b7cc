package org.roses.bench.workload;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Body;

/**
 * One item of a corpus.
 *
 * @param description the visible text
 * @param html the description as its publisher wrote it, or empty if it is plain text
 */
public record Article(String title, String description, String category, String html) {
    public Article(String title, String description, String category) {
        this(title, description, category, "");
    }

    public List<String> getTexts() {
        return List.of(title, description, category);
    }

    /** Returns this article in the form that the acquisition module produces. */
    public StreamItem toStreamItem(int itemId, int sourceId, long timestamp, String link) {
        Item item = new Item(
                "urn:article:" + itemId,
                title,
                link,
                html.isEmpty() ? Body.ofText(description) : new Body(html, description, List.of()),
                Body.NONE,
                List.of(),
                category.isEmpty() ? List.of() : List.of(category),
                Optional.of(Instant.ofEpochMilli(timestamp)),
                List.of(),
                List.of(),
                new Origin("", ""));
        return new StreamItem(new StreamPosition(timestamp, timestamp, sourceId, itemId), timestamp, timestamp, item);
    }
}
