package org.roses.core.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.syntax.DiagnosticCollector;

/** Finds the declarations that a statement batch affects, and sorts them topologically. */
final class DependencyResolver {
    private static final int MAX_REPORTED_CYCLE_LENGTH = 10;

    private final Catalog catalog;
    private final Namespace namespace;
    private final DiagnosticCollector diagnostics;
    private final Map<Identifier, Declaration> unvisited = new HashMap<>();
    private final List<Declaration> sorted = new ArrayList<>();

    private record StackFrame(Declaration declaration, Iterator<Identifier> dependencies) {}

    DependencyResolver(Catalog catalog, Namespace namespace, DiagnosticCollector diagnostics) {
        this.catalog = catalog;
        this.namespace = namespace;
        this.diagnostics = diagnostics;
    }

    List<Declaration> sortTopologically() {
        List<Declaration> affected = new ArrayList<>(namespace.getDeclared());
        affected.addAll(findDependents());
        // Most feeds have no dependents, so they are appended without sorting.
        Set<Identifier> referencedNames = new HashSet<>();
        affected.forEach(declaration -> referencedNames.addAll(getDependencies(declaration)));
        Map<Boolean, List<Declaration>> byIsReferenced = affected.stream()
                .collect(Collectors.partitioningBy(declaration -> referencedNames.contains(declaration.name())));
        List<Declaration> inputs = requireNonNull(byIsReferenced.get(true));
        inputs.forEach(declaration -> unvisited.put(declaration.name(), declaration));
        inputs.forEach(this::visitDeclaration);
        sorted.addAll(byIsReferenced.get(false));
        return sorted;
    }

    /** Returns the unchanged feeds that depend on a declaration that the batch replaces. */
    private List<Declaration> findDependents() {
        return findDependents(
                Lists.map(namespace.getSuperseded(), Declaration::name),
                name -> catalog.streamDirectDependents(name)
                        .filter(namespace::isUnchanged)
                        .toList(),
                (name, directDependents) -> {
                    if (namespace.findDeclaration(name).isEmpty() && !namespace.isInvalid(name)) {
                        reportInUse(name, directDependents);
                    }
                });
    }

    /**
     * Returns the {@code candidates} that depend transitively on {@code roots}. {@code dependentsListener} receives
     * each visited name with its direct dependents.
     */
    static List<Declaration> findDependents(
            List<Identifier> roots,
            Stream<Declaration> candidates,
            BiConsumer<Identifier, List<Declaration>> dependentsListener) {
        Map<Identifier, List<Declaration>> dependentsByName = new HashMap<>();
        candidates.forEach(dependent -> getDependencies(dependent)
                .forEach(dependency -> dependentsByName
                        .computeIfAbsent(dependency, key -> new ArrayList<>())
                        .add(dependent)));
        return findDependents(roots, name -> dependentsByName.getOrDefault(name, List.of()), dependentsListener);
    }

    static List<Declaration> findDependents(
            List<Identifier> roots,
            Function<Identifier, List<Declaration>> directDependentsLookup,
            BiConsumer<Identifier, List<Declaration>> dependentsListener) {
        Map<Identifier, Declaration> dependents = new LinkedHashMap<>();
        for (Deque<Identifier> changed = new ArrayDeque<>(roots); !changed.isEmpty(); ) {
            Identifier name = changed.remove();
            List<Declaration> directDependents = directDependentsLookup.apply(name);
            if (!directDependents.isEmpty()) {
                dependentsListener.accept(name, directDependents);
            }
            directDependents.stream()
                    .filter(dependent -> dependents.put(dependent.name(), dependent) == null)
                    .forEach(dependent -> changed.add(dependent.name()));
        }
        return List.copyOf(dependents.values());
    }

    private void reportInUse(Identifier name, List<Declaration> dependents) {
        Declaration firstDependent = Collections.min(dependents, Comparator.comparing(Declaration::name));
        String dependentsText = "the " + firstDependent.getKind() + " '" + firstDependent.name() + "'"
                + (dependents.size() > 1 ? " and " + (dependents.size() - 1) + " more" : "");
        namespace
                .findDropToken(name)
                .ifPresentOrElse(
                        dropToken -> diagnostics.add(
                                dropToken, "'" + name + "' cannot be dropped: it is in use by " + dependentsText + "."),
                        () -> diagnostics.add(
                                firstDependent.getStartPosition(),
                                "No script declares '" + name + "' any more, but it is in use by " + dependentsText
                                        + "."));
    }

    /** Depth-first traversal with an explicit stack, because the nesting depth of views is unbounded. */
    private void visitDeclaration(Declaration root) {
        if (unvisited.remove(root.name()) == null) {
            return;
        }
        Deque<StackFrame> path = new ArrayDeque<>(
                List.of(new StackFrame(root, getDependencies(root).iterator())));
        Set<Identifier> onPath = new HashSet<>(List.of(root.name()));
        while (!path.isEmpty()) {
            StackFrame frame = path.getLast();
            if (!frame.dependencies().hasNext()) {
                sorted.add(path.removeLast().declaration());
                onPath.remove(frame.declaration().name());
                continue;
            }
            Identifier dependency = frame.dependencies().next();
            Declaration next = unvisited.remove(dependency);
            if (next != null) {
                path.addLast(new StackFrame(next, getDependencies(next).iterator()));
                onPath.add(dependency);
            } else if (onPath.contains(dependency)) {
                reportCycle(path.stream()
                        .map(StackFrame::declaration)
                        .dropWhile(feed -> !feed.name().equals(dependency))
                        .toList());
            }
        }
    }

    private void reportCycle(List<Declaration> cycle) {
        String cycleText = cycle.stream()
                        .limit(MAX_REPORTED_CYCLE_LENGTH)
                        .map(feed -> feed.name() + " → ")
                        .collect(joining())
                + (cycle.size() > MAX_REPORTED_CYCLE_LENGTH ? "… → " : "")
                + cycle.get(0).name();
        Declaration changedDeclaration = cycle.stream()
                .filter(feed -> !namespace.isUnchanged(feed))
                .findFirst()
                .orElseThrow();
        diagnostics.add(
                changedDeclaration.getStartPosition(),
                "A feed cannot be built on itself, but there is a cycle: " + cycleText + ".");
    }

    private static List<Identifier> getDependencies(Declaration declaration) {
        List<Identifier> dependencies = new ArrayList<>();
        declaration.expression().forEachLeaf(leaf -> {
            if (leaf instanceof PlanNode.Reference reference) {
                dependencies.add(reference.name());
            }
        });
        return dependencies;
    }
}
