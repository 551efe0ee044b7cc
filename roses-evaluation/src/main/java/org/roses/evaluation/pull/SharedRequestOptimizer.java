package org.roses.evaluation.pull;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.capability.GenCompact;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.SourcePlan;
import org.roses.evaluation.optimizer.SearchStrategy;

/** Finds a low-cost set of requests that satisfies many requirements on one source. Not thread-safe. */
public final class SharedRequestOptimizer {
    /** Larger sets of conjunctions are searched in chunks of this size. */
    private static final int MAX_CHUNK_SIZE = 1_000;

    /**
     * A new request is fetched from its first page, so the active plan is replaced only by one that costs less than
     * this fraction of it.
     */
    private static final double REPLAN_COST_RATIO = 0.9;

    private static final int STEPS_PER_RULE = 300;

    private final SearchCostModel costModel;
    private final GenCompact planner;
    private final Map<List<Object>, Conjunction> conjunctionsByKey = new LinkedHashMap<>();
    private final Map<List<Object>, Optional<SourcePlan>> planCache;
    private double unsharedCost;

    /** The search parameters. */
    public record Options(SearchStrategy strategy, long seed, long maxSteps) {
        public static Options of(Settings settings) {
            return new Options(
                    requireNonNull(SearchStrategy.getAllByName()
                            .get(settings.get(Setting.PULL_STRATEGY).toLowerCase(Locale.ROOT))),
                    settings.get(Setting.PULL_SEED),
                    settings.get(Setting.PULL_STEPS));
        }

        /** Returns the step budget for {@code space}, which is less than {@code maxSteps} for a small space. */
        public long getStepBudget(RequestCoverSpace space) {
            return Math.min(
                    maxSteps,
                    (long) STEPS_PER_RULE
                            * space.extractRules(space.getInitialPlan()).size());
        }
    }

    public SharedRequestOptimizer(SearchCostModel costModel) {
        this(costModel, new HashMap<>());
    }

    /**
     * Reads each requirement's unshared plan from {@code planCache} and adds missing plans to it. Cached plans remain
     * correct when cardinalities change.
     */
    SharedRequestOptimizer(SearchCostModel costModel, Map<List<Object>, Optional<SourcePlan>> planCache) {
        this.planCache = planCache;
        this.costModel = costModel;
        this.planner = new GenCompact(costModel);
    }

    /** Returns the plan for {@code condition} without sharing. */
    Optional<SourcePlan> findUnsharedPlan(SearchCondition condition, Set<String> fields) {
        return planCache.computeIfAbsent(List.of(condition, fields), ignoredKey -> planner.findPlan(condition, fields));
    }

    /** Adds a requirement, and returns whether it has a feasible plan. */
    public boolean addRequirement(SearchCondition condition, Set<String> fields) {
        Optional<SourcePlan> plan = findUnsharedPlan(condition, fields);
        plan.ifPresent(unsharedPlan -> {
            unsharedCost += getTotalCost(unsharedPlan
                    .streamQueries()
                    .map(SourcePlan.Query::request)
                    .distinct()
                    .toList());
            Conjunction.splitPlan(unsharedPlan, fields)
                    .forEach(conjunction -> conjunctionsByKey.putIfAbsent(conjunction.getKey(), conjunction));
        });
        return plan.isPresent();
    }

    SourceCapabilities getCapabilities() {
        return costModel.capabilities();
    }

    /** Returns the total cost if each requirement made its own requests. */
    double getUnsharedCost() {
        return unsharedCost;
    }

    double getTotalCost(Collection<SearchRequest> requests) {
        return requests.stream().mapToDouble(costModel::getExpectedCost).sum();
    }

    /** Creates the search space over all conjunctions, without chunking. */
    public RequestCoverSpace createSearchSpace() {
        return RequestCoverSpace.of(new ConjunctionIndex(List.copyOf(conjunctionsByKey.values())), costModel);
    }

