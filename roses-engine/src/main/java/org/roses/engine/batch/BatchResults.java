package org.roses.engine.batch;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.Annotation;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.dissemination.render.FeedPage;
import org.roses.engine.pipeline.ArticleIds;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.EvaluationStage;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.engine.pipeline.ReplayQueue;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.evaluation.retrieval.InMemoryItemReader;

/** The results of polling the sources once and evaluating their items. */
public final class BatchResults {
    private final Evaluator evaluator;
    private final BiFunction<Integer, List<StreamItem>, FeedPage> pageFactory;
    private final IntFunction<UnaryOperator<StreamItem>> redactorFactory;
    private final Map<StreamPosition, StreamItem> items = new HashMap<>();
    private final Optional<UnaryOperator<StreamItem>> contentLoader;
    // The results of each feed, oldest first.
    private final List<List<Result>> matches;

    private record Result(StreamItem streamItem, Int2ObjectMap<List<JoinMatch>> joins) {}

    /**
     * A feed's id in the evaluator is its index among the selected feeds. An item's source id is an index into
     * {@code sources}. {@code contentLoader} is present if some of {@code streamItems} are stubs of an {@link ItemSpool}.
     */
    BatchResults(
            List<StreamItem> streamItems,
            Optional<UnaryOperator<StreamItem>> contentLoader,
            List<Source> sources,
            Evaluator evaluator,
            int feedCount,
            IntFunction<UnaryOperator<StreamItem>> redactorFactory,
            BiFunction<Integer, List<StreamItem>, FeedPage> pageFactory) {
        this.redactorFactory = redactorFactory;
        this.contentLoader = contentLoader;
        this.evaluator = evaluator;
        this.pageFactory = pageFactory;
        this.matches =
                Stream.<List<Result>>generate(ArrayList::new).limit(feedCount).toList();
        InMemoryItemReader itemReader = new InMemoryItemReader(sources::get);
        ArticleIds.assignIds(streamItems, sources::get).forEach(item -> items.put(item.position(), item));
        ReplayQueue queue = new ReplayQueue(evaluator, itemReader, position -> loadContent(getItem(position)));
        queue.addItems(Lists.map(streamItems, StreamItem::position));
        while (queue.hasNextBatch()) {
            ItemBatch batch = ItemBatch.of(queue.readNextBatch(), ChangeKind.NEW);
            for (ResultBatch.Entry entry :
                    EvaluationStage.evaluateBatch(evaluator, batch, itemReader).entries()) {
                Result result = new Result(
                        getItem(entry.item().position()), entry.matches().getJoinMatchesByFeed());
                Arrays.stream(entry.matches().feedIds())
                        .filter(feedIndex -> feedIndex < feedCount)
                        .forEach(feedIndex -> matches.get(feedIndex).add(result));
            }
        }
    }

    /** Returns one page with all results for each feed, in selection order. */
    public Iterable<FeedPage> getPages() {
        return () -> IntStream.range(0, matches.size()).mapToObj(this::getPage).iterator();
    }

    /** Returns the executed plan with its observed cost. */
    public PlanSnapshot getPlan() {
        return evaluator.createSnapshot();
    }

    /** Returns a page with all results of the selected feed at {@code feedIndex}. */
    public FeedPage getPage(int feedIndex) {
        UnaryOperator<StreamItem> redactor = redactorFactory.apply(feedIndex);
        Set<String> ids = new HashSet<>();
        List<Result> results = matches.get(feedIndex).stream()
                .filter(result -> ids.add(result.streamItem().item().id()))
                .toList()
                .reversed();
        Function<Result, StreamItem> itemFactory = result -> redactor.apply(loadContent(result.streamItem())
                .withAnnotations(Annotation.of(
                        result.joins().getOrDefault(feedIndex, List.of()),
                        position -> redactor.apply(getItem(position)).item())));
        return pageFactory.apply(
                feedIndex,
                contentLoader.isPresent() ? Lists.mapLazily(results, itemFactory) : Lists.map(results, itemFactory));
    }

    private StreamItem getItem(StreamPosition position) {
        return requireNonNull(items.get(position));
    }

    private StreamItem loadContent(StreamItem streamItem) {
        return contentLoader.isPresent() ? contentLoader.get().apply(streamItem) : streamItem;
    }
}
