package org.roses.engine.batch;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.MemoryLimits;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.Subscription;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.PositionAssigner;
import org.roses.core.item.StreamItem;
import org.roses.core.source.PollResult;
import org.roses.core.source.PublicFeedRedactor;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.text.SpellingSuggester;
import org.roses.dissemination.render.FeedPage;
import org.roses.engine.EngineContext;
import org.roses.engine.pipeline.PositionStage;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.normalization.NormalForms;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.pull.SearchPlan;
import org.roses.evaluation.pull.SearchPlanner;
import org.roses.evaluation.statistics.StatisticsCollector;

/** A set of validated scripts that can be explained or run once. */
public final class BatchJob {
    private final EngineContext context;
    private final Catalog catalog;
    private final CatalogDiff diff;
    private final ItemSpool spool;
    private final SearchPlanner pullPlanner;
    private final List<Declaration.OfFeed> feeds;
    private final List<Declaration.OfFeed> subscriptions;

    /**
     * Validates {@code scripts} without network access.
     *
     * @throws ScriptException with all errors
     */
    public BatchJob(List<Script> scripts, EngineContext context) {
        this(scripts, context, new ItemSpool(MemoryLimits.RUN_ITEM_BYTES));
    }

    BatchJob(List<Script> scripts, EngineContext context, ItemSpool spool) {
        this.context = context;
        this.spool = spool;
        this.catalog = new Catalog(context.environment());
        this.diff = catalog.prepareUpdate(scripts);
        SearchPlanner.validateChange(diff);
        catalog.apply(diff);
        this.pullPlanner = new SearchPlanner(context.settings());
        pullPlanner.applyChange(diff);
        Map<Boolean, List<Declaration.OfFeed>> streams = diff.declared().stream()
                .filter(Declaration.OfFeed.class::isInstance)
                .map(Declaration.OfFeed.class::cast)
                .collect(Collectors.partitioningBy(
                        stream -> stream.subscription().isPresent()));
        this.feeds = requireNonNull(streams.get(false));
        this.subscriptions = requireNonNull(streams.get(true));
    }

    /** Returns the feeds in declaration order. */
    public List<Declaration.OfFeed> getFeeds() {
        return feeds;
    }

    /** Returns the streams of the subscriptions, which can be selected like feeds. */
    public List<Declaration.OfFeed> getSubscriptions() {
        return subscriptions;
    }

    public List<Source> getSources() {
        return diff.sources();
    }

    public Declaration.OfFeed getFeed(String name) {
        Identifier feedName = new Identifier(name);
        return feeds.stream()
                .filter(feed -> feed.name().equals(feedName))
                .findAny()
                .orElseThrow(() -> new RosesException("No feed is named '" + name + "'."
                        + SpellingSuggester.formatSuggestion(
                                name, feeds.stream().map(feed -> feed.name().toString()))));
    }

    /** Returns the sources of a feed's main stream, and the sources of each window that the feed depends on. */
    public Stream<Set<Location>> getInputs(Identifier feed) {
        return catalog.findInputSources(feed);
    }

    /** Returns the label of a source in plan output. */
    public String getLabel(Location location) {
        return catalog.findSource(location).orElseThrow().getDisplayName();
    }

    /** Polls each source once. If only some feeds are selected, polls only the sources that they require. */
    public List<PollResult> pollSources(List<Declaration.OfFeed> selectedFeeds, ProgressListener progressListener) {
        boolean allSelected = selectedFeeds.stream()
                        .filter(feed -> feed.subscription().isEmpty())
                        .count()
                == feeds.size();
        Set<Location> requiredSources = allSelected ? Set.of() : catalog.findSourceLocations(getNames(selectedFeeds));
        try (progressListener;
                OneShotPoller poller = new OneShotPoller(context, spool, progressListener)) {
            return poller.pollSources(
                    getSources().stream()
                            .filter(source -> allSelected || requiredSources.contains(source.location()))
                            .toList(),
                    (search, otherPolls) -> planSearch(search, selectedFeeds, List.of(), otherPolls));
        }
    }

    /** Returns the requests that would be sent to each search source after {@code polls}. */
    public List<Explanation.Search> explainSearches(
            List<Declaration.OfFeed> selectedFeeds, List<PollResult> polls, int limit) {
        return getSources().stream()
                .filter(Source::isSearch)
                .map(search -> {
                    List<SearchRequestState> history = polls.stream()
                            .filter(poll -> poll.source().equals(search))
                            .flatMap(poll -> poll.state().searchRequests().stream())
                            .toList();
                    return planSearch(search, selectedFeeds, history, polls)
                            .createExplanation(search.getDisplayName(), limit);
                })
                .filter(search -> search.needs() > 0)
                .toList();
    }

    /** A source that has not been polled counts as one main item. */
    private SearchPlan planSearch(
            Source search,
            List<Declaration.OfFeed> selectedFeeds,
            List<SearchRequestState> history,
            List<PollResult> otherPolls) {
        Set<Identifier> usedNames = catalog.findReachableNames(getNames(selectedFeeds));
        return pullPlanner.createPlan(
                search,
                usedNames::contains,
                history,
                inputs -> otherPolls.isEmpty()
                        ? inputs.size()
                        : otherPolls.stream()
                                .filter(poll -> poll.source().isIncludedIn(inputs))
                                .flatMap(poll -> poll.changes().stream())
                                .mapToInt(itemChanges -> itemChanges.newItems().size())
                                .sum());
    }

