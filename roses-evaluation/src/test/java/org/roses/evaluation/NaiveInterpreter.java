package org.roses.evaluation;

import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.Catalog;
import org.roses.core.fixtures.NaivePredicateEvaluator;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;

/** A reference implementation that evaluates feed definitions directly, without rewriting, sharing or indexes. */
record NaiveInterpreter(Catalog catalog, NaivePredicateEvaluator predicateEvaluator) {
    NaiveInterpreter(Catalog catalog) {
        this(catalog, new NaivePredicateEvaluator());
    }

    Set<Identifier> findMatchingFeeds(Collection<Identifier> feeds, Source source, StreamItem streamItem) {
        AnalysedItem item = new AnalysedItem(streamItem, source);
        return feeds.stream()
                .filter(feed -> isInStream(new PlanNode.Reference(feed), source.location(), item))
                .collect(Collectors.toSet());
    }

    private boolean isInStream(PlanNode stream, Location source, AnalysedItem item) {
        if (stream instanceof PlanNode.Scan scan) {
            return scan.location().equals(source);
        }
        if (stream instanceof PlanNode.Reference reference) {
            return isInStream(
                    catalog.findDefinition(reference.name())
                            .orElseThrow()
                            .declaration()
                            .expression(),
                    source,
                    item);
        }
        if (stream instanceof PlanNode.Filter filter) {
            return predicateEvaluator.test(filter.predicate(), item) && isInStream(filter.input(), source, item);
        }
        return stream.operands().stream().anyMatch(operand -> isInStream(operand, source, item));
    }
}
