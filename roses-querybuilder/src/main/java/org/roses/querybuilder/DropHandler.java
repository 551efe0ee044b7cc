package org.roses.querybuilder;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.syntax.Script;
import org.roses.core.web.HttpException;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.Definition;
import org.roses.querybuilder.ApiBodies.Dependent;
import org.roses.querybuilder.ApiBodies.Dependents;
import org.roses.querybuilder.ApiBodies.DropResult;

/** Drops a feed, source or subscription, depending on {@code kind}, and lists the declarations that depend on it. */
record DropHandler(EngineService engine, String kind) {
    Dependents listDependents(ApiRequest request) {
        List<Declaration> dependents = engine.getCatalogReader()
                .getDependents(findDeclaration(request.getName()).name());
        return new Dependents(
                dependents.size(),
                dependents.stream()
                        .filter(dependent -> dependent.getOwner() == Script.Owner.FILE)
                        .count(),
                dependents.stream()
                        .limit(request.getLimit())
                        .map(DropHandler::toBody)
                        .toList());
    }

    DropResult dropDeclaration(ApiRequest request) {
        Declaration declaration = findDeclaration(request.getName());
        List<Declaration> dependents =
                request.getParameter("dependents").orElse("").equals("drop")
                        ? engine.getCatalogReader().getDependents(declaration.name())
                        : List.of();
        String script = Stream.concat(Stream.of(declaration), dependents.stream())
                .map(dropped -> "drop " + dropped.getKind() + " " + dropped.name() + ";\n")
                .collect(joining());
        return new DropResult(getDroppedNames(request.awaitResult(engine.executeStatements(script))));
    }

    static List<String> getDroppedNames(CatalogDiff diff) {
        return Lists.map(diff.dropped(), declaration -> declaration.name().toString());
    }

    private static Dependent toBody(Declaration dependent) {
        return new Dependent(
                dependent.name().toString(),
                dependent.getKind(),
                dependent
                        .subscription()
                        .map(subscription -> subscription.target().toString())
                        .orElse(null),
                Definition.of(dependent));
    }

    private Declaration findDeclaration(String name) {
        return engine.getCatalogReader()
                .findDeclaration(kind.equals("subscription") ? Identifier.ofSubscription(name) : new Identifier(name))
                .filter(declaration -> declaration.getKind().equals(kind))
                .orElseThrow(() -> new HttpException(404, "No " + kind + " is named '" + name + "'."));
    }
}