    /**
     * Builds a plan from the polled items and evaluates them. All items get the current time as acquisition time,
     * regardless of response order.
     */
    public BatchResults run(List<Declaration.OfFeed> selectedFeeds, List<PollResult> polls) {
        long now = context.clock().millis();
        PositionStage positionStage = new PositionStage(new PositionAssigner(now, 0), (_, _) -> Optional.empty());
        for (int sourceId = 0; sourceId < polls.size(); sourceId++) {
            PollResult.ItemChanges changes = polls.get(sourceId).changes().orElse(null);
            if (changes != null) {
                positionStage.addInitialItems(
                        sourceId, spool.getStubs(changes.newItems()), changes.getDefaultTimestamp(now));
            }
        }
        List<StreamItem> streamItems = positionStage.build().getItems();
        List<Source> sources = polls.stream().map(PollResult::source).toList();
        Evaluator evaluator = Evaluator.createFixed(PlanOptions.of(context.settings()));
        UnaryOperator<StreamItem> contentLoader = spool.createContentLoader(streamItems);
        for (int index = 0; index < streamItems.size(); index++) {
            StreamItem streamItem = streamItems.get(index);
            boolean isSampled = streamItems.size() - index <= StatisticsCollector.MAX_SAMPLE_SIZE;
            evaluator.recordItem(
                    sources.get(streamItem.position().sourceId()),
                    isSampled ? contentLoader.apply(streamItem) : streamItem);
        }
        evaluator.updateQueries(getRequiredQueries(selectedFeeds), List.of());
        Map<Location, PollResult> pollsBySource = new HashMap<>();
        polls.forEach(poll -> pollsBySource.put(poll.source().location(), poll));
        return new BatchResults(
                streamItems,
                spool.isEmpty() ? Optional.empty() : Optional.of(contentLoader),
                sources,
                evaluator,
                selectedFeeds.size(),
                feed -> isPublic(selectedFeeds.get(feed))
                        ? createRedactor(selectedFeeds.get(feed), sources::get)
                        : UnaryOperator.identity(),
                (feed, results) -> createPage(selectedFeeds.get(feed), pollsBySource, results));
    }

    private PublicFeedRedactor createRedactor(Declaration.OfFeed stream, IntFunction<Source> sourceLookup) {
        Set<String> warnings = new HashSet<>();
        return new PublicFeedRedactor(sourceLookup, Map.of(), context.settings(), warning -> {
            if (warnings.add(warning)) {
                context.logger().warn("warning: {} '{}': {}", stream.getKind(), stream.name(), warning);
            }
        });
    }

    private boolean isPublic(Declaration.OfFeed stream) {
        return stream.hasPublicOutput(name -> catalog.findDefinition(name).map(Definition::declaration));
    }

    /** The page of a subscription has the name and title of its feed. */
    private FeedPage createPage(
            Declaration.OfFeed stream, Map<Location, PollResult> pollsBySource, List<StreamItem> results) {
        Function<Identifier, Optional<Declaration>> findDeclaration =
                name -> catalog.findDefinition(name).map(Definition::declaration);
        Declaration.OfFeed displayedFeed = stream.subscription()
                .map(Subscription::feed)
                .flatMap(findDeclaration)
                .filter(Declaration.OfFeed.class::isInstance)
                .map(Declaration.OfFeed.class::cast)
                .orElse(stream);
        return FeedPage.ofUnservedFeed(
                displayedFeed,
                stream.expression()
                        .findSingleSource(name -> findDeclaration.apply(name).map(Declaration::expression))
                        .map(pollsBySource::get)
                        .flatMap(poll -> poll.changes()
                                .flatMap(PollResult.ItemChanges::metadata)
                                .map(metadata -> isPublic(stream)
                                        ? createRedactor(stream, _ -> poll.source())
                                                .redactMetadata(0, metadata)
                                        : metadata))
                        .orElse(FeedMetadata.NONE),
                results);
    }

    /**
     * Returns the selected feeds, with their indexes as ids, and the feeds whose joins or {@code distinct} they depend
     * on.
     */
    private List<StandingQuery> getRequiredQueries(List<Declaration.OfFeed> selectedFeeds) {
        Map<Identifier, Integer> feedIds = new HashMap<>();
        Stream.of(selectedFeeds, feeds, subscriptions)
                .flatMap(List::stream)
                .forEach(feed -> feedIds.putIfAbsent(feed.name(), feedIds.size()));
        NormalForms normalForms = new NormalForms();
        List<StandingQuery> allQueries = normalForms
                .applyDiff(diff, name -> requireNonNull(feedIds.get(name)))
                .added();
        if (selectedFeeds.size() == allQueries.size()) {
            return allQueries;
        }
        Set<PlanNode.FeedOutput> usedOutputs = PlanInputs.ofTransitive(
                        Lists.map(getNames(selectedFeeds), normalForms::getNormalForm))
                .outputs();
        return allQueries.stream()
                .filter(feed -> feed.getTargetId() < selectedFeeds.size()
                        || feed.getOutput().filter(usedOutputs::contains).isPresent())
                .toList();
    }

    private static List<Identifier> getNames(List<Declaration.OfFeed> feeds) {
        return feeds.stream().map(Declaration::name).toList();
    }
}
