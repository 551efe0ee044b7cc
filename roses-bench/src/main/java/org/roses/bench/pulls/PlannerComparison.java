package org.roses.bench.pulls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.core.RosesException;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.Catalog;
import org.roses.core.condition.SearchCondition;
import org.roses.core.language.SsdlDescriptionParser;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.SearchRequestState;
import org.roses.core.syntax.Script;
import org.roses.evaluation.capability.CardinalityEstimator;
import org.roses.evaluation.capability.GenCompact;
import org.roses.evaluation.capability.GenModular;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.SourcePlan;
import org.roses.evaluation.optimizer.SearchStrategy;
import org.roses.evaluation.pull.RequestCoverSpace;
import org.roses.evaluation.pull.SharedRequestOptimizer;

/** Compares the planners in isolation: GenCompact against GenModular, and each strategy against the optimum. */
record PlannerComparison(FakeSearchServer searchServer, Report report, Random random, int trialCount) {
    private static final long UNLIMITED_STEPS = 2_000_000_000;

    void compareCompactWithModular() {
        SearchCostModel costModel = createCostModel(List.of());
        SearchCondition condition = translateCondition(
                costModel,
                IntStream.range(0, 3)
                        .mapToObj(term -> "author = 'a%1$d' and title contains 't%1$d' and description contains 'd%1$d'"
                                .formatted(term))
                        .collect(joining(" or ")));
        double[] planCosts = new double[2];
        IntSupplier compact =
                () -> recordPlanCost(planCosts, 0, new GenCompact(costModel).findPlan(condition, Set.of()));
        IntSupplier modular =
                () -> recordPlanCost(planCosts, 1, new GenModular(costModel).findPlan(condition, Set.of()));
        double seconds = trialCount / 20.0;
        Measurements.measureRate(seconds, compact);
        Measurements.measureRate(seconds, modular);
        double compactRate = Measurements.measureRate(seconds, compact);
        double modularRate = Measurements.measureRate(seconds, modular);
        if (Math.abs(planCosts[0] - planCosts[1]) > 1e-6) {
            throw new RosesException("GenCompact's plan costs " + planCosts[0] + ", and GenModular's " + planCosts[1]);
        }
        report.printLine(
                "3 terms of 3 atoms: GenCompact %.3f ms, GenModular %.1f ms: %.0f times",
                1e3 / compactRate, 1e3 / modularRate, compactRate / modularRate);
        report.put("compactOverModular", compactRate / modularRate);
    }

    /** Returns the cost of the feeds if the result size of every request were known in advance. */
    double getCostWithExactSizes(List<List<List<String>>> feeds) {
        SearchCostModel defaultCostModel = createCostModel(List.of());
        List<SearchRequestState> requestStates = PerFeedPlanner.planDnf(feeds).stream()
                .flatMap(term -> IntStream.range(1, 1 << term.size())
                        .mapToObj(subsetMask -> IntStream.range(0, term.size())
                                .filter(conditionIndex -> (subsetMask >> conditionIndex & 1) == 1)
                                .mapToObj(conditionIndex -> List.of(term.get(conditionIndex)))
                                .toList()))
                .distinct()
                .map(clauses -> createRequestState(
                        defaultCostModel
                                .capabilities()
                                .buildRequests(
                                        translateCondition(defaultCostModel, FakeSearchServer.formatPredicate(clauses)))
                                .get(0),
                        searchServer.findBooks(clauses).getCardinality()))
                .toList();
        SearchCostModel costModel = createCostModel(requestStates);
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(costModel);
        feeds.forEach(feed -> optimizer.addRequirement(
                translateCondition(costModel, FakeSearchServer.formatPredicate(feed)), Set.of()));
        return optimizer.optimizeRequests(List.of(), SharedRequestOptimizer.Options.of(Settings.defaults())).stream()
                .mapToDouble(costModel::getExpectedCost)
                .sum();
    }

    private static SearchRequestState createRequestState(SearchRequest request, int size) {
        return new SearchRequestState(
                request, false, 0, DocumentSnapshot.CacheValidators.NONE, 0, size, true, List.of());
    }

