package org.roses.acquisition.fetch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Source;
import org.roses.core.web.WebClient;

/** Fetches documents from files and over HTTP. Thread-safe. */
public final class Fetcher implements WebClient, AutoCloseable {

    private final Settings settings;
    private final Map<String, String> environment;
    private final Clock clock;
    private final List<X509Certificate> additionalRoots;
    private final int maxDocumentSize;
    private final HostBackoffRegistry hostBackoffs;
    private final MemoryBudget memoryBudget =
            new MemoryBudget(Runtime.getRuntime().maxMemory());
    private final ExecutorService fileExecutor = Executors.newCachedThreadPool(Threads.createThreadFactory("file"));

    // A read from a pipe or an unresponsive mount may block forever, so each path has at most one read in progress.
    private final Set<Path> pathsBeingRead = ConcurrentHashMap.newKeySet();

    // Initialized lazily: Netty is slow to start, and many runs read only files.
    private @Nullable WebFetcher webFetcher;

    public Fetcher(Settings settings, Map<String, String> environment, Clock clock) {
        this.settings = settings;
        this.environment = environment;
        this.clock = clock;
        this.additionalRoots = ServerTrustManager.readAdditionalRoots(settings);
        this.hostBackoffs = new HostBackoffRegistry(clock);
        this.maxDocumentSize = settings.get(Setting.MAX_DOCUMENT_SIZE);
    }

    /**
     * Fetches a document and passes the result to {@code handler} on {@code executor}, after waiting there for memory
     * budget. The whole document is in memory only while {@code handler} runs.
     */
    public <T> CompletableFuture<T> fetchDocument(
            FetchRequest request, Executor executor, Function<FetchResult, T> handler) {
        SpillingBuffer body = new SpillingBuffer(memoryBudget, maxDocumentSize);
        return (request.location() instanceof Location.Remote remote
                        ? getWebFetcher().fetchDocument(request, remote, body)
                        : fetchFile((Location.File) request.location(), body))
                .thenApplyAsync(resultBuilder -> handler.apply(resultBuilder.build(body)), executor)
                .whenComplete((result, failure) -> body.close());
    }

    /** Passes a pushed document to {@code handler}, under the same size and memory limits as a fetched one. */
    public <T> T processPushedDocument(byte[] document, Function<byte[], T> handler) {
        try (SpillingBuffer body = new SpillingBuffer(memoryBudget, maxDocumentSize)) {
            body.write(document);
            return handler.apply(body.readDocument(""));
        }
    }

    @Override
    public CompletableFuture<ClientResponse> sendRequest(ClientRequest call) {
        return getWebFetcher().createHttpClient().sendRequest(call);
    }

    public HostBackoffRegistry getHostBackoffs() {
        return hostBackoffs;
    }

    /**
     * Posts {@code form} to a URL that {@code source} advertises. Completes with the error message if the request
     * fails, otherwise empty.
     */
    public CompletableFuture<Optional<String>> postForm(Source source, Location.Remote url, Map<String, String> form) {
        return getWebFetcher().postForm(source, url, form);
    }

    private CompletableFuture<FetchResultBuilder> fetchFile(Location.File file, SpillingBuffer body) {
        Duration timeout = settings.get(Setting.FETCH_TIMEOUT);
        FetchResultBuilder timedOut = unusedBody ->
                FetchResult.Failed.ofNoResponse(NetworkErrorFormatter.formatFailure(new TimeoutException(), timeout));
        return pathsBeingRead.add(file.path())
                ? CompletableFuture.supplyAsync(() -> readFile(file, body), fileExecutor)
                        .completeOnTimeout(timedOut, timeout.toMillis(), TimeUnit.MILLISECONDS)
                : CompletableFuture.completedFuture(timedOut);
    }

    private FetchResultBuilder readFile(Location.File file, SpillingBuffer body) {
        try (InputStream input = Files.newInputStream(file.path())) {
            body.writeAll(input);
            return buffer -> new FetchResult.Document(
                    file,
                    Optional.empty(),
                    buffer.readDocument(""),
                    "",
                    DocumentSnapshot.CacheValidators.NONE,
                    Map.of());
        } catch (IOException failure) {
            return unusedBody -> new FetchResult.Failed(RosesException.getReason(failure));
        } finally {
            pathsBeingRead.remove(file.path());
        }
    }

    private synchronized WebFetcher getWebFetcher() {
        if (webFetcher == null) {
            webFetcher = new WebFetcher(
                    settings,
                    new HttpConnectionFactory(settings, environment, additionalRoots, _ -> {}),
                    clock,
                    hostBackoffs);
        }
        return webFetcher;
    }

    @Override
    public synchronized void close() {
        fileExecutor.shutdownNow();
        if (webFetcher != null) {
            webFetcher.close();
        }
    }
}
