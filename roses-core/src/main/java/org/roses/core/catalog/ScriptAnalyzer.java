package org.roses.core.catalog;

import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.language.ScriptParser;
import org.roses.core.source.Source;
import org.roses.core.source.SourceBinding;
import org.roses.core.source.SourceUsage;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;

/** Semantic analysis of one statement batch: declares names, resolves references, then computes source changes. */
final class ScriptAnalyzer {
    private final Catalog catalog;
    private final List<Declaration> replacedDeclarations;
    private final SourceUsage sourceUsage;
    private final DiagnosticCollector diagnostics = new DiagnosticCollector();

    /** Each of {@code replacedDeclarations} is removed unless the batch redeclares it. */
    ScriptAnalyzer(Catalog catalog, List<Declaration> replacedDeclarations, SourceUsage sourceUsage) {
        this.catalog = catalog;
        this.sourceUsage = sourceUsage;
        this.replacedDeclarations = replacedDeclarations;
    }

    CatalogDiff prepareUpdate(List<Script> scripts) {
        return prepareUpdate(scripts, false);
    }

    CatalogDiff prepareUpdate(List<Script> scripts, boolean isStartup) {
        Namespace namespace = new Namespace(catalog, replacedDeclarations, diagnostics);
        StatementBinder binder = new StatementBinder(namespace, catalog.getEnvironment(), diagnostics);
        for (Script script : scripts) {
            ScriptParser.parse(script, diagnostics, binder::bindStatement);
        }
        namespace.resolveNames(isStartup);
        SourceIdResolver sourceIdResolver = new SourceIdResolver(catalog, namespace, sourceUsage);
        Map<String, Optional<SourceBinding>> sourceBindings = sourceIdResolver.resolveSourceIds();
        List<Declaration> sorted = new DependencyResolver(catalog, namespace, diagnostics).sortTopologically();
        SourceChanges sourceChanges = new SourceChanges(catalog, namespace, sourceIdResolver, diagnostics);
        diagnostics.throwIfAny();
        OutputPathValidator.validatePaths(catalog, namespace, sourceChanges, diagnostics);
        diagnostics.throwIfAny();
        SearchRequirementAnalyzer requirementAnalyzer =
                new SearchRequirementAnalyzer(namespace, catalog::getSearchRequirements, diagnostics);
        boolean hasSearchSources = catalog.hasSearchSources()
                || sourceChanges.getUpdatedSources().stream().anyMatch(Source::isSearch);
        return new CatalogDiff(
                namespace.getDeclared(),
                createDefinitions(
                        hasSearchSources ? Lists.map(sorted, requirementAnalyzer::analyzeDeclaration) : sorted),
                namespace.getDropped(),
                namespace.getUndeclared(),
                namespace.getSuspensions(),
                sourceChanges.getUpdatedSources(),
                sourceChanges.getUnusedLocations(),
                sourceBindings,
                requirementAnalyzer.getRequirements());
    }

    Catalog.PreviewFeed analyzePreview(Script script) {
        Namespace namespace = new Namespace(catalog, List.of(), diagnostics);
        StatementBinder binder = new StatementBinder(namespace, Map.of(), diagnostics);
        Declaration.OfFeed feed = binder.bindFeed(ScriptParser.parseSingleFeed(script));
        namespace.resolveNames(false);
        diagnostics.throwIfAny();
        SearchRequirementAnalyzer requirementAnalyzer =
                new SearchRequirementAnalyzer(namespace, catalog::getSearchRequirements, diagnostics);
        Declaration rewrittenFeed = requirementAnalyzer.analyzeDeclaration(
                new SourceIdResolver(catalog, namespace, sourceUsage).resolveDeclaration(feed));
        return new Catalog.PreviewFeed(
                rewrittenFeed,
                requirementAnalyzer.getRequirements().getOrDefault(feed.name(), FeedSearchRequirements.NONE));
    }

    private List<Definition> createDefinitions(List<Declaration> sorted) {
        Map<Identifier, Definition> definitions = new Object2ObjectLinkedOpenHashMap<>(sorted.size());
        DigestCalculator calculator = new DigestCalculator(
                name -> Optional.ofNullable(definitions.get(name))
                        .or(() -> catalog.findDefinition(name))
                        .orElseThrow()
                        .digest(),
                Object::toString,
                PlanNode.Distinct::formatClause);
        for (Declaration declaration : sorted) {
            definitions.put(declaration.name(), new Definition(declaration, calculator.computeDigest(declaration)));
        }
        return List.copyOf(definitions.values());
    }
}
