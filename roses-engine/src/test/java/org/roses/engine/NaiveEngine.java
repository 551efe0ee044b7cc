package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;
import org.roses.core.catalog.Catalog;
import org.roses.core.fixtures.NaivePredicateEvaluator;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.core.text.UrlEquality;

/**
 * The reference implementation of the "Streams" specification: recomputes every window from all items, for each item.
 */
final class NaiveEngine {
    private final Catalog catalog;
    private final NaivePredicateEvaluator predicateEvaluator = new NaivePredicateEvaluator();
    private final Map<StreamPosition, AnalysedItem> items = new TreeMap<>();

    // For each running feed, the annotations of each of its results.
    private final Map<Identifier, NavigableMap<StreamPosition, Set<Match>>> resultsByFeed = new HashMap<>();

    record Match(String join, StreamPosition position) {}

    /** Marks an item that is in a feed's stream but is not served, because an earlier item has the same id. */
    private static final Match DUPLICATE_ID = new Match("", StreamPosition.END);

    NaiveEngine(Catalog catalog) {
        this.catalog = catalog;
    }

    boolean isRunning(Identifier feed) {
        return resultsByFeed.containsKey(feed);
    }

    void stopFeed(Identifier feed) {
        resultsByFeed.remove(feed);
    }

    /** The feeds that {@code feed} depends on must be running. */
    void startFeed(Identifier feed) {
        resultsByFeed.put(feed, backfillFeeds(getDefinition(feed)));
    }

    /**
     * Records a source's current items, and evaluates the new and edited ones for {@code feeds}, which must be in
     * dependency order.
     */
    void acquireItems(Source source, List<StreamItem> streamItems, List<Identifier> feeds) {
        List<StreamPosition> changedPositions = streamItems.stream()
                .filter(streamItem -> !items.containsKey(streamItem.position())
                        || !items.get(streamItem.position()).getStreamItem().equals(streamItem))
                .map(StreamItem::position)
                .sorted()
                .toList();
        streamItems.stream()
                .filter(streamItem -> !items.containsKey(streamItem.position()))
                .forEach(this::assertServedId);
        streamItems.forEach(streamItem -> items.put(streamItem.position(), new AnalysedItem(streamItem, source)));
        feeds.stream()
                .filter(this::isRunning)
                .forEach(feed -> evaluateItems(changedPositions, getDefinition(feed), resultsByFeed.get(feed)));
    }

    NavigableMap<StreamPosition, Set<Match>> backfillFeeds(PlanNode feed) {
        NavigableMap<StreamPosition, Set<Match>> results = new TreeMap<>();
        evaluateItems(List.copyOf(items.keySet()), feed, results);
        return results;
    }

    NavigableMap<StreamPosition, Set<Match>> getResults(Identifier feed) {
        return resultsByFeed.getOrDefault(feed, new TreeMap<>());
    }

    /** Returns the results newest first, each formatted by {@link #formatItem}. */
    List<String> formatResults(NavigableMap<StreamPosition, Set<Match>> results) {
        return results.descendingMap().entrySet().stream()
                .filter(result -> !result.getValue().contains(DUPLICATE_ID))
                .map(result -> formatItem(items.get(result.getKey())
                        .getStreamItem()
                        .withAnnotations(result.getValue().stream()
                                .map(match -> Annotation.of(match.join(), getItem(match.position())))
                                .toList())))
                .toList();
    }

    /** Omits the title of an annotation whose id occurs in several sources, because any of their titles is valid. */
    static String formatItem(StreamItem streamItem) {
        return streamItem.item().id() + " " + streamItem.item().title()
                + streamItem.annotations().stream()
                        .map(match -> match.joinName() + ":" + match.id()
                                + (!match.id().startsWith("urn:s") ? "" : " " + match.title()))
                        .distinct()
                        .sorted()
                        .toList();
    }