    /**
     * The conditions are conjunctions over a few authors and words, so they overlap. If {@code useOptimum} is false,
     * the reference is the lowest cost found.
     */
    void compareStrategies(int conditionCount, boolean useOptimum) {
        Map<String, double[]> totalsByStrategy = new TreeMap<>();
        for (int trial = 0; trial < trialCount; trial++) {
            RequestCoverSpace space = generateSearchSpace(conditionCount);
            Map<String, Double> costsByStrategy = new HashMap<>();
            long seed = random.nextLong();
            SearchStrategy.getAllByName()
                    .forEach((name, strategy) -> totalsByStrategy.computeIfAbsent(name, key -> new double[2])[1] +=
                            Measurements.measureSeconds(() -> costsByStrategy.put(
                                    name,
                                    strategy.getOptimizedPlan(
                                                    space,
                                                    seed,
                                                    SharedRequestOptimizer.Options.of(Settings.defaults())
                                                            .getStepBudget(space))
                                            .cost())));
            double bestCost = useOptimum
                    ? requireNonNull(SearchStrategy.getAllByName().get("dynamic"))
                            .getOptimizedPlan(space, 0, UNLIMITED_STEPS)
                            .cost()
                    : Collections.min(costsByStrategy.values());
            costsByStrategy.forEach(
                    (name, cost) -> requireNonNull(totalsByStrategy.get(name))[0] += cost / bestCost - 1);
        }
        report.printLine(
                "%d conditions, mean cost above the %s, and time:",
                conditionCount, useOptimum ? "optimum" : "best found");
        totalsByStrategy.forEach((name, totals) -> {
            report.printLine(
                    "  %-12s %6.2f%% %8.2f ms", name, 100 * totals[0] / trialCount, 1e3 * totals[1] / trialCount);
            report.put(name + conditionCount, 1 + totals[0] / trialCount);
        });
    }

    /** Result sizes are sampled so that a broad request costs about as much as the narrow requests that it subsumes. */
    private RequestCoverSpace generateSearchSpace(int conditionCount) {
        SearchCostModel defaultCostModel = createCostModel(List.of());
        int valueCount = (int) Math.ceil(Math.sqrt(conditionCount) * 1.2);
        Set<SearchCondition> terms = new LinkedHashSet<>();
        while (terms.size() < conditionCount) {
            terms.add(translateCondition(
                    defaultCostModel,
                    "author = 'a%d' and title contains 't%d' and category = 'c%d'"
                            .formatted(
                                    random.nextInt(valueCount),
                                    random.nextInt(valueCount),
                                    random.nextInt(valueCount))));
        }
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(createCostModel(terms.stream()
                .flatMap(SearchCondition::getLiterals)
                .distinct()
                .flatMap(literal -> defaultCostModel.capabilities().buildRequests(literal).stream())
                .map(request ->
                        createRequestState(request, 1 + random.nextInt(FakeSearchServer.REQUEST_COST * valueCount)))
                .toList()));
        terms.forEach(term -> optimizer.addRequirement(term, Set.of()));
        return optimizer.createSearchSpace();
    }

    private SearchCostModel createCostModel(List<SearchRequestState> history) {
        SourceCapabilities capabilities =
                SsdlDescriptionParser.parse(createScript(searchServer.getSsdl()), Optional.empty());
        return new SearchCostModel(capabilities, new CardinalityEstimator(capabilities, history));
    }

    private static SearchCondition translateCondition(SearchCostModel costModel, String predicate) {
        PlanNode feed = new Catalog(Map.of())
                .analyzePreview(createScript("create feed f from 'a' where " + predicate))
                .feed()
                .expression();
        return costModel.capabilities().translateCondition(((PlanNode.Filter) feed).predicate());
    }

    private static Script createScript(String text) {
        return new Script("benchmark", text, Path.of(""), Script.Owner.FILE);
    }

    private static int recordPlanCost(double[] planCosts, int plannerIndex, Optional<SourcePlan> plan) {
        planCosts[plannerIndex] = plan.orElseThrow().cost();
        return 1;
    }
}
