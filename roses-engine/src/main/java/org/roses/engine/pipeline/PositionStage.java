package org.roses.engine.pipeline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.roses.core.item.Item;
import org.roses.core.item.PositionAssigner;
import org.roses.core.item.StreamItem;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.PollResult;
import org.roses.core.text.Fingerprint;

/** Splits the polls of one batch into new items and edits of stored items, and gives the new items their positions. */
public final class PositionStage {
    private final PositionAssigner positionAssigner;
    private final StoredItemLookup storedItems;
    private final List<StreamItem> editedItems = new ArrayList<>();
    private final List<StreamItem> inheritedItems = new ArrayList<>();

    /** Looks up previously stored items. */
    public interface StoredItemLookup {
        /** Returns the first item of {@code sourceId} whose id has the fingerprint {@code idHash}. */
        Optional<StreamItem> find(int sourceId, long idHash);
    }

    public PositionStage(PositionAssigner positionAssigner, StoredItemLookup storedItems) {
        this.positionAssigner = positionAssigner;
        this.storedItems = storedItems;
    }

    /**
     * Adds the changes of one poll.
     *
     * @param mayBeStored whether items reported as new may already be stored, as with a search source
     * @param defaultTimestamp the timestamp for initial items that have no date
     */
    public void add(int sourceId, PollResult.ItemChanges changes, boolean mayBeStored, long defaultTimestamp) {
        List<Item> initialItems = new ArrayList<>();
        List<Item> liveItems = new ArrayList<>();
        BiConsumer<StreamItem, Item> applyEdit = (existing, item) -> {
            StreamItem updated = existing.applyEdit(
                    item.mergeMissingFields(PendingLookup.removeAll(existing.item())),
                    positionAssigner.getAcquisitionTime());
            if (!mayBeStored || !updated.equals(existing)) {
                editedItems.add(updated);
            }
        };
        Function<Item, Optional<StreamItem>> findByItemId =
                item -> storedItems.find(sourceId, Fingerprint.of(item.id()));
        for (Item item : changes.newItems()) {
            Optional.of(item)
                    .filter(ignored -> mayBeStored)
                    .flatMap(findByItemId)
                    .ifPresentOrElse(
                            existing -> applyEdit.accept(existing, item),
                            () -> (changes.initialItemIds().contains(item.id()) ? initialItems : liveItems).add(item));
        }
        // An edit of an item that retention has deleted is treated as a new item.
        for (PollResult.Edit edit : changes.edits()) {
            storedItems
                    .find(sourceId, edit.idHash())
                    .or(() -> findByItemId.apply(edit.item()))
                    .ifPresentOrElse(
                            existing -> applyEdit.accept(existing, edit.item()), () -> liveItems.add(edit.item()));
        }
        addInitialItems(sourceId, initialItems, changes.getDefaultTimestamp(defaultTimestamp));
        positionAssigner.addItems(sourceId, liveItems);
    }

    /** Adds items that existed before their source was first polled. */
    public void addInitialItems(int sourceId, List<Item> items, long defaultTimestamp) {
        positionAssigner.addInitialItems(sourceId, items, defaultTimestamp);
    }

    /** Adds copies of the stored items of a source's parent. A subscription that received the originals skips them. */
    public void addInheritedItems(int sourceId, List<StreamItem> parentItems) {
        parentItems.stream()
                .sorted(Comparator.comparing(StreamItem::position))
                .forEachOrdered(item -> inheritedItems.add(positionAssigner.copyItem(sourceId, item)));
    }

    public ItemBatch build() {
        List<ItemBatch.Entry> entries = new ArrayList<>();
        inheritedItems.forEach(item -> entries.add(new ItemBatch.Entry(item, ChangeKind.BACKFILLED)));
        positionAssigner.getItemsOldestFirst().forEach(item -> entries.add(new ItemBatch.Entry(item, ChangeKind.NEW)));
        editedItems.forEach(item -> entries.add(new ItemBatch.Entry(item, ChangeKind.EDITED)));
        return new ItemBatch(entries);
    }
}
