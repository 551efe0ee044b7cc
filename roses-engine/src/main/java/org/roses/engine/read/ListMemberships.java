package org.roses.engine.read;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.core.source.SourceTable;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.store.SourceDao.FormerMember;
import org.roses.store.Store;

/** The members that OPML lists have for one backfill: their current members, and some given ones. Thread-safe. */
public final class ListMemberships {
    private final SourceTable sources;
    private final List<FormerMember> members;
    private final Map<Integer, List<FormerMember>> membersBySourceId;
    private final Map<Location, List<FormerMember>> membersByList;

    public ListMemberships(SourceTable sources, List<FormerMember> members) {
        this.sources = sources;
        this.members = members.stream()
                .filter(member -> sources.contains(member.listId()))
                .toList();
        this.membersBySourceId = this.members.stream().collect(Collectors.groupingBy(FormerMember::sourceId));
        this.membersByList = this.members.stream()
                .collect(Collectors.groupingBy(
                        member -> sources.get(member.listId()).location()));
    }

    /**
     * Reads the former members of the lists among {@code inputs}. Their current members are added without a maximum
     * timestamp, so that the backfill keeps the items of those that leave while it runs.
     */
    static ListMemberships read(Set<Location> inputs, SourceTable sources, Store store) {
        List<FormerMember> members = new ArrayList<>();
        Set<Integer> listIds = new HashSet<>();
        for (Location input : inputs) {
            if (input instanceof Location.FeedList) {
                int listId = sources.getSourceId(input);
                listIds.add(listId);
                sources.getSourceIds(input)
                        .filter(sourceId -> sourceId != listId)
                        .forEach(sourceId -> members.add(new FormerMember(
                                sourceId,
                                listId,
                                Long.MAX_VALUE,
                                sources.get(sourceId).listTitles())));
            }
        }
        // A member is recorded before it leaves the source table, so this order misses none.
        if (!listIds.isEmpty()) {
            store.read(snapshot -> snapshot.sources().getFormerMembers()).stream()
                    .filter(member -> listIds.contains(member.listId()))
                    .forEach(members::add);
        }
        return new ListMemberships(sources, members);
    }

    public List<FormerMember> getMembers() {
        return members;
    }

    /** Returns the lists that no longer have one of the given members. Their live windows must not contain its items. */
    public List<Location> findReducedLists() {
        return membersByList.entrySet().stream()
                .filter(list -> list.getValue().stream()
                        .anyMatch(member -> !sources.get(member.sourceId())
                                .getInputLocations()
                                .contains(list.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** See {@link ItemReader#getItemSource}. */
    public Source getItemSource(StreamPosition position) {
        Source source = sources.get(position.sourceId());
        for (FormerMember member : membersBySourceId.getOrDefault(position.sourceId(), List.of())) {
            Source list = sources.get(member.listId());
            if (position.timestamp() <= member.maxTimestamp()
                    && !source.getInputLocations().contains(list.location())) {
                List<Source> lists = new ArrayList<>(source.lists());
                lists.add(list);
                List<String> titles = new ArrayList<>(source.listTitles());
                titles.addAll(member.titles());
                source = new Source(
                        source.binding(), source.names(), source.options(), lists, titles, source.declared());
            }
        }
        return source;
    }

    /** See {@link ItemReader#getSourceIds(Location)}. The stream may have duplicates. */
    public IntStream getSourceIds(Location input) {
        return IntStream.concat(
                sources.getSourceIds(input),
                membersByList.getOrDefault(input, List.of()).stream().mapToInt(FormerMember::sourceId));
    }
}
