package org.roses.core.catalog;

import it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.objects.ObjectOpenHashSet;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;

/** Finds the declarations that reference a name or a file, so that no statement has to scan the catalog. */
final class ReferenceIndex {
    private final Map<Identifier, Set<Identifier>> dependentsByName = new Object2ObjectOpenHashMap<>();
    private final Map<Location, Integer> occurrenceCounts = new HashMap<>();
    private final Set<Identifier> namesWithLocations = new HashSet<>();
    private final Map<Path, Set<Identifier>> subscriptionsByStylesheet = new HashMap<>();
    private final Map<Path, Declaration> subscriptionsByOutput = new HashMap<>();

    void add(Declaration declaration) {
        updateEntries(declaration, true);
    }

    void remove(Declaration declaration) {
        updateEntries(declaration, false);
    }

    Set<Identifier> getDirectDependents(Identifier name) {
        return dependentsByName.getOrDefault(name, Set.of());
    }

    /** Returns the number of occurrences of {@code source} in registrations and queries. */
    int getOccurrenceCount(Location source) {
        return occurrenceCounts.getOrDefault(source, 0);
    }

    /** Returns the names of the sources, and of the feeds whose queries contain a location. */
    Set<Identifier> getNamesWithLocations() {
        return namesWithLocations;
    }

    Set<Identifier> getStylesheetUsers(Path stylesheet) {
        return subscriptionsByStylesheet.getOrDefault(stylesheet, Set.of());
    }

    /** Returns the subscription that writes to {@code file}. */
    Optional<Declaration> findWriter(Path file) {
        return Optional.ofNullable(subscriptionsByOutput.get(file));
    }

    Set<Path> getOutputPaths() {
        return Collections.unmodifiableSet(subscriptionsByOutput.keySet());
    }

    private void updateEntries(Declaration declaration, boolean isAdded) {
        declaration.expression().forEachLeaf(leaf -> {
            if (leaf instanceof PlanNode.Reference reference) {
                updateMultimap(dependentsByName, reference.name(), declaration.name(), isAdded);
            } else if (leaf instanceof PlanNode.Scan scan) {
                var _ = isAdded
                        ? namesWithLocations.add(declaration.name())
                        : namesWithLocations.remove(declaration.name());
                occurrenceCounts.merge(
                        scan.location(), isAdded ? 1 : -1, (count, delta) -> count + delta == 0 ? null : count + delta);
            }
        });
        declaration.subscription().ifPresent(subscription -> {
            subscription
                    .stylesheet()
                    .ifPresent(file ->
                            updateMultimap(subscriptionsByStylesheet, file.path(), declaration.name(), isAdded));
            subscription
                    .getOutputFile()
                    .ifPresent(
                            file -> subscriptionsByOutput.compute(file.path(), (_, _) -> isAdded ? declaration : null));
        });
    }

    private static <K> void updateMultimap(Map<K, Set<Identifier>> multimap, K key, Identifier name, boolean isAdded) {
        if (isAdded) {
            multimap.computeIfAbsent(key, _ -> new ObjectOpenHashSet<>(1)).add(name);
        } else {
            multimap.computeIfPresent(key, (_, names) -> names.remove(name) && names.isEmpty() ? null : names);
        }
    }
}
