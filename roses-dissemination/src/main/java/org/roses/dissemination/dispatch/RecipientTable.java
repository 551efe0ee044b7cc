package org.roses.dissemination.dispatch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.algebra.Identifier;

/**
 * The recipients of a dispatcher, and which of them must be checked for a due delivery. Confined to the dispatcher's
 * thread, except for {@link #hasRecipientsOf}.
 */
final class RecipientTable {
    private final Map<Object, Entry> entriesById = new HashMap<>();
    private final Map<Identifier, Set<Entry>> entriesByFeed = new ConcurrentHashMap<>();
    private final SequencedSet<Entry> uncheckedEntries = new LinkedHashSet<>();
    private final NavigableSet<Entry> timers = new TreeSet<>(
            Comparator.<Entry>comparingLong(entry -> entry.checkTime).thenComparingLong(entry -> entry.sequenceNumber));
    private long nextSequenceNumber;

    /** One recipient. Replacing the recipient of an id creates a new entry. */
    static final class Entry {
        final Object id;
        final Recipient recipient;
        private final long sequenceNumber;
        private long checkTime = Recipient.NEVER;
        // Whether the entry is in a DeliveryQueue.
        boolean queued;

        private Entry(Object id, Recipient recipient, long sequenceNumber) {
            this.id = id;
            this.recipient = recipient;
            this.sequenceNumber = sequenceNumber;
        }
    }

    /** {@code id} must have no recipient. */
    void add(Object id, Recipient recipient) {
        Entry entry = new Entry(id, recipient, nextSequenceNumber++);
        entriesById.put(id, entry);
        entriesByFeed
                .computeIfAbsent(recipient.getFeedName(), _ -> HashSet.newHashSet(1))
                .add(entry);
        uncheckedEntries.add(entry);
    }

    Optional<Recipient> remove(Object id) {
        Entry entry = entriesById.remove(id);
        if (entry == null) {
            return Optional.empty();
        }
        timers.remove(entry);
        uncheckedEntries.remove(entry);
        entriesByFeed.computeIfPresent(entry.recipient.getFeedName(), (_, entries) -> {
            entries.remove(entry);
            return entries.isEmpty() ? null : entries;
        });
        return Optional.of(entry.recipient);
    }

    boolean containsId(Object id) {
        return entriesById.containsKey(id);
    }

    /** Returns whether {@code entry} has been neither removed nor replaced. */
    boolean isCurrent(Entry entry) {
        return entry.equals(entriesById.get(entry.id));
    }

    boolean hasRecipientsOf(Identifier feed) {
        return entriesByFeed.containsKey(feed);
    }

    void requestCheck(Object id) {
        Optional.ofNullable(entriesById.get(id)).ifPresent(uncheckedEntries::add);
    }

    void requestFeedChecks(Identifier feed) {
        uncheckedEntries.addAll(entriesByFeed.getOrDefault(feed, Set.of()));
    }

    void requestAllChecks() {
        uncheckedEntries.addAll(entriesById.values());
    }

    /** Replaces the timer of {@code entry}. {@link Recipient#NEVER} removes it. */
    void scheduleCheck(Entry entry, long checkTime) {
        timers.remove(entry);
        entry.checkTime = checkTime;
        if (checkTime != Recipient.NEVER) {
            timers.add(entry);
        }
    }

    /** Removes and returns up to {@code maxCount} of the entries whose check was requested or scheduled by {@code now}. */
    List<Entry> takeUncheckedEntries(long now, int maxCount) {
        while (!timers.isEmpty() && timers.first().checkTime <= now) {
            uncheckedEntries.add(timers.removeFirst());
        }
        List<Entry> entries = new ArrayList<>();
        while (entries.size() < maxCount && !uncheckedEntries.isEmpty()) {
            entries.add(uncheckedEntries.removeFirst());
        }
        return entries;
    }
}
