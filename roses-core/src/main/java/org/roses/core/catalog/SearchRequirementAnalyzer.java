package org.roses.core.catalog;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.WindowSize;
import org.roses.core.condition.FieldSet;
import org.roses.core.search.SearchRequirement;
import org.roses.core.syntax.DiagnosticCollector;

/**
 * Derives the search requirements of feeds, and marks the filters that must use an item's implied conditions. A view
 * has its own requirements, so a dependent feed adds requirements only for sources whose responses omit fields.
 */
final class SearchRequirementAnalyzer {
    private static final int MAX_CONDITIONS = 1_000;

    private final Namespace namespace;
    private final DiagnosticCollector diagnostics;
    private final Function<Identifier, FeedSearchRequirements> previousRequirements;
    private final Map<Identifier, FeedSearchRequirements> requirementsByFeed = new LinkedHashMap<>();
    private final Map<Identifier, PlanNode> inlinedByName = new HashMap<>();

    private record AnalyzedStream(PlanNode stream, FeedSearchRequirements requirements) {}

    SearchRequirementAnalyzer(
            Namespace namespace,
            Function<Identifier, FeedSearchRequirements> previousRequirements,
            DiagnosticCollector diagnostics) {
        this.namespace = namespace;
        this.previousRequirements = previousRequirements;
        this.diagnostics = diagnostics;
    }

    /** Returns the requirements of each feed passed to {@link #analyzeDeclaration} that has or previously had any. */
    Map<Identifier, FeedSearchRequirements> getRequirements() {
        return requirementsByFeed;
    }

    /** Returns {@code declaration} with its filters marked. Declarations must be passed in topological order. */
    Declaration analyzeDeclaration(Declaration declaration) {
        if (!(declaration instanceof Declaration.OfFeed feed)) {
            return declaration;
        }
        AnalyzedStream analyzed = analyzeStream(feed.expression());
        if (analyzed.requirements.equals(FeedSearchRequirements.NONE)
                && previousRequirements.apply(feed.name()).equals(FeedSearchRequirements.NONE)) {
            return feed;
        }
        if (analyzed.requirements
                        .getOutputRequirements()
                        .filter(requirement -> !requirement
                                .capabilities()
                                .getGuaranteedFields()
                                .all())
                        .mapToInt(requirement ->
                                requirement.condition().map(Predicate::size).orElse(1))
                        .sum()
                > MAX_CONDITIONS) {
            diagnostics.add(
                    feed.getStartPosition(),
                    "Through its views, this feed puts more than 1,000 conditions on search sources that leave fields out.");
            diagnostics.throwIfAny();
        }
        requirementsByFeed.put(feed.name(), analyzed.requirements);
        return feed.withExpression(analyzed.stream);
    }

    private AnalyzedStream analyzeStream(PlanNode stream) {
        return switch (stream) {
            case PlanNode.Reference reference -> new AnalyzedStream(stream, getReferenceRequirements(reference.name()));
            case PlanNode.Filter filter ->
                analyzeFilter(analyzeStream(filter.input()), Atom.Implied.unwrapConjuncts(filter.predicate()));
            case PlanNode.Union union -> {
                List<AnalyzedStream> terms = Lists.map(union.operands(), this::analyzeStream);
                yield new AnalyzedStream(
                        new PlanNode.Union(Lists.map(terms, AnalyzedStream::stream)),
                        new FeedSearchRequirements(
                                toOrderedSet(terms.stream().flatMap(term -> term.requirements.refinable().stream())),
                                toOrderedSet(terms.stream().flatMap(term -> term.requirements.fixed().stream())),
                                Set.of()));
            }
            case PlanNode.Distinct distinct -> {
                AnalyzedStream input = analyzeStream(distinct.input());
                yield new AnalyzedStream(
                        new PlanNode.Distinct(input.stream, distinct.field(), distinct.comparator(), distinct.size()),
                        new FeedSearchRequirements(
                                Set.of(),
                                toOrderedSet(input.requirements
                                        .getOutputRequirements()
                                        .map(requirement -> requirement.withFields(Stream.of(distinct.field())))),
                                input.requirements.windowOnly()));
            }
            case PlanNode.Join join -> analyzeJoin(join);
            case PlanNode.Scan _ -> new AnalyzedStream(stream, FeedSearchRequirements.NONE);
            case PlanNode.Window _, PlanNode.MaterializedStream _ ->
                throw new IllegalArgumentException("Not a stream of a feed definition: " + stream);
        };
    }

    private FeedSearchRequirements getReferenceRequirements(Identifier name) {
        if (namespace.findDeclaration(name).orElseThrow() instanceof Declaration.OfSource source) {
            return new FeedSearchRequirements(
                    toOrderedSet(source.options().capabilities().stream()
                            .map(capabilities ->
                                    new SearchRequirement(capabilities, Optional.empty(), Set.of(), Optional.empty()))),
                    Set.of(),
                    Set.of());
        }
        FeedSearchRequirements viewRequirements = requirementsByFeed.containsKey(name)
                ? requireNonNull(requirementsByFeed.get(name))
                : previousRequirements.apply(name);
        UnaryOperator<Set<SearchRequirement>> retainPartialSources = requirements -> toOrderedSet(requirements.stream()
                .filter(requirement ->
                        !requirement.capabilities().getGuaranteedFields().all()));
        return viewRequirements.equals(FeedSearchRequirements.NONE)
                ? viewRequirements
                : new FeedSearchRequirements(
                        retainPartialSources.apply(viewRequirements.refinable()),
                        retainPartialSources.apply(viewRequirements.fixed()),
                        Set.of());
    }

