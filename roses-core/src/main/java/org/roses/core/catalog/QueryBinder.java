package org.roses.core.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.roses.core.Lists;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.JoinKind;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.WindowSize;
import org.roses.core.syntax.Condition;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.SyntaxToken;

/** Converts a {@code from} clause to a logical plan, attaching each {@code $x[…]} filter to the term that it names. */
final class QueryBinder {
    private static final int MAX_JOINS = 100;
    private static final double DEFAULT_DISTINCT_THRESHOLD = 0.8;

    private final Namespace namespace;
    private final LocationBinder locationBinder;
    private final DiagnosticCollector diagnostics;
    private final PredicateBinder filterBinder;
    private final PredicateBinder joinConditionBinder;
    private final Map<String, PlanNode> references = new HashMap<>();

    QueryBinder(Namespace namespace, LocationBinder locationBinder, DiagnosticCollector diagnostics) {
        this.namespace = namespace;
        this.locationBinder = locationBinder;
        this.diagnostics = diagnostics;
        this.filterBinder = new PredicateBinder(diagnostics, false);
        this.joinConditionBinder = new PredicateBinder(diagnostics, true);
    }

    /** Filters never read annotations, so main stream filters are applied before the joins. */
    PlanNode bindQuery(Query query) {
        VariableScope scope = new VariableScope(diagnostics);
        List<Predicate> mainStreamFilters = new ArrayList<>();
        query.where().ifPresent(where -> partitionConditions(where, scope, mainStreamFilters));
        PlanNode stream = applyFilters(bindUnion(query.union(), scope), mainStreamFilters);
        if (!query.joins().isEmpty()) {
            stream = bindJoins(stream, query, scope);
        }
        scope.reportUndeclaredVariables();
        return query.distinct().isPresent()
                ? bindDistinct(stream, query.distinct().get())
                : stream;
    }

    private PlanNode bindJoins(PlanNode main, Query query, VariableScope scope) {
        List<Query.Join> joins = query.joins();
        if (joins.size() > MAX_JOINS) {
            diagnostics.add(joins.get(MAX_JOINS).kind(), "A feed has at most " + MAX_JOINS + " joins.");
            return main;
        }
        Iterator<String> joinNames = JoinNames.of(joins, diagnostics).iterator();
        PlanNode stream = main;
        for (Query.Join join : joins) {
            PlanNode.Window window = new PlanNode.Window(
                    bindUnion(join.union(), scope),
                    WindowBinder.bindWindow(join.window(), diagnostics),
                    PlanNode.Window.UNPLANNED);
            JoinKind kind = JoinKind.ofKeyword(join.kind().text());
            stream = new PlanNode.Join(
                    stream, kind, window, joinConditionBinder.bindCondition(join.condition()), joinNames.next());
        }
        joins.forEach(join ->
                join.variable().ifPresent(variable -> scope.requireMainStreamVariable(variable, query.union())));
        return stream;
    }

    private PlanNode bindDistinct(PlanNode input, Query.Distinct distinct) {
        Field field = distinct.similar().isPresent()
                ? filterBinder.bindTextField(distinct.field())
                : filterBinder.bindField(distinct.field());
        FieldComparator comparator = distinct.similar()
                .<FieldComparator>map(similar ->
                        new FieldComparator.Similar(filterBinder.bindThreshold(similar, DEFAULT_DISTINCT_THRESHOLD)))
                .orElse(new FieldComparator.Equality(field.isUrl()));
        WindowSize windowSize = distinct.window()
                .map(window -> WindowBinder.bindWindow(window, diagnostics))
                .orElse(WindowBinder.DEFAULT_DISTINCT_WINDOW);
        boolean strict = distinct.similar()
                .filter(similar -> similar.threshold().isEmpty())
                .isPresent();
        return new PlanNode.Distinct(input, field, new FieldComparator.Duplicate(comparator, strict), windowSize);
    }

    /** Moves each top-level {@code $x[…]} conjunct to its variable, and binds any other conjunct as a filter. */
    private void partitionConditions(Condition condition, VariableScope scope, List<Predicate> mainStreamFilters) {
        switch (condition) {
            case Condition.All all ->
                all.operands().forEach(operand -> partitionConditions(operand, scope, mainStreamFilters));
            case Condition.Scoped scoped ->
                scope.addFilter(scoped.variable(), filterBinder.bindCondition(scoped.condition()));
            case Condition.Any _, Condition.Negated _, Condition.FieldTest _ ->
                mainStreamFilters.add(filterBinder.bindCondition(condition));
        }
    }

    private PlanNode bindUnion(List<Query.Term> terms, VariableScope scope) {
        return terms.size() == 1
                ? bindTerm(terms.get(0), scope)
                : new PlanNode.Union(Lists.map(terms, term -> bindTerm(term, scope)));
    }

    private PlanNode bindTerm(Query.Term term, VariableScope scope) {
        PlanNode input = bindInput(term.input(), scope);
        List<Predicate> filters = new ArrayList<>();
        term.filter().ifPresent(filter -> filters.add(filterBinder.bindCondition(filter)));
        term.variable().ifPresent(variable -> filters.addAll(scope.declareVariable(variable)));
        return applyFilters(input, filters);
    }

    private PlanNode bindInput(Query.Input input, VariableScope scope) {
        return switch (input) {
            case Query.NamedInput(SyntaxToken name) -> {
                namespace.addReference(name);
                yield references.computeIfAbsent(name.text(), text -> new PlanNode.Reference(new Identifier(text)));
            }
            case Query.LocationInput(SyntaxToken location) -> new PlanNode.Scan(locationBinder.bindLocation(location));
            case Query.Group group -> bindUnion(group.union(), scope);
        };
    }

    private static PlanNode applyFilters(PlanNode input, List<Predicate> filters) {
        return filters.isEmpty() ? input : new PlanNode.Filter(input, Predicate.and(filters));
    }
}
