package org.roses.core.source;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;

/** Maps source ids to sources. One thread writes, and any thread may read. */
public final class SourceTable {
    private final Map<Integer, Source> sourcesById = new ConcurrentHashMap<>();
    private final Map<Location, Integer> idsByLocation = new ConcurrentHashMap<>();
    private final Map<Location, Set<Integer>> memberIdsByList = new ConcurrentHashMap<>();

    // The ids up to the highest registered one that are not in use. Ids start at 1. Guarded by this.
    private final BitSet removedIds = new BitSet();
    private int maxId;

    /** A dropped source is not removed, because a poll of it may be in progress. */
    public void registerSource(int sourceId, Source source) {
        Source previous = sourcesById.put(sourceId, source);
        idsByLocation.put(source.location(), sourceId);
        setRemoved(sourceId, false);
        source.lists()
                .forEach(list -> memberIdsByList
                        .computeIfAbsent(list.location(), key -> ConcurrentHashMap.newKeySet())
                        .add(sourceId));
        if (previous != null) {
            previous.lists().stream()
                    .map(Source::location)
                    .filter(list -> !source.getInputLocations().contains(list))
                    .forEach(list -> requireNonNull(memberIdsByList.get(list)).remove(sourceId));
        }
    }

    public void removeFromLists(Location location) {
        registerSource(
                getSourceId(location),
                new Source(
                        get(getSourceId(location)).binding(),
                        List.of(),
                        SourceOptions.NONE,
                        List.of(),
                        List.of(),
                        true));
        setRemoved(getSourceId(location), true);
    }

    private synchronized void setRemoved(int sourceId, boolean isRemoved) {
        if (sourceId > maxId) {
            removedIds.set(maxId + 1, sourceId);
            maxId = sourceId;
        }
        removedIds.set(sourceId, isRemoved);
    }

    /** Returns the ids of the sources that were dropped, in this process or before it. */
    public synchronized BitSet getRemovedSourceIds() {
        return (BitSet) removedIds.clone();
    }

    public int getSourceId(Location location) {
        return requireNonNull(idsByLocation.get(location));
    }

    public boolean contains(int sourceId) {
        return sourcesById.containsKey(sourceId);
    }

    /**
     * Returns {@link Source#UNREGISTERED} for an unknown id: a feed may contain items of a source that was dropped
     * before this process started.
     */
    public Source get(int sourceId) {
        return sourcesById.getOrDefault(sourceId, Source.UNREGISTERED);
    }

    /**
     * Returns the id of a source, or the ids of a list and its members. Empty if {@code input} has never been
     * registered.
     */
    public IntStream getSourceIds(Location input) {
        return Stream.concat(
                        Stream.ofNullable(idsByLocation.get(input)),
                        memberIdsByList.getOrDefault(input, Set.of()).stream())
                .mapToInt(sourceId -> sourceId);
    }
}
