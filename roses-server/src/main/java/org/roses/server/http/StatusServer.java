package org.roses.server.http;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Optional;
import java.util.function.Supplier;
import org.roses.core.web.Router;
import org.roses.engine.EngineContext;

/** Serves {@code /health} and {@code /metrics} for a process that serves no feeds. */
public final class StatusServer implements AutoCloseable {
    private final HttpServer httpServer;

    /** If {@code token} supplies no value, all requests for the metrics are rejected. */
    public StatusServer(
            Supplier<Optional<String>> storageError,
            Supplier<Optional<String>> token,
            EngineContext context,
            PrometheusMeterRegistry meters) {
        // The process serves no feeds, so a scrape can run on the event loop.
        Router router = new Router(
                new MonitoringHandler(storageError, Optional::empty, meters::scrape, Runnable::run).getRoutes(),
                request -> token.get().filter(request::hasBearerToken).isPresent());
        this.httpServer = new HttpServer(
                context.settings(), new RequestDispatcher(router, context.clock(), meters, context.logger()));
    }

    public String getLocalUrl() {
        return httpServer.getLocalUrl();
    }

    @Override
    public void close() {
        httpServer.close();
    }
}