    /** Returns the feed itself if it has a join or distinct, otherwise the stateful feeds that it depends on. */
    Stream<Identifier> findStatefulFeeds(Identifier name) {
        List<Identifier> referencedNames = new ArrayList<>();
        getDefinition(name).forEachLeaf(leaf -> {
            if (leaf instanceof PlanNode.Reference reference) {
                referencedNames.add(reference.name());
            }
        });
        return getDefinition(name).isStateful()
                ? Stream.of(name)
                : referencedNames.stream().flatMap(this::findStatefulFeeds);
    }

    /** Checks the id of a new item. Its first extension element repeats the publisher's id. */
    private void assertServedId(StreamItem streamItem) {
        Item item = streamItem.item();
        String publisherId = item.extensions().getFirst().text();
        List<Item> earlierItems = items.keySet().stream()
                .sorted(Comparator.comparingLong(StreamPosition::itemId))
                .map(this::getItem)
                .filter(other -> other.extensions().getFirst().text().equals(publisherId))
                .toList();
        Optional<String> expectedId = earlierItems.stream()
                .filter(other ->
                        other.title().equalsIgnoreCase(item.title()) || UrlEquality.areEqual(other.link(), item.link()))
                .map(Item::id)
                .findFirst();
        if (earlierItems.isEmpty() || expectedId.isPresent()) {
            assertThat(item.id()).isEqualTo(expectedId.orElse(publisherId));
        } else {
            assertThat(item.id())
                    .startsWith("urn:uuid:")
                    .isNotIn(earlierItems.stream().map(Item::id).toList());
        }
    }

    /** Removes a result. If it was served, the earliest other result with its id is served instead. */
    private void removeResult(StreamPosition position, NavigableMap<StreamPosition, Set<Match>> results) {
        if (!results.remove(position).contains(DUPLICATE_ID)) {
            results.entrySet().stream()
                    .filter(result -> getItem(result.getKey())
                            .id()
                            .equals(getItem(position).id()))
                    .findFirst()
                    .ifPresent(result -> result.getValue().remove(DUPLICATE_ID));
        }
    }

    /** Returns whether the item is in {@code stream} if the joins and distinct of {@code stream} itself keep it. */
    private boolean passesFilters(PlanNode stream, StreamPosition position) {
        return switch (stream) {
            case PlanNode.Distinct distinct -> passesFilters(distinct.input(), position);
            case PlanNode.Join join -> passesFilters(join.main(), position);
            case PlanNode.Filter filter ->
                filter.predicate().test(items.get(position)) && passesFilters(filter.input(), position);
            default -> computeAnnotations(stream, position, Map.of()).isPresent();
        };
    }

    private void evaluateItems(
            List<StreamPosition> positions, PlanNode feed, NavigableMap<StreamPosition, Set<Match>> results) {
        IdentityHashMap<PlanNode, List<StreamPosition>> windows = new IdentityHashMap<>();
        for (StreamPosition position : positions) {
            if (results.containsKey(position) && !passesFilters(feed, position)) {
                removeResult(position, results);
            }
        }
        for (StreamPosition position : positions) {
            if (!results.containsKey(position)) {
                boolean hasUniqueId = results.keySet().stream()
                        .noneMatch(other ->
                                getItem(other).id().equals(getItem(position).id()));
                PlanNode input = feed instanceof PlanNode.Distinct distinct ? distinct.input() : feed;
                computeAnnotations(input, position, windows)
                        .filter(matches -> !(feed instanceof PlanNode.Distinct distinct
                                && isDuplicate(position, distinct, results.navigableKeySet())))
                        .ifPresent(matches -> results.put(
                                position, hasUniqueId ? matches : mergeMatches(matches, Set.of(DUPLICATE_ID))));
            }
        }
    }

