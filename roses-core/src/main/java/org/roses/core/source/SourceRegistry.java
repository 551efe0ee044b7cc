package org.roses.core.source;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;

/** The sources to poll: those declared by statements, and the members of their OPML lists. All locations are source ids. Not thread-safe. */
public final class SourceRegistry implements SourceUsage {
    private final Map<Location, Source> declaredSources = new HashMap<>();
    private final Map<Location, Map<Location, List<String>>> membersByList = new HashMap<>();
    private final Map<Location, List<Location>> listsByMember = new HashMap<>();
    private final Function<Location, SourceBinding> bindingLookup;

    /**
     * A change to the set of sources.
     *
     * @param addedOrChanged the sources that are new or may have changed, in declaration order
     * @param removed the sources that are no longer referenced
     */
    public record Update(List<Source> addedOrChanged, List<Location> removed) {}

    /** {@code bindingLookup} maps the id of a list's member to its binding. */
    public SourceRegistry(Function<Location, SourceBinding> bindingLookup) {
        this.bindingLookup = bindingLookup;
    }

    /** Creates a registry in which no source has moved. */
    public SourceRegistry() {
        this(SourceBinding::of);
    }

    /** {@code loadStoredMembers} returns the members that a newly declared list had at its last poll. */
    public Update declareSources(
            List<Source> sources,
            List<Location> unused,
            Function<Location, Map<Location, List<String>>> loadStoredMembers) {
        Set<Location> affected = new LinkedHashSet<>();
        for (Source source : sources) {
            affected.add(source.location());
            declaredSources.put(source.location(), source);
            if (source.isList()) {
                Map<Location, List<String>> currentMembers = membersByList.get(source.location());
                replaceMembers(
                        source.location(),
                        currentMembers != null ? currentMembers : loadStoredMembers.apply(source.location()),
                        affected);
            }
        }
        for (Location location : unused) {
            affected.add(location);
            declaredSources.remove(location);
            replaceMembers(location, Map.of(), affected);
            membersByList.remove(location);
        }
        return createUpdate(affected);
    }

    /** Replaces the members of {@code list} after a poll. Does nothing if the list has been dropped. */
    public Update updateMembers(Location list, Map<Location, List<String>> newMembers) {
        Set<Location> affected = new LinkedHashSet<>();
        if (declaredSources.containsKey(list)) {
            Map<Location, List<String>> oldMembers = getTitlesByMember(list);
            replaceMembers(list, newMembers, affected);
            affected.removeIf(member -> Objects.equals(oldMembers.get(member), newMembers.get(member)));
        }
        return createUpdate(affected);
    }

    @Override
    public boolean isRegistered(Location sourceId) {
        return declaredSources.containsKey(sourceId) || listsByMember.containsKey(sourceId);
    }

    @Override
    public List<Location> getMembers(Location listId) {
        return List.copyOf(getTitlesByMember(listId).keySet());
    }

    /** Returns the titles of each member of {@code list}. */
    private Map<Location, List<String>> getTitlesByMember(Location list) {
        return membersByList.getOrDefault(list, Map.of());
    }

    private void replaceMembers(Location list, Map<Location, List<String>> newMembers, Set<Location> affected) {
        for (Location member : getTitlesByMember(list).keySet()) {
            affected.add(member);
            listsByMember.computeIfPresent(
                    member, (key, lists) -> lists.remove(list) && lists.isEmpty() ? null : lists);
        }
        membersByList.put(list, newMembers);
        newMembers
                .keySet()
                .forEach(member -> listsByMember
                        .computeIfAbsent(member, key -> new ArrayList<>(1))
                        .add(list));
        affected.addAll(newMembers.keySet());
    }

    private Update createUpdate(Set<Location> affected) {
        Update update = new Update(new ArrayList<>(), new ArrayList<>());
        for (Location location : affected) {
            Source declaredSource = declaredSources.get(location);
            List<Source> lists = Lists.map(
                    listsByMember.getOrDefault(location, List.of()), list -> requireNonNull(declaredSources.get(list)));
            List<String> listTitles = lists.stream()
                    .flatMap(list ->
                            requireNonNull(getTitlesByMember(list.location()).get(location)).stream())
                    .toList();
            if (declaredSource != null) {
                update.addedOrChanged()
                        .add(
                                lists.isEmpty()
                                        ? declaredSource
                                        : new Source(
                                                declaredSource.binding(),
                                                declaredSource.names(),
                                                declaredSource
                                                        .options()
                                                        .withDefaults(
                                                                lists.get(0).options()),
                                                lists,
                                                listTitles,
                                                true));
            } else if (!lists.isEmpty()) {
                update.addedOrChanged()
                        .add(new Source(
                                bindingLookup.apply(location),
                                List.of(),
                                SourceOptions.NONE.withDefaults(lists.get(0).options()),
                                lists,
                                listTitles,
                                false));
            } else {
                update.removed().add(location);
            }
        }
        return update;
    }
}
