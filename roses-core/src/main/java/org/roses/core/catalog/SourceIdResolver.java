package org.roses.core.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.source.SourceBinding;
import org.roses.core.source.SourceUsage;
import org.roses.core.syntax.Script;

/**
 * Decides which source each name and inline location of a statement batch denotes.
 *
 * <p>A name with a new location takes its source along. If anything else still reads that source at the old location,
 * the name gets a new source that inherits its items instead. Sources are never merged: if the new location is in use
 * already, two sources are fetched from it.
 */
final class SourceIdResolver {
    private final Catalog catalog;
    private final SourceBindings bindings;
    private final Namespace namespace;
    private final SourceUsage usage;
    private final Map<String, Optional<SourceBinding>> changes = new LinkedHashMap<>();
    private final Map<Location, SourceBinding> newBindingsById = new HashMap<>();

    private record Move(Location sourceId, Location oldLocation, Location newLocation) {}

    SourceIdResolver(Catalog catalog, Namespace namespace, SourceUsage usage) {
        this.catalog = catalog;
        this.bindings = catalog.getSourceBindings();
        this.namespace = namespace;
        this.usage = usage;
    }

    /** Replaces the locations in the batch's declarations with source ids, and returns the changed bindings by key. */
    Map<String, Optional<SourceBinding>> resolveSourceIds() {
        Map<Move, List<Declaration.OfSource>> moves = new LinkedHashMap<>();
        for (Declaration declaration : namespace.getDeclared()) {
            if (declaration instanceof Declaration.OfSource source) {
                findBinding(source)
                        .filter(binding -> !binding.location().equals(source.location()))
                        .map(binding -> new Move(binding.sourceId(), binding.location(), source.location()))
                        .ifPresent(move -> moves.computeIfAbsent(move, _ -> new ArrayList<>())
                                .add(source));
            }
        }
        if (!moves.isEmpty()) {
            applyMoves(moves);
        }
        namespace.replaceDeclared(this::resolveDeclaration);
        boolean scriptSourceChanged = false;
        for (Declaration superseded : namespace.getSuperseded()) {
            if (superseded instanceof Declaration.OfSource && superseded.getOwner() == Script.Owner.FILE) {
                scriptSourceChanged = true;
            } else if (superseded instanceof Declaration.OfSource
                    && !(namespace.findDeclaration(superseded.name()).orElse(null) instanceof Declaration.OfSource)) {
                changes.put(SourceBindings.createKey(superseded), Optional.empty());
            }
        }
        if (scriptSourceChanged || !moves.isEmpty() || catalog.isEmpty()) {
            updateAbsentNames();
        }
        return changes;
    }

    private PlanNode resolveLocations(PlanNode expression) {
        return expression instanceof PlanNode.Scan scan
                ? new PlanNode.Scan(getSourceId(scan.location()))
                : expression.mapOperands(this::resolveLocations);
    }

    private void applyMoves(Map<Move, List<Declaration.OfSource>> moves) {
        Set<Location> stationaryIds = findStationaryIds();
        Set<Location> movedIds = new HashSet<>();
        List<SourceBinding> newBindings = new ArrayList<>();
        moves.forEach((move, names) -> {
            boolean keepsId = !stationaryIds.contains(move.sourceId) && movedIds.add(move.sourceId);
            SourceBinding binding = findBinding(names.getFirst()).orElseThrow().moveTo(move.newLocation, keepsId);
            names.forEach(name -> changes.put(SourceBindings.createKey(name), Optional.of(binding)));
            newBindings.add(binding);
            if (keepsId && bindings.getSourceId(move.oldLocation).equals(move.sourceId)) {
                bindLocation(SourceBinding.of(move.oldLocation.generateSourceId(), move.oldLocation));
            }
        });
        // Runs after all old locations are vacated, because names may swap them.
        for (SourceBinding binding : newBindings.reversed()) {
            Location occupantId = getSourceId(binding.location());
            if (!stationaryIds.contains(occupantId) || !usage.isRegistered(occupantId)) {
                bindLocation(binding.withoutParent());
            }
        }
    }

