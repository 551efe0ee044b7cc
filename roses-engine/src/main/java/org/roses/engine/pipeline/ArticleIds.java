package org.roses.engine.pipeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;
import org.roses.core.text.Fingerprint;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;

/**
 * Separates the articles that different sources publish under one URI. Two items are different articles if their titles
 * and their links both differ.
 */
public final class ArticleIds {
    private ArticleIds() {}

    /**
     * Returns the id under which {@code streamItem} is served: its own if {@code earlierItems} is empty, else that of
     * the first copy of the same article, else a URN that is specific to {@code source}.
     *
     * @param earlierItems the items that their sources gave the same id, with the ids under which they are served
     */
    public static String selectId(StreamItem streamItem, Source source, Iterator<StreamItem> earlierItems) {
        Item item = streamItem.item();
        if (!earlierItems.hasNext()) {
            return item.id();
        }
        while (earlierItems.hasNext()) {
            StreamItem earlier = earlierItems.next();
            if (earlier.position().sourceId() == streamItem.position().sourceId()
                    || isSameArticle(earlier.item(), item)) {
                return earlier.item().id();
            }
        }
        return new Fingerprint().add(source.location().key()).add(item.id()).toUrn();
    }

    /** Returns {@code streamItems}, each with the id that {@link #selectId} gives it after the items before it. */
    public static List<StreamItem> assignIds(List<StreamItem> streamItems, IntFunction<Source> sourceById) {
        Map<String, List<StreamItem>> itemsByOriginalId = new HashMap<>();
        List<StreamItem> assignedItems = new ArrayList<>(streamItems.size());
        for (StreamItem streamItem : streamItems) {
            List<StreamItem> earlierItems =
                    itemsByOriginalId.computeIfAbsent(streamItem.item().id(), _ -> new ArrayList<>(1));
            Source source = sourceById.apply(streamItem.position().sourceId());
            earlierItems.add(
                    earlierItems.isEmpty()
                            ? streamItem
                            : streamItem.withId(selectId(streamItem, source, earlierItems.iterator())));
            assignedItems.add(earlierItems.getLast());
        }
        return assignedItems;
    }

    private static boolean isSameArticle(Item item, Item other) {
        return item.title().equals(other.title())
                || UrlEquality.areEqual(item.link(), other.link())
                || foldTitle(item).equals(foldTitle(other));
    }

    private static String foldTitle(Item item) {
        return TokenizedText.of(item.title()).getNormalizedText();
    }
}