    private static AnalyzedStream analyzeFilter(AnalyzedStream input, Predicate predicate) {
        FieldSet availableFields = input.requirements
                .getOutputRequirements()
                .map(requirement -> requirement.capabilities().getGuaranteedFields())
                .reduce(FieldSet.ALL, FieldSet::intersect);
        return new AnalyzedStream(
                new PlanNode.Filter(
                        input.stream,
                        availableFields.all() ? predicate : Atom.Implied.wrapConjuncts(predicate, availableFields)),
                new FeedSearchRequirements(
                        toOrderedSet(input.requirements.refinable().stream()
                                .map(requirement -> requirement.withFilter(predicate))),
                        toOrderedSet(input.requirements.fixed().stream()
                                .map(requirement -> requirement.withFields(predicate.getFields()))),
                        Set.of()));
    }

    private AnalyzedStream analyzeJoin(PlanNode.Join join) {
        AnalyzedStream main = analyzeStream(join.main());
        AnalyzedStream window = analyzeStream(join.window().stream());
        Supplier<Stream<Field>> windowFields =
                () -> join.condition().getFields().filter(Field.WindowField.class::isInstance);
        Stream<SearchRequirement> windowRequirements = Stream.concat(
                        window.requirements.refinable().stream()
                                .map(requirement -> new SearchRequirement(
                                        requirement.capabilities(),
                                        requirement.condition(),
                                        requirement.fields(),
                                        createLookup(requirement, join))),
                        window.requirements.fixed().stream())
                .map(requirement -> requirement.withFields(windowFields.get()));
        return new AnalyzedStream(
                new PlanNode.Join(
                        main.stream,
                        join.kind(),
                        new PlanNode.Window(
                                window.stream,
                                join.window().size(),
                                join.window().id()),
                        join.condition(),
                        join.name()),
                new FeedSearchRequirements(
                        Set.of(),
                        toOrderedSet(main.requirements
                                .getOutputRequirements()
                                .map(requirement -> requirement.withFields(join.condition()
                                        .getFields()
                                        .filter(field -> !(field instanceof Field.WindowField))))),
                        toOrderedSet(Stream.concat(main.requirements.windowOnly().stream(), windowRequirements))));
    }

    /** Creates no lookup if the main stream reads a lookup source, because two such sources could deadlock. */
    private Optional<SearchRequirement.LookupJoin> createLookup(SearchRequirement requirement, PlanNode.Join join) {
        boolean allowsLookups = switch (join.window().size()) {
            case WindowSize.Time _ -> true;
            // The last items of a stream cannot be determined from only the matching items.
            case WindowSize.Count _ -> false;
        };
        if (!allowsLookups
                || findSourceDeclarations(join.window().stream())
                        .noneMatch(source -> source.options().lookupsEnabled()
                                && source.options().capabilities().equals(Optional.of(requirement.capabilities())))
                || findSourceDeclarations(join.main())
                        .anyMatch(source -> source.options().lookupsEnabled())) {
            return Optional.empty();
        }
        Set<Location> sources =
                join.main().streamSources(false, this::findExpression).collect(Collectors.toSet());
        return Optional.of(new SearchRequirement.LookupJoin(join.condition(), inlineReferences(join.main()), sources));
    }

    private Stream<Declaration.OfSource> findSourceDeclarations(PlanNode stream) {
        return stream.streamReachableNodes(false, this::findExpression)
                .flatMap(leaf -> leaf instanceof PlanNode.Reference reference
                                && namespace.findDeclaration(reference.name()).orElseThrow()
                                        instanceof Declaration.OfSource source
                        ? Stream.of(source)
                        : Stream.empty());
    }

    private Optional<PlanNode> findExpression(Identifier name) {
        return namespace.findDeclaration(name).map(Declaration::expression);
    }

    /** Returns a superset of {@code stream} that consists only of scans, filters and unions. */
    private PlanNode inlineReferences(PlanNode stream) {
        return switch (stream) {
            case PlanNode.Reference reference -> {
                if (!inlinedByName.containsKey(reference.name())) {
                    inlinedByName.put(
                            reference.name(),
                            inlineReferences(findExpression(reference.name()).orElseThrow()));
                }
                yield requireNonNull(inlinedByName.get(reference.name()));
            }
            case PlanNode.Filter filter ->
                new PlanNode.Filter(
                        inlineReferences(filter.input()),
                        new Atom.Implied(Atom.Implied.unwrapConjuncts(filter.predicate())));
            case PlanNode.Union _, PlanNode.Scan _ -> stream.mapOperands(this::inlineReferences);
            case PlanNode.StatefulOperator _ ->
                inlineReferences(stream.operands().getFirst());
            case PlanNode.Window _, PlanNode.MaterializedStream _ ->
                throw new IllegalArgumentException("Not a stream of a feed definition: " + stream);
        };
    }

    private static Set<SearchRequirement> toOrderedSet(Stream<SearchRequirement> requirements) {
        return requirements.collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
