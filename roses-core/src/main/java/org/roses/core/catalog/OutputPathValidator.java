package org.roses.core.catalog;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.syntax.DiagnosticCollector;

/** Validates that no subscription overwrites a source, stylesheet, script or another subscription's output. */
final class OutputPathValidator {
    private OutputPathValidator() {}

    static void validatePaths(
            Catalog catalog, Namespace namespace, SourceChanges sourceChanges, DiagnosticCollector diagnostics) {
        ReferenceIndex references = catalog.getReferences();
        List<Declaration> declared = namespace.getDeclared().stream()
                .filter(declaration -> declaration.subscription().isPresent())
                .toList();
        Set<Location> inputLocations = sourceChanges.getUpdatedSources().stream()
                .map(source -> source.currentLocation().document())
                .collect(Collectors.toCollection(HashSet::new));
        declared.forEach(declaration ->
                declaration.subscription().orElseThrow().stylesheet().ifPresent(inputLocations::add));
        // An existing subscription can conflict only if the batch names its file.
        Stream<Declaration> affected = Stream.concat(
                        inputLocations.stream(),
                        declared.stream()
                                .flatMap(declaration ->
                                        declaration.subscription().orElseThrow().getOutputFile().stream()))
                .flatMap(location -> location instanceof Location.File file
                        ? references.findWriter(file.path()).stream()
                        : Stream.empty())
                .filter(namespace::isUnchanged)
                .distinct();
        Map<Path, Declaration> subscriptionsByPath = new HashMap<>();
        for (Declaration declaration :
                Stream.concat(affected, declared.stream()).toList()) {
            declaration.subscription().orElseThrow().getOutputFile().ifPresent(file -> {
                Declaration conflicting = subscriptionsByPath.putIfAbsent(file.path(), declaration);
                boolean isSource = Stream.of(file, new Location.FeedList(file))
                        .map(catalog.getSourceBindings()::getSourceId)
                        .anyMatch(sourceId ->
                                catalog.findSource(sourceId).isPresent() && !sourceChanges.isAffected(sourceId));
                if (conflicting != null) {
                    diagnostics.add(
                            declaration.getStartPosition(),
                            "The subscription '" + conflicting.name() + "' writes to this file already.");
                } else if (isSource
                        || inputLocations.contains(file)
                        || references.getStylesheetUsers(file.path()).stream()
                                .flatMap(name -> catalog.findDefinition(name).stream())
                                .anyMatch(user -> namespace.isUnchanged(user.declaration()))
                        || file.key().matches("(?is).*\\.(roses|ssdl)")) {
                    diagnostics.add(
                            declaration.getStartPosition(),
                            "This would overwrite " + file + ", which is a source, a stylesheet or a script.");
                }
            });
        }
    }
}
