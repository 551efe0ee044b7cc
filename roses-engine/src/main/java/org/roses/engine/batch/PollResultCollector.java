package org.roses.engine.batch;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import org.roses.acquisition.polling.PollResultSink;
import org.roses.core.algebra.Location;
import org.roses.core.item.Item;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;
import org.roses.core.text.Fingerprint;

/**
 * Accumulates the poll results of search sources, because one run may poll such a source several times, and passes the
 * others to an {@link ItemSpool}. Thread-safe.
 */
final class PollResultCollector implements PollResultSink {
    private final Map<Location, ByteBuffer> knownItems = new HashMap<>();
    private final Map<Location, Map<Long, Item>> items = new HashMap<>();
    private final Map<Location, SourceState> states = new HashMap<>();
    private final Map<Location, PollResult> spooledPolls = new ConcurrentHashMap<>();
    private final ItemSpool spool;

    PollResultCollector(ItemSpool spool) {
        this.spool = spool;
    }

    @Override
    public synchronized ByteBuffer loadKnownItems(Location location) {
        return knownItems.getOrDefault(location, ByteBuffer.allocate(0));
    }

    @Override
    public synchronized CompletableFuture<Void> accept(PollResult poll, SourceState previousState) {
        Location location = poll.source().location();
        if (poll.source().isSearch()) {
            states.put(location, poll.state());
            poll.changes().ifPresent(itemChanges -> {
                knownItems.put(location, itemChanges.fingerprints());
                Map<Long, Item> sourceItems = items.computeIfAbsent(location, _ -> new LinkedHashMap<>());
                BinaryOperator<Item> merge = (existing, update) ->
                        update.mergeMissingFields(existing).withId(existing.id());
                itemChanges.newItems().forEach(item -> sourceItems.merge(Fingerprint.of(item.id()), item, merge));
                itemChanges
                        .edits()
                        .forEach(edit -> sourceItems.computeIfPresent(
                                edit.idHash(), (_, existing) -> merge.apply(existing, edit.item())));
            });
        } else {
            spool.addPoll(poll).ifPresent(spooledPoll -> spooledPolls.put(location, spooledPoll));
        }
        return CompletableFuture.completedFuture(null);
    }

    /** Returns the copy of {@code poll} whose items are in the spool's file, if there is one, else {@code poll}. */
    PollResult getSpooledResult(PollResult poll) {
        return spooledPolls.getOrDefault(poll.source().location(), poll);
    }

    /** Returns a poll result with all items collected for the source of {@code poll}. */
    synchronized PollResult getMergedResult(PollResult poll) {
        Location location = poll.source().location();
        List<Item> allItems = List.copyOf(items.getOrDefault(location, Map.of()).values());
        return states.containsKey(location)
                ? new PollResult(
                        poll.source(),
                        requireNonNull(states.get(location)),
                        Optional.of(
                                new PollResult.ItemChanges(Set.of(), allItems, List.of(), 0, loadKnownItems(location))))
                : poll;
    }
}
