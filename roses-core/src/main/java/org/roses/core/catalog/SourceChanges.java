package org.roses.core.catalog;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.syntax.DiagnosticCollector;

/** The sources that a statement batch affects. All locations here are source ids. */
final class SourceChanges {
    private final Map<Location, Integer> referenceCountDeltas = new LinkedHashMap<>();
    private final Map<Location, List<Declaration.OfSource>> registrations = new HashMap<>();
    private final List<Source> updatedSources = new ArrayList<>();
    private final List<Location> unusedLocations = new ArrayList<>();

    SourceChanges(Catalog catalog, Namespace namespace, SourceIdResolver resolver, DiagnosticCollector diagnostics) {
        List<Declaration> declared = namespace.getDeclared();
        declared.forEach(declaration -> countReferences(declaration, 1));
        namespace.getSuperseded().forEach(declaration -> countReferences(declaration, -1));
        referenceCountDeltas.keySet().stream()
                .flatMap(location -> catalog.findSource(location).stream())
                .flatMap(source -> source.names().stream())
                .map(name -> catalog.findDefinition(name).orElseThrow().declaration())
                .filter(namespace::isUnchanged)
                .forEach(this::addRegistration);
        declared.forEach(this::addRegistration);
        referenceCountDeltas.forEach((location, delta) -> {
            if (catalog.getReferences().getOccurrenceCount(location) + delta == 0) {
                unusedLocations.add(location);
            } else {
                updatedSources.add(mergeRegistrations(location, resolver, diagnostics));
            }
        });
    }

    List<Source> getUpdatedSources() {
        return updatedSources;
    }

    List<Location> getUnusedLocations() {
        return unusedLocations;
    }

    boolean isAffected(Location sourceId) {
        return referenceCountDeltas.containsKey(sourceId);
    }

    private void countReferences(Declaration declaration, int delta) {
        declaration.expression().forEachLeaf(leaf -> {
            if (leaf instanceof PlanNode.Scan scan) {
                referenceCountDeltas.merge(scan.location(), delta, Integer::sum);
            }
        });
    }

    private void addRegistration(Declaration declaration) {
        if (declaration instanceof Declaration.OfSource source) {
            registrations
                    .computeIfAbsent(source.binding().sourceId(), key -> new ArrayList<>())
                    .add(source);
        }
    }

    private Source mergeRegistrations(Location location, SourceIdResolver resolver, DiagnosticCollector diagnostics) {
        List<Declaration.OfSource> declarations = registrations.getOrDefault(location, List.of());
        List<Declaration.OfSource> withOptions = declarations.stream()
                .filter(source -> !source.options().equals(SourceOptions.NONE))
                .toList();
        SourceOptions options =
                withOptions.isEmpty() ? SourceOptions.NONE : withOptions.get(0).options();
        withOptions.stream()
                .filter(source -> !source.options().equals(options))
                .forEach(source -> diagnostics.add(
                        source.getStartPosition(),
                        "This is the same source as '" + withOptions.get(0).name()
                                + "', so it cannot have other options."));
        return new Source(
                declarations.stream()
                        .map(Declaration.OfSource::binding)
                        .max(Comparator.comparing(binding -> binding.parentId().isPresent()))
                        .orElseGet(() -> resolver.getBinding(location)),
                declarations.stream().map(Declaration::name).toList(),
                options,
                List.of(),
                List.of(),
                true);
    }
}
