package org.roses.core.item;

import java.util.List;

/** Estimates the heap size of an item from the lengths of its strings, at two bytes per character. */
final class ItemSize {
    private static final int ITEM_OVERHEAD_BYTES = 400;
    private static final int VALUE_OVERHEAD_BYTES = 48;

    private ItemSize() {}

    static long estimateBytes(Item item) {
        long bytes = ITEM_OVERHEAD_BYTES
                + estimateBytes(item.id())
                + estimateBytes(item.title())
                + estimateBytes(item.link())
                + item.summary().estimateBytes()
                + item.content().estimateBytes()
                + estimateBytes(item.authors())
                + estimateBytes(item.categories());
        for (Enclosure enclosure : item.enclosures()) {
            bytes += estimateBytes(enclosure.url()) + estimateBytes(enclosure.type());
        }
        for (Extension extension : item.extensions()) {
            bytes += estimateBytes(extension);
        }
        return bytes;
    }

    static long estimateBytes(Annotation annotation) {
        return estimateBytes(annotation.id()) + estimateBytes(annotation.title()) + estimateBytes(annotation.link());
    }

    private static long estimateBytes(Markup markup) {
        if (!(markup instanceof Extension extension)) {
            return estimateBytes(markup.text());
        }
        long bytes = 2 * VALUE_OVERHEAD_BYTES;
        for (Extension.Attribute attribute : extension.attributes()) {
            bytes += estimateBytes(attribute.value());
        }
        for (Markup child : extension.content()) {
            bytes += estimateBytes(child);
        }
        return bytes;
    }

    private static long estimateBytes(List<String> values) {
        long bytes = 0;
        for (String value : values) {
            bytes += estimateBytes(value);
        }
        return bytes;
    }

    private static long estimateBytes(String value) {
        return VALUE_OVERHEAD_BYTES + 2L * value.length();
    }
}
