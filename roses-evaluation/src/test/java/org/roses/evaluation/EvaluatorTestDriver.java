package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.normalization.NormalForms;
import org.roses.evaluation.retrieval.InMemoryItemReader;
import org.roses.evaluation.retrieval.ItemReader;

/** Keeps a catalog and an evaluator in sync. Background tasks run only when the test requests it. */
public final class EvaluatorTestDriver {
    final Catalog catalog = new Catalog(Map.of());
    final Deque<Runnable> backgroundTasks = new ArrayDeque<>();
    final Evaluator evaluator;
    final Set<Identifier> feeds = new LinkedHashSet<>();

    private final NaiveInterpreter interpreter = new NaiveInterpreter(catalog);
    private final NormalForms normalForms = new NormalForms();
    private ItemReader itemReader = new InMemoryItemReader(this::getSource);
    // As in the store, a feed that is recreated unchanged gets its previous id.
    private final Map<String, Integer> feedIdsByDefinition = new HashMap<>();
    private final List<Identifier> feedNamesById = new ArrayList<>();

    public EvaluatorTestDriver() {
        this(Settings.defaults());
    }

    public EvaluatorTestDriver(Settings settings) {
        this.evaluator = Evaluator.createAdaptive(settings, backgroundTasks::add);
    }

    void runBackgroundTasks() {
        while (!backgroundTasks.isEmpty()) {
            backgroundTasks.remove().run();
        }
    }

    public EvaluatorTestDriver executeScript(String statements) {
        CatalogDiff catalogDiff = Scripts.loadScripts(catalog, Scripts.createApiScript(statements));
        catalogDiff.getRemovedDeclarations().forEach(removed -> feeds.remove(removed.name()));
        catalogDiff.definitions().stream().filter(Definition::isFeed).forEach(feed -> feeds.add(feed.getName()));
        NormalForms.QueryDiff queryDiff = normalForms.applyDiff(
                catalogDiff,
                name -> feedIdsByDefinition.computeIfAbsent(
                        name.getKey() + " "
                                + catalog.findDefinition(name).orElseThrow().digest(),
                        _ -> {
                            feedNamesById.add(name);
                            return feedNamesById.size() - 1;
                        }));
        evaluator.updateQueries(queryDiff.added(), queryDiff.removed());
        return this;
    }

    public EvaluatorTestDriver withSources(int sourceCount) {
        executeScript(IntStream.range(0, sourceCount)
                .mapToObj(sourceId -> "register feed 's" + sourceId + "' as s" + sourceId)
                .collect(joining(";")));
        itemReader = new InMemoryItemReader(
                IntStream.range(0, sourceCount).mapToObj(this::getSource).toList()::get);
        return this;
    }

    Source getSource(int sourceId) {
        return catalog.findSource(new Location.File(Scripts.DIRECTORY.resolve("s" + sourceId), "files/s" + sourceId))
                .orElseThrow();
    }

    List<Identifier> matchItem(int sourceId, StreamItem streamItem) {
        return matchItems(List.of(withSourceId(sourceId, streamItem))).get(0);
    }

    List<List<Identifier>> matchItems(List<StreamItem> streamItems) {
        List<List<Identifier>> matchedFeeds = new ArrayList<>();
        evaluator.matchItems(
                streamItems,
                itemReader,
                (streamItem, matchResult) -> matchedFeeds.add(Arrays.stream(matchResult.feedIds())
                        .mapToObj(feedNamesById::get)
                        .toList()));
        return matchedFeeds;
    }

    /** Asserts that the item's feeds equal those from {@link NaiveInterpreter}, and returns their count. */
    int assertMatchesReference(int sourceId, StreamItem streamItem) {
        return assertMatchesReference(List.of(withSourceId(sourceId, streamItem)));
    }

    /** Asserts the same for items that are matched as one batch, and returns the total match count. */
    int assertMatchesReference(List<StreamItem> streamItems) {
        List<List<Identifier>> matchedFeeds = matchItems(streamItems);
        for (int index = 0; index < streamItems.size(); index++) {
            StreamItem streamItem = streamItems.get(index);
            Set<Identifier> expected = interpreter.findMatchingFeeds(
                    feeds, getSource(streamItem.position().sourceId()), streamItem);
            assertThat(matchedFeeds.get(index).stream().sorted().toList())
                    .as("feeds of %s", streamItem.item())
                    .isEqualTo(expected.stream().sorted().toList());
        }
        return matchedFeeds.stream().mapToInt(List::size).sum();
    }

    static StreamItem withSourceId(int sourceId, StreamItem streamItem) {
        StreamPosition position = streamItem.position();
        return new StreamItem(
                new StreamPosition(position.timestamp(), position.date(), sourceId, position.itemId()),
                streamItem.acquiredAt(),
                streamItem.modifiedAt(),
                streamItem.item());
    }

    public Explanation explainPlan() {
        return explainPlan(Optional.empty(), 1_000_000);
    }

    public Explanation explainPlan(Optional<Identifier> feed, int limit) {
        return evaluator
                .createSnapshot()
                .createExplanation(
                        feed,
                        limit,
                        location -> catalog.findSource(location).orElseThrow().getDisplayName());
    }
}
