package org.roses.engine.commit;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Secret;
import org.roses.core.source.SecretFinder;
import org.roses.core.source.SourceTable;
import org.roses.core.text.UrlEquality;
import org.roses.store.Store;
import org.roses.store.Transaction;

/**
 * Gives the initial items of a source without a name the ids of their copies in sources that are no longer polled. An
 * inline location or an OPML member whose URL changes is a new source, and would otherwise repeat its items. Nothing
 * tells that one URL replaces another, so the evidence is in each item: the title, the date, and the text or the link.
 */
record SuccessorIdAssigner(Store store, SourceTable sources) {
    // These limits bound the time that a commit spends on the search.
    private static final int MAX_SEGMENT_COUNT = 64;
    private static final int MAX_CANDIDATE_COUNT = 20_000;

    private record TitleAndDate(String title, long date) {
        TitleAndDate(StreamItem item) {
            this(item.item().title(), item.position().date());
        }
    }

    private record SourceAndId(int sourceId, String id) {}

    /**
     * Renames the copies in {@code items} and in the store, and returns their numeric ids.
     *
     * @param isInserted tests the numeric id of an item
     */
    LongSet assignIds(List<StreamItem> items, LongPredicate isInserted, Transaction transaction) {
        BitSet removedSourceIds = sources.getRemovedSourceIds();
        if (removedSourceIds.isEmpty()) {
            return LongSet.of();
        }
        Map<TitleAndDate, List<Integer>> indexesByKey = new HashMap<>();
        Set<SourceAndId> usedIds = new HashSet<>();
        for (int index = 0; index < items.size(); index++) {
            StreamItem item = items.get(index);
            if (item.isFromInitialPoll()
                    && sources.get(item.position().sourceId()).names().isEmpty()) {
                usedIds.add(
                        new SourceAndId(item.position().sourceId(), item.item().id()));
                if (isInserted.test(item.position().itemId())
                        && item.item().published().isPresent()
                        && !item.item().title().isEmpty()) {
                    indexesByKey
                            .computeIfAbsent(new TitleAndDate(item), _ -> new ArrayList<>())
                            .add(index);
                }
            }
        }
        LongSet renamedIds = new LongOpenHashSet();
        for (StreamPosition position : findCandidates(removedSourceIds, indexesByKey.keySet())) {
            StreamItem earlier = transaction.items().find(position.itemId()).orElse(null);
            if (earlier == null) {
                continue;
            }
            for (int index : indexesByKey.getOrDefault(new TitleAndDate(earlier), List.of())) {
                StreamItem item = items.get(index);
                if (!renamedIds.contains(item.position().itemId())
                        && isCopy(item.item(), earlier.item())
                        && !disclosesCredential(earlier, item.item())
                        && usedIds.add(new SourceAndId(
                                item.position().sourceId(), earlier.item().id()))) {
                    items.set(
                            index,
                            transaction.items().renameItem(item, earlier.item().id()));
                    renamedIds.add(item.position().itemId());
                }
            }
        }
        return renamedIds;
    }

    /** Returns the positions of the items of {@code sourceIds} that have the date of a key, the last stored first. */
    private List<StreamPosition> findCandidates(BitSet sourceIds, Set<TitleAndDate> keys) {
        if (keys.isEmpty()) {
            return List.of();
        }
        LongSet dates = LongOpenHashSet.toSet(keys.stream().mapToLong(TitleAndDate::date));
        return store.getSegments().reversed().stream()
                .limit(MAX_SEGMENT_COUNT)
                .flatMap(segment -> {
                    var positions = segment.contents().getPositions();
                    return positions
                            .findEntriesBySource(sourceIds)
                            .reverseStream()
                            .filter(segment.liveEntries()::contains)
                            .mapToObj(positions::get);
                })
                .filter(position -> dates.contains(position.date()))
                .limit(MAX_CANDIDATE_COUNT)
                .toList();
    }

    /** Without a text, links that differ only in their origin are equal too, because the site may have moved. */
    private static boolean isCopy(Item item, Item earlier) {
        String text = getText(item);
        return (!item.link().isEmpty() && UrlEquality.areEqual(item.link(), earlier.link()))
                || (text.equals(getText(earlier))
                        && (!text.isEmpty() || removeOrigin(item.link()).equals(removeOrigin(earlier.link()))));
    }

    private static String getText(Item item) {
        return item.summary().text() + item.content().text();
    }

    private static String removeOrigin(String url) {
        return url.replaceFirst("^[^/]*//[^/]*", "");
    }

    /** A public feed withholds from {@code item} only the credentials of its own source. */
    private boolean disclosesCredential(StreamItem earlier, Item item) {
        String id = earlier.item().id();
        return !id.startsWith("urn:uuid:")
                && Stream.concat(
                                SecretFinder.findInItemId(id),
                                store
                                        .getSecrets()
                                        .getOrDefault(earlier.position().sourceId(), List.of())
                                        .stream())
                        .map(Secret::value)
                        .anyMatch(value -> id.contains(value) && !item.id().contains(value));
    }
}
