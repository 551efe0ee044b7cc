package org.roses.core.item;

import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.roses.core.text.Body;

/**
 * An item with its stream position. Times are epoch milliseconds.
 *
 * @param acquiredAt when the item was first fetched, which is after its timestamp for an item from an initial poll
 * @param modifiedAt the item's timestamp, or when its latest edit was fetched
 * @param annotations the join matches in the feed that the item is read from
 */
public record StreamItem(
        StreamPosition position, long acquiredAt, long modifiedAt, Item item, List<Annotation> annotations) {
    public StreamItem(StreamPosition position, long acquiredAt, long modifiedAt, Item item) {
        this(position, acquiredAt, modifiedAt, item, List.of());
    }

    public StreamItem withAnnotations(List<Annotation> newAnnotations) {
        return newAnnotations.isEmpty() ? this : new StreamItem(position, acquiredAt, modifiedAt, item, newAnnotations);
    }

    public StreamItem withId(String newId) {
        return withItem(item.withId(newId));
    }

    public StreamItem withItem(Item newItem) {
        return new StreamItem(position, acquiredAt, modifiedAt, newItem, annotations);
    }

    /** Returns a copy with only the times and the fields that an annotation displays. */
    public StreamItem withoutContent() {
        return new StreamItem(
                position,
                acquiredAt,
                modifiedAt,
                new Item(
                        item.id(),
                        item.title(),
                        item.link(),
                        Body.NONE,
                        Body.NONE,
                        List.of(),
                        List.of(),
                        item.published(),
                        List.of(),
                        List.of(),
                        item.origin()));
    }

    /** Returns the approximate heap size of the item and its annotations. See {@link Item#estimateBytes}. */
    public long estimateBytes() {
        long bytes = item.estimateBytes();
        for (Annotation annotation : annotations) {
            bytes += ItemSize.estimateBytes(annotation);
        }
        return bytes;
    }

    /** Returns whether the item was published before its source's initial poll. */
    public boolean isFromInitialPoll() {
        return position.timestamp() < acquiredAt;
    }

    /** Returns when the item last became notifiable, or 0 for an unedited item from an initial poll. */
    public long getNotificationTime() {
        return isFromInitialPoll() && modifiedAt <= acquiredAt ? 0 : modifiedAt;
    }

    /** Returns the value of the {@code date} field. */
    public long getDate() {
        return item.published().map(Instant::toEpochMilli).orElse(position.timestamp());
    }

    /**
     * Returns the edited item. {@code modifiedAt} is unchanged if no visible field changed, for example if only a view
     * count in an extension element did.
     */
    public StreamItem applyEdit(Item editedItem, long now) {
        Function<Item, List<Object>> visibleFields = version ->
                List.of(version.title(), version.link(), version.summary(), version.content(), version.enclosures());
        return new StreamItem(
                position,
                acquiredAt,
                visibleFields.apply(editedItem).equals(visibleFields.apply(item)) ? modifiedAt : now,
                editedItem.withId(item.id()));
    }
}
