package org.roses.evaluation.normalization;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;

/** Rewrites expressions to their normal form. Not thread-safe; the normal forms are immutable. */
final class Normalizer {
    // The expansion of each name in the feeds that reference it, computed on first use.
    private final Map<Identifier, PlanNode> views = new HashMap<>();
    private final AtomicInteger streamIdCounter = new AtomicInteger();
    private final ShareLargeInput sharingRule = new ShareLargeInput(streamIdCounter::incrementAndGet);
    private final WindowInterner windowInterner = new WindowInterner();
    private final List<RewriteRule> rules;

    /** @param normalForms returns the normal form of any name that an expression references */
    Normalizer(Function<Identifier, PlanNode> normalForms) {
        Function<Identifier, PlanNode> createView = normalForms.andThen(sharingRule::shareIfLarge);
        this.rules = List.of(
                new ExpandReference(name -> views.computeIfAbsent(name, createView)),
                sharingRule,
                new MergeFilters(),
                new PushFilterUnderUnion(),
                new FlattenUnion(),
                new MergeBranches());
    }

    /** Returns the normal form of the feed with id {@code feedId}. */
    PlanNode normalize(Identifier name, int feedId, PlanNode expression) {
        PlanNode normalForm = normalize(expression);
        return normalForm.isStateful()
                ? new PlanNode.FeedOutput(name, feedId, streamIdCounter.incrementAndGet(), normalForm)
                : normalForm;
    }

    /**
     * A large unfiltered union of sources is shared immediately, so that a view of it is not planned once per source.
     */
    PlanNode normalize(PlanNode expression) {
        return switch (expression) {
            case PlanNode.Distinct _ -> expression.mapOperands(this::normalize);
            case PlanNode.Join join -> {
                // The window is normalized first, which determines the ids of windows and shared streams.
                PlanNode.Window window = windowInterner.internWindow(
                        normalize(join.window().stream()), join.window().size());
                yield new PlanNode.Join(normalize(join.main()), join.kind(), window, join.condition(), join.name());
            }
            case PlanNode.Scan _,
                    PlanNode.Reference _,
                    PlanNode.MaterializedStream _,
                    PlanNode.Filter _,
                    PlanNode.Union _ -> {
                PlanNode normalForm = rewriteNode(expression);
                yield normalForm.isUnionOfSources() ? sharingRule.shareIfLarge(normalForm) : normalForm;
            }
            case PlanNode.Window _ -> throw new IllegalArgumentException("A window must be in a join: " + expression);
        };
    }

    /** Discards the cached expansion of {@code name}, which was dropped or is being redefined. */
    void invalidateView(Identifier name) {
        views.remove(name);
    }

    /** Rewrites bottom up: the operands first, then the first applicable rule, until no rule applies. */
    private PlanNode rewriteNode(PlanNode expression) {
        PlanNode current = expression.mapOperands(this::rewriteNode);
        for (RewriteRule rule : rules) {
            Optional<PlanNode> rewritten = rule.apply(current);
            if (rewritten.isPresent()) {
                return rewriteNode(rewritten.get());
            }
        }
        return current;
    }
}
