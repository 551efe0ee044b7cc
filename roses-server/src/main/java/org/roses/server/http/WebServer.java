package org.roses.server.http;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.roses.acquisition.push.WebSubCallbackHandler;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.ConcurrencyLimiter;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Router;
import org.roses.core.web.ServerInfo;
import org.roses.dissemination.push.EventStreamHandler;
import org.roses.dissemination.push.WebSubHub;
import org.roses.dissemination.serve.FeedHandler;
import org.roses.dissemination.serve.FeedPageFactory;
import org.roses.engine.EngineContext;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiRoutes;
import org.roses.querybuilder.StaticFileHandler;

/**
 * The HTTP server of a process that serves feeds, with its route table.
 *
 * <p>Routing and cached responses run on the event loops. Each API request runs on a virtual thread. Feed pages,
 * exports and metrics are rendered on a pool of platform threads, which keeps CPU-bound work and native SQLite calls
 * for feed readers off the carrier threads. One limit bounds the running tasks of both kinds.
 */
public final class WebServer implements ServerInfo, AutoCloseable {
    private static final int MAX_RUNNING_TASKS =
            Math.max(2, Runtime.getRuntime().availableProcessors());
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(30);
    private static final Response LOADING =
            Response.error(503, "The scripts are being loaded.").withHeader("Retry-After", "1");

    private final ConcurrencyLimiter limiter = new ConcurrencyLimiter(MAX_RUNNING_TASKS);
    private final ExecutorService renderPool =
            Executors.newFixedThreadPool(MAX_RUNNING_TASKS, Threads.createThreadFactory("http-worker"));
    private final RequestDispatcher dispatcher;
    private final HttpServer httpServer;
    private final MutableServerInfo serverInfo;
    private final EventStreamHandler eventStreams;
    private final WebSubHub hub;
    private final Router router;

    /** The token is unknown until {@link #open} is called. No request reaches a route before that. */
    private static final class MutableServerInfo implements ServerInfo {
        private final String baseUrl;
        private volatile String token = "";

        MutableServerInfo(String baseUrl) {
            this.baseUrl = baseUrl;
        }

        @Override
        public String getBaseUrl() {
            return baseUrl;
        }

        @Override
        public String getToken() {
            return token;
        }
    }

    /** Binds the port, and responds with 503 until {@link #open} is called. */
    public WebServer(EngineService engine, EngineContext context, PrometheusMeterRegistry meters) {
        Settings settings = context.settings();
        this.dispatcher =
                new RequestDispatcher(_ -> LOADING.toCompletedFuture(), context.clock(), meters, context.logger());
        this.httpServer = new HttpServer(settings, dispatcher);
        String configuredUrl = context.getBaseUrl();
        var info = new MutableServerInfo(configuredUrl.isEmpty() ? httpServer.getLocalUrl() : configuredUrl);
        this.serverInfo = info;

        FeedPageFactory pageFactory =
                new FeedPageFactory(engine.getFeedReader(), info, settings.get(Setting.HUB_SUBSCRIBERS) > 0);
        this.eventStreams = EventStreamHandler.start(engine.getFeedReader(), info, context.logger(), meters);
        this.hub = engine.getDeliveryService().openHub(pageFactory);
        Gauge.builder("roses.hub.subscribers", hub, WebSubHub::size)
                .description("WebSub subscriptions to our feeds")
                .register(meters);
        SourceMetrics sourceMetrics = new SourceMetrics(settings, meters);
        FeedCostMetrics costMetrics = new FeedCostMetrics(engine, meters);
        Supplier<String> scraper = () -> {
            costMetrics.updateGauges();
            sourceMetrics.updateGauges(engine.getSources());
            return meters.scrape();
        };

        // The first matching pattern wins, so a wildcard pattern follows the patterns that it overlaps.
        Executor renderExecutor = limiter.limitExecutor(renderPool);
        List<Route> routes = new ArrayList<>();
        routes.add(eventStreams.getRoute());
        routes.add(new FeedHandler(pageFactory, settings, context.clock(), renderExecutor, meters).getRoute());
        routes.add(hub.createRoute());
        routes.addAll(WebSubCallbackHandler.createRoutes(engine.getCallbackHandler()));
        routes.addAll(
                new MonitoringHandler(engine::getStorageError, engine::findStall, scraper, renderExecutor).getRoutes());
        routes.addAll(new OpmlExport(engine, info, renderExecutor).getRoutes());
        routes.addAll(ApiRoutes.createRoutes(engine, info, settings, context.clock(), limiter));
        routes.addAll(new StaticFileHandler().getRoutes());
        this.router = new Router(routes, request -> request.hasBearerToken(info.getToken()));
    }

    /** Starts routing requests. */
    public void open(String apiToken) {
        serverInfo.token = apiToken;
        hub.resumeSubscriptions();
        dispatcher.setHandler(router);
    }

    @Override
    public String getBaseUrl() {
        return serverInfo.getBaseUrl();
    }

    @Override
    public String getToken() {
        return serverInfo.getToken();
    }

    /** Returns the route table, in matching order. */
    public List<Route> getRoutes() {
        return router.getRoutes();
    }

    public int getPort() {
        return httpServer.getPort();
    }

    @Override
    public void close() {
        eventStreams.close();
        httpServer.close();
        Threads.shutdownAndAwait(renderPool);
        limiter.awaitIdle(SHUTDOWN_TIMEOUT);
    }
}
