package org.roses.engine.read;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.roses.core.Threads;
import org.roses.core.feed.ServedFeed;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.Script;
import org.roses.core.text.Literals;
import org.roses.dissemination.serve.FeedReader;
import org.roses.engine.catalog.CatalogState;
import org.roses.evaluation.preview.Preview;
import org.roses.evaluation.preview.PreviewPlan;
import org.roses.evaluation.preview.Previewer;
import org.roses.evaluation.preview.TimeBudget;

/** Runs previews on a dedicated thread pool, so that a slow preview does not block feed readers. */
public final class PreviewService implements AutoCloseable {
    private final ExecutorService executor = Executors.newFixedThreadPool(
            Runtime.getRuntime().availableProcessors(), Threads.createThreadFactory("preview"));
    private final CatalogState catalogState;
    private final SqliteItemReader itemReader;
    private final FeedReader feedReader;
    private final SourceMonitor sourceMonitor;
    private final double timeoutNanos;

    public PreviewService(
            CatalogState catalogState,
            SqliteItemReader itemReader,
            FeedReader feedReader,
            SourceMonitor sourceMonitor,
            Settings settings) {
        this.feedReader = feedReader;
        this.catalogState = catalogState;
        this.itemReader = itemReader;
        this.sourceMonitor = sourceMonitor;
        this.timeoutNanos = settings.get(Setting.PREVIEW_MILLIS) * 1e6;
    }

    public CompletableFuture<PreviewResult> previewFeed(Script statement, int limit, Optional<String> itemId) {
        return CompletableFuture.supplyAsync(
                () -> {
                    PreviewPlan plan = catalogState.createPreviewPlan(statement);
                    sourceMonitor.markPreviewed(plan.getSources());

                    boolean allBackfilled = plan.getInputFeedNames().stream()
                            .allMatch(view -> feedReader
                                    .findFeed(view)
                                    .filter(ServedFeed::backfilled)
                                    .isPresent());
                    Preview preview = itemReader.withReadLock(() -> new Previewer(plan, itemReader, this::startBudget)
                            .runPreview(
                                    limit,
                                    itemId.map(itemReader::findPositionsById).orElse(List.of())));
                    return new PreviewResult(allBackfilled ? preview : preview.asPartial(), getUnreadSources(plan));
                },
                executor);
    }

    /** Uses {@code System.nanoTime}, because the engine's clock may be adjusted or stopped. */
    private TimeBudget startBudget() {
        long startNanos = System.nanoTime();
        return () -> executor.isShutdown() ? Double.POSITIVE_INFINITY : (System.nanoTime() - startNanos) / timeoutNanos;
    }

    private List<String> getUnreadSources(PreviewPlan plan) {
        return plan.getSources().stream()
                .filter(source -> sourceMonitor
                        .findStatus(source)
                        .flatMap(status -> status.state().snapshot())
                        .isEmpty())
                .map(source -> sourceMonitor
                        .findStatus(source)
                        .map(status -> status.source().getDisplayName())
                        .orElse(Literals.quoteString(source.toString())))
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