    /** Returns the sources that an unmoved name, an inline location or an OPML list reads after the batch. */
    private Set<Location> findStationaryIds() {
        Set<Location> sourceIds = new HashSet<>();
        streamDeclarations().forEach(declaration -> {
            if (declaration instanceof Declaration.OfSource source) {
                Optional<SourceBinding> binding = findBinding(source);
                binding.filter(current -> current.location().equals(source.location()))
                        .ifPresent(current -> sourceIds.add(current.sourceId()));
                if (source.location() instanceof Location.FeedList) {
                    sourceIds.addAll(usage.getMembers(binding.map(SourceBinding::sourceId)
                            .orElseGet(() -> bindings.getSourceId(source.location()))));
                }
            } else {
                boolean isResolved = namespace.isUnchanged(declaration);
                declaration.expression().forEachLeaf(leaf -> {
                    if (leaf instanceof PlanNode.Scan scan) {
                        sourceIds.add(isResolved ? scan.location() : bindings.getSourceId(scan.location()));
                    }
                });
            }
        });
        return sourceIds;
    }

    /**
     * A name that is removed from its script keeps its source, because an editor may save the script without it. It
     * loses the source when another name takes that over.
     */
    private void updateAbsentNames() {
        Set<String> declaredKeys = new HashSet<>();
        Set<Location> namedIds = new HashSet<>();
        streamDeclarations().forEach(declaration -> {
            if (declaration instanceof Declaration.OfSource source) {
                declaredKeys.add(SourceBindings.createKey(source));
                namedIds.add(source.binding().sourceId());
            }
        });
        bindings.forEachScriptName((key, binding) -> {
            if (declaredKeys.contains(key)) {
                return;
            }
            if (namedIds.contains(binding.sourceId())) {
                changes.put(key, Optional.empty());
            } else if (binding.parentId().isPresent()) {
                // Retention may reset the source, which must not inherit the parent's items a second time.
                changes.put(key, Optional.of(binding.withoutParent()));
            }
        });
    }

    Declaration resolveDeclaration(Declaration declaration) {
        return switch (declaration) {
            case Declaration.OfSource source -> {
                if (findBinding(source).isEmpty()) {
                    changes.put(
                            SourceBindings.createKey(source), Optional.of(getBinding(getSourceId(source.location()))));
                }
                yield source.withBinding(findBinding(source).orElseThrow().withLocation(source.location()));
            }
            case Declaration.OfFeed feed ->
                bindings.hasMovedSources() || !newBindingsById.isEmpty()
                        ? feed.withExpression(resolveLocations(feed.expression()))
                        : feed;
        };
    }

    /** Returns the binding that a location has after the batch, given the id that it denotes. */
    SourceBinding getBinding(Location sourceId) {
        return newBindingsById.getOrDefault(sourceId, bindings.getBinding(sourceId));
    }

    private Location getSourceId(Location location) {
        return findBinding(SourceBindings.createKey(location))
                .map(SourceBinding::sourceId)
                .orElse(location);
    }

    private void bindLocation(SourceBinding binding) {
        newBindingsById.put(binding.sourceId(), binding);
        changes.put(SourceBindings.createKey(binding.location()), Optional.of(binding));
    }

    /** A name that changes between a feed, an OPML list and a search source starts anew. */
    private Optional<SourceBinding> findBinding(Declaration.OfSource source) {
        return findBinding(SourceBindings.createKey(source))
                .filter(binding -> getKind(binding.location()) == getKind(source.location()));
    }

    private static Class<?> getKind(Location location) {
        return location instanceof Location.File ? Location.Remote.class : location.getClass();
    }

    private Optional<SourceBinding> findBinding(String key) {
        return changes.getOrDefault(key, bindings.findBinding(key));
    }

    /** Returns the declarations after the batch that can contain a location. */
    private Stream<Declaration> streamDeclarations() {
        return Stream.concat(
                namespace.getDeclared().stream(),
                catalog.getReferences().getNamesWithLocations().stream()
                        .flatMap(name -> catalog.findDefinition(name).stream())
                        .map(Definition::declaration)
                        .filter(namespace::isUnchanged));
    }
}
