package org.roses.core.source;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.text.Fingerprint;

/**
 * The result of one poll of a source.
 *
 * @param state the source's state after the poll
 * @param changes the new and edited items, if a document was parsed
 */
public record PollResult(Source source, SourceState state, Optional<ItemChanges> changes) {
    /** Returns the result with which {@code source} takes over the {@code knownItems} of its parent. */
    public static PollResult ofInheritance(Source source, SourceState state, ByteBuffer knownItems, long now) {
        return new PollResult(
                source,
                state.afterInheritance(now),
                Optional.of(new ItemChanges(Set.of(), List.of(), List.of(), 0, knownItems)));
    }

    public boolean isFailed() {
        return !state.error().isEmpty();
    }

    /** The outcome of a poll, without its items. */
    public record Summary(SourceState state, String outcome, int newItemCount, int editedItemCount) {}

    public Summary toSummary() {
        return new Summary(
                state,
                getOutcome(),
                changes.map(itemChanges -> itemChanges.newItems.size()).orElse(0),
                changes.map(itemChanges -> itemChanges.edits.size()).orElse(0));
    }

    /** Returns the new and edited items. */
    public List<Item> getChangedItems() {
        return changes.stream()
                .flatMap(itemChanges -> Stream.concat(
                        itemChanges.newItems.stream(),
                        itemChanges.edits.stream().map(Edit::item)))
                .toList();
    }

    /** Returns this result with {@code mapper} applied to the new and edited items. It must keep their ids. */
    public PollResult mapChangedItems(UnaryOperator<Item> mapper) {
        return new PollResult(
                source,
                state,
                changes.map(original -> new ItemChanges(
                        original.initialItemIds,
                        Lists.map(original.newItems, mapper),
                        Lists.map(original.edits, edit -> new Edit(edit.idHash, mapper.apply(edit.item))),
                        original.knownItemCount,
                        original.fingerprints,
                        original.metadata,
                        original.documentDate)));
    }

    /** Returns "failed", "unchanged", or "changed" if a document was parsed. */
    public String getOutcome() {
        return isFailed() ? "failed" : changes.isPresent() ? "changed" : "unchanged";
    }

    /**
     * The difference between a document and the known items of its source.
     *
     * @param initialItemIds the ids of the new items that came from an initial poll and therefore existed before
     * @param newItems the new items, in document order
     * @param knownItemCount the number of items in the document that are not new
     * @param fingerprints the updated, encoded table of known items; for an OPML list, its {@link OpmlMembers}
     */
    public record ItemChanges(
            Set<String> initialItemIds,
            List<Item> newItems,
            List<Edit> edits,
            int knownItemCount,
            ByteBuffer fingerprints,
            Optional<FeedMetadata> metadata,
            Optional<Instant> documentDate) {
        public ItemChanges(
                Set<String> initialItemIds,
                List<Item> newItems,
                List<Edit> edits,
                int knownItemCount,
                ByteBuffer fingerprints) {
            this(initialItemIds, newItems, edits, knownItemCount, fingerprints, Optional.empty(), Optional.empty());
        }

        public ItemChanges withMetadata(FeedMetadata feedMetadata) {
            return new ItemChanges(
                    initialItemIds,
                    newItems,
                    edits,
                    knownItemCount,
                    fingerprints,
                    Optional.of(feedMetadata),
                    documentDate);
        }

        public ItemChanges withNewItems(List<Item> items) {
            return new ItemChanges(initialItemIds, items, edits, knownItemCount, fingerprints, metadata, documentDate);
        }

        public ItemChanges withDocumentDate(Optional<Instant> date) {
            return new ItemChanges(initialItemIds, newItems, edits, knownItemCount, fingerprints, metadata, date);
        }

        /** Returns the timestamp of the initial items without a date: {@code documentDate}, at most {@code requestTime}. */
        public long getDefaultTimestamp(long requestTime) {
            return Math.min(requestTime, documentDate.map(Instant::toEpochMilli).orElse(requestTime));
        }
    }

    /**
     * A new version of a stored item.
     *
     * @param idHash the {@link Fingerprint} of the item's original id, which does not change
     */
    public record Edit(long idHash, Item item) {}
}
