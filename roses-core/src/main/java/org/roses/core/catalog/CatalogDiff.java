package org.roses.core.catalog;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.source.Source;
import org.roses.core.source.SourceBinding;

/**
 * The effect of one statement batch on the catalog.
 *
 * @param declared the declarations of the batch, in source order
 * @param definitions the declarations of the batch and their dependents, in topological order
 * @param dropped the declarations removed by {@code drop}. The same batch may redeclare their names.
 * @param undeclared the declarations that the scripts no longer contain
 * @param suspensions the declarations that the batch suspends, or examines and leaves suspended
 * @param sources the sources that are new, or whose names or options may have changed
 * @param unusedSources the sources that are no longer referenced
 * @param sourceBindings the changes to the {@link SourceBindings} by key; an empty value removes a binding
 * @param requirements the search requirements of each redefined feed that has or previously had any
 */
public record CatalogDiff(
        List<Declaration> declared,
        List<Definition> definitions,
        List<Declaration> dropped,
        List<Declaration> undeclared,
        List<Suspension> suspensions,
        List<Source> sources,
        List<Location> unusedSources,
        Map<String, Optional<SourceBinding>> sourceBindings,
        Map<Identifier, FeedSearchRequirements> requirements) {
    public static final CatalogDiff EMPTY = new CatalogDiff(
            List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), Map.of(), Map.of());

    /** Returns the dropped and undeclared declarations, including those whose names are redeclared. */
    public List<Declaration> getRemovedDeclarations() {
        return Stream.concat(dropped.stream(), undeclared.stream()).toList();
    }

    /** Returns the feeds that depend on a dropped and redeclared feed, and are therefore reset with it. */
    public List<Definition> findDependentsOfDroppedFeeds() {
        Set<PlanNode> recreatedFeeds = dropped.stream()
                .filter(Declaration.OfFeed.class::isInstance)
                .map(feed -> new PlanNode.Reference(feed.name()))
                .collect(Collectors.toCollection(HashSet::new));
        List<Definition> dependents = new ArrayList<>();
        for (Definition definition : definitions) {
            if (definition.declaration().expression().hasAnyLeaf(recreatedFeeds)) {
                recreatedFeeds.add(new PlanNode.Reference(definition.getName()));
                dependents.add(definition);
            }
        }
        return dependents;
    }
}