    /**
     * Returns requests that cover all requirements. {@code activeRequests} are retained if they cost little more than
     * the best plan found.
     */
    public List<SearchRequest> optimizeRequests(List<SearchRequest> activeRequests, Options options) {
        ConjunctionIndex index = createSortedIndex();
        List<SearchRequest> optimized = searchRequests(index, options);
        if (activeRequests.stream()
                .allMatch(request -> index.findCoveredBy(request).isEmpty())) {
            return optimized;
        }
        List<SearchRequest> retained = extendRequests(index, activeRequests, options);
        return getTotalCost(optimized) < REPLAN_COST_RATIO * getTotalCost(retained) ? optimized : retained;
    }

    /**
     * Returns the {@code activeRequests} that are still useful, plus new requests for the requirements that they do not
     * cover.
     */
    List<SearchRequest> extendRequests(List<SearchRequest> activeRequests, Options options) {
        return extendRequests(createSortedIndex(), activeRequests, options);
    }

    /**
     * Returns the default requests of the requirements that, among {@code requests}, only {@code truncatedRequests}
     * cover.
     */
    List<SearchRequest> findNarrowerRequests(List<SearchRequest> requests, Set<SearchRequest> truncatedRequests) {
        return findUncovered(
                        createSortedIndex(), requests.stream().filter(request -> !truncatedRequests.contains(request)))
                .map(Conjunction::defaultRequest)
                .filter(defaultRequest -> !requests.contains(defaultRequest))
                .distinct()
                .toList();
    }

    private ConjunctionIndex createSortedIndex() {
        return new ConjunctionIndex(conjunctionsByKey.values().stream()
                .sorted(Comparator.comparing(Conjunction::condition))
                .toList());
    }

    private static Stream<Conjunction> findUncovered(ConjunctionIndex index, Stream<SearchRequest> requests) {
        RoaringBitmap covered =
                RoaringBitmap.or(requests.map(index::findCoveredBy).iterator());
        return IntStream.range(0, index.getConjunctions().size())
                .filter(conjunction -> !covered.contains(conjunction))
                .mapToObj(index.getConjunctions()::get);
    }

    private List<SearchRequest> extendRequests(
            ConjunctionIndex index, List<SearchRequest> activeRequests, Options options) {
        List<SearchRequest> retained = new ArrayList<>(activeRequests.stream()
                .filter(request -> costModel
                                .capabilities()
                                .buildRequests(request.condition())
                                .contains(request)
                        && !index.findCoveredBy(request).isEmpty())
                .toList());
        retained.addAll(searchRequests(
                new ConjunctionIndex(findUncovered(index, retained.stream()).toList()), options));
        return retained;
    }

    private List<SearchRequest> searchRequests(ConjunctionIndex index, Options options) {
        Set<SearchRequest> selectedRequests = new LinkedHashSet<>();
        int conjunctionCount = index.getConjunctions().size();
        for (int from = 0; from < conjunctionCount; from += MAX_CHUNK_SIZE) {
            RequestCoverSpace space = RequestCoverSpace.of(
                    conjunctionCount <= MAX_CHUNK_SIZE
                            ? index
                            : new ConjunctionIndex(index.getConjunctions()
                                    .subList(from, Math.min(conjunctionCount, from + MAX_CHUNK_SIZE))),
                    costModel);
            long maxSteps = options.getStepBudget(space) / (1 + conjunctionCount / MAX_CHUNK_SIZE);
            selectedRequests.addAll(space.getRequests(options.strategy()
                    .getOptimizedPlan(space, options.seed(), maxSteps)
                    .plan()));
        }
        Stream<Collection<SearchRequest>> fullScans =
                costModel.capabilities().buildRequests(SearchCondition.TRUE).stream()
                        .filter(request -> index.findCoveredBy(request).getCardinality() == conjunctionCount)
                        .map(List::of);
        return Stream.concat(
                        Stream.of(
                                selectedRequests,
                                new LinkedHashSet<>(Lists.map(index.getConjunctions(), Conjunction::defaultRequest))),
                        fullScans)
                .map(requests -> RequestBatcher.batchRequests(requests, costModel, index))
                .min(Comparator.comparingDouble(this::getTotalCost))
                .orElseThrow();
    }
}
