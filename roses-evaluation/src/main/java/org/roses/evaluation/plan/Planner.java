package org.roses.evaluation.plan;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenCustomHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.SharedStream;
import org.roses.core.algebra.Predicate;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.clause.CheckRegistry;
import org.roses.evaluation.clause.ClauseFormConverter;
import org.roses.evaluation.clause.IntSets;
import org.roses.evaluation.normalization.Branch;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.statistics.Sample;
import org.roses.evaluation.statistics.SelectivityEstimates;
import org.roses.evaluation.term.TermDictionary;

/** Groups the predicates of many feeds by input, and factorizes each group into a tree. */
public final class Planner {
    // If there are many shared streams, one with few references is inlined into the trees of its sources, where its
    // filters are indexed with all others. That is cheaper than a small separate tree that each of its items must
    // visit.
    private static final int MIN_REFERENCES_TO_SHARE = 4;
    private static final int MAX_INLINED_SIZE = 2048;
    // The maximum number of source sets that each item is looked up in. The lookup avoids a tree for every member
    // source.
    private static final int MAX_MEMBERSHIP_TREES = 8;
    private static final List<int[]> NO_FILTER = List.of(new int[0]);

    private final CheckRegistry checkRegistry = new CheckRegistry();
    private final ClauseFormConverter clauseConverter = new ClauseFormConverter(checkRegistry);
    private final Object2IntMap<PlanNode> referenceCounts = new Object2IntOpenHashMap<>();
    private final Object2IntMap<PlanNode> indexByInput = new Object2IntOpenHashMap<>();
    private final List<PlanNode> inputs = new ArrayList<>();
    private final IntSet membershipInputIndexes = new IntOpenHashSet();
    // For each input, the targets of each distinct conjunction.
    private final List<Map<int[], IntList>> targetsByInput = new ArrayList<>();
    // A one-entry cache: the branches of one feed usually have the same predicate.
    private @Nullable Predicate lastPredicate;
    private List<int[]> lastConjunctions = NO_FILTER;

    private Planner() {}

    /** A plan and the estimates that it was built from, which the plan does not retain. */
    public record Result(Plan plan, SelectivityEstimates estimates) {}

    public static Result createPlan(List<StandingQuery> queries, PlanOptions options, Sample sample) {
        return new Planner().collectPredicates(queries).factorizeInputs(queries, options, sample);
    }

    private Planner collectPredicates(List<StandingQuery> queries) {
        for (StandingQuery query : queries) {
            query.getStatelessPart().forEachLeaf(leaf -> {
                if (leaf instanceof SharedStream) {
                    referenceCounts.mergeInt(leaf, 1, Integer::sum);
                }
            });
        }
        for (StandingQuery query : queries) {
            Branch.of(query.getStatelessPart()).forEach(branch -> addBranch(branch, query.outputId()));
        }
        // Adding the branches of a shared stream may append more inputs.
        for (int index = 0; index < inputs.size(); index++) {
            if (!(inputs.get(index) instanceof SharedStream shared)) {
                continue;
            }
            if (!shared.getUnionSources().isEmpty() && membershipInputIndexes.size() < MAX_MEMBERSHIP_TREES) {
                membershipInputIndexes.add(index);
            } else {
                for (Branch branch : Branch.of(shared.getBody())) {
                    addTarget(branch.input(), getConjunctions(branch), ~index);
                }
            }
        }
        return this;
    }

    private void addBranch(Branch branch, int target) {
        List<int[]> conjunctions = getConjunctions(branch);
        if (branch.input() instanceof SharedStream shared
                && referenceCounts.size() > MAX_MEMBERSHIP_TREES
                && referenceCounts.getInt(shared) < MIN_REFERENCES_TO_SHARE
                && isCheapToInline(shared, branch)) {
            for (Branch innerBranch : Branch.of(shared.getBody())) {
                for (int[] innerConjunction : getConjunctions(innerBranch)) {
                    addTarget(
                            innerBranch.input(),
                            conjunctions.stream()
                                    .map(outerConjunction -> IntSets.computeUnion(innerConjunction, outerConjunction))
                                    .toList(),
                            target);
                }
            }
        } else {
            addTarget(branch.input(), conjunctions, target);
        }
    }

    private static boolean isCheapToInline(SharedStream shared, Branch referencingBranch) {
        return shared.getBody().operands().size() <= MAX_INLINED_SIZE / referencingBranch.size()
                && Branch.of(shared.getBody()).stream().mapToLong(Branch::size).sum() * referencingBranch.size()
                        <= MAX_INLINED_SIZE;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing by value would cost as much as the cache saves.
    private List<int[]> getConjunctions(Branch branch) {
        Predicate predicate = branch.predicate().orElse(null);
        if (predicate != lastPredicate) {
            lastPredicate = predicate;
            lastConjunctions = predicate == null ? NO_FILTER : clauseConverter.toConjunctions(predicate);
        }
        return lastConjunctions;
    }

    private void addTarget(PlanNode input, List<int[]> conjunctions, int target) {
        int index = indexByInput.getOrDefault(input, -1);
        if (index < 0) {
            index = inputs.size();
            indexByInput.put(input, index);
            inputs.add(input);
            targetsByInput.add(new Object2ObjectLinkedOpenCustomHashMap<>(1, IntSets.HASH_STRATEGY));
        }
        for (int[] conjunction : conjunctions) {
            targetsByInput
                    .get(index)
                    .computeIfAbsent(conjunction, _ -> new IntArrayList(1))
                    .add(target);
        }
    }

    private Result factorizeInputs(List<StandingQuery> queries, PlanOptions options, Sample sample) {
        List<Check> checks = List.copyOf(checkRegistry.getAll());
        TermDictionary termDictionary = new TermDictionary(checks);
        SelectivityEstimates estimates = new SelectivityEstimates(checks, termDictionary, sample);
        PackedFilterTrees packedTrees = new PackedFilterTrees();
        List<Plan.Tree> trees = new ArrayList<>();
        for (int index = 0; index < inputs.size(); index++) {
            TreePlanner planner = new TreePlanner(
                    inputs.get(index),
                    targetsByInput.set(index, Map.of()),
                    checkRegistry,
                    estimates,
                    options.indexed());
            trees.add(planner.planTree(options, packedTrees, membershipInputIndexes.contains(index)));
        }
        packedTrees.trimToSize();
        return new Result(new Plan(queries, checks, termDictionary, packedTrees, trees), estimates);
    }
}