    private boolean isDuplicate(
            StreamPosition position, PlanNode.Distinct distinct, NavigableSet<StreamPosition> accepted) {
        Stream<StreamPosition> window = distinct.size() instanceof WindowSize.Count count
                ? Stream.concat(
                        accepted.headSet(position, false).descendingSet().stream()
                                .limit(count.itemCount()),
                        accepted.descendingSet().stream().limit(count.itemCount()))
                : accepted.stream()
                        .filter(other -> Math.abs(other.timestamp() - position.timestamp())
                                < ((WindowSize.Time) distinct.size()).duration().toMillis());
        return window.anyMatch(other -> predicateEvaluator.areDuplicates(
                distinct.field(), distinct.comparator(), items.get(position), items.get(other)));
    }

    /** Returns empty if the item is not in {@code stream}. */
    private Optional<Set<Match>> computeAnnotations(
            PlanNode stream, StreamPosition position, Map<PlanNode, List<StreamPosition>> windows) {
        AnalysedItem item = items.get(position);
        if (stream instanceof PlanNode.Scan scan) {
            return Optional.of(Set.<Match>of())
                    .filter(_ -> scan.location().equals(item.getSource().location()));
        }
        if (stream instanceof PlanNode.Reference reference) {
            PlanNode view = getDefinition(reference.name());
            return view.isStateful()
                    ? Optional.ofNullable(resultsByFeed.get(reference.name()).get(position))
                            .map(matches -> matches.stream()
                                    .filter(match -> !match.equals(DUPLICATE_ID))
                                    .collect(Collectors.toSet()))
                    : computeAnnotations(view, position, windows);
        }
        if (stream instanceof PlanNode.Filter filter) {
            return computeAnnotations(filter.input(), position, windows)
                    .filter(matches -> predicateEvaluator.test(filter.predicate(), item));
        }
        if (stream instanceof PlanNode.Join join) {
            return computeAnnotations(join.main(), position, windows).flatMap(mainMatches -> {
                Set<Match> matches = computeWindow(join.window(), position.timestamp(), windows)
                        .filter(other -> !other.equals(position)
                                && predicateEvaluator.test(join.condition(), item.withWindowItem(items.get(other))))
                        .limit(20)
                        .map(other -> new Match(join.name(), other))
                        .collect(Collectors.toSet());
                boolean accepted = switch (join.kind()) {
                    case INNER -> !matches.isEmpty();
                    case LEFT -> true;
                    case ANTI -> matches.isEmpty();
                };
                return accepted ? Optional.of(mergeMatches(mainMatches, matches)) : Optional.empty();
            });
        }
        return stream.operands().stream()
                .flatMap(operand -> computeAnnotations(operand, position, windows).stream())
                .reduce(NaiveEngine::mergeMatches);
    }

    /** Returns the positions in the window, newest first. */
    private Stream<StreamPosition> computeWindow(
            PlanNode.Window window, long timestamp, Map<PlanNode, List<StreamPosition>> windows) {
        List<StreamPosition> stream = windows.computeIfAbsent(
                window,
                _ -> items.keySet().stream()
                        .filter(position -> computeAnnotations(window.stream(), position, Map.of())
                                .isPresent())
                        .sorted(Comparator.reverseOrder())
                        .toList());
        Stream<StreamPosition> earlierPositions = stream.stream().filter(position -> position.timestamp() <= timestamp);
        return window.size() instanceof WindowSize.Time length
                ? earlierPositions.filter(position ->
                        position.timestamp() > timestamp - length.duration().toMillis())
                : earlierPositions.limit(((WindowSize.Count) window.size()).itemCount());
    }

    private Item getItem(StreamPosition position) {
        return items.get(position).getStreamItem().item();
    }

    private PlanNode getDefinition(Identifier name) {
        return catalog.findDefinition(name).orElseThrow().declaration().expression();
    }

    private static Set<Match> mergeMatches(Set<Match> left, Set<Match> right) {
        return Stream.concat(left.stream(), right.stream()).collect(Collectors.toSet());
    }
}
