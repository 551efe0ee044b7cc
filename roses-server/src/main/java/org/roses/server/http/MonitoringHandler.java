package org.roses.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;

/** Handles {@code /health} and {@code /metrics}. {@code scraper} is called on {@code executor}. */
record MonitoringHandler(
        Supplier<Optional<String>> storageError,
        Supplier<Optional<String>> stall,
        Supplier<String> scraper,
        Executor executor) {
    private static final Response HEALTHY =
            Response.of(200, "application/json", "{\"status\":\"ok\"}\n".getBytes(UTF_8));

    List<Route> getRoutes() {
        return List.of(
                new Route("GET", "/health", Access.PUBLIC, _ -> getHealth().toCompletedFuture()),
                new Route(
                        "GET",
                        "/metrics",
                        Access.API_TOKEN,
                        _ -> CompletableFuture.supplyAsync(this::getMetrics, executor)));
    }

    /** The response omits the cause of an error, because this path requires no token. */
    private Response getHealth() {
        return storageError.get().isPresent()
                ? Response.error(503, "New items cannot be stored.")
                : stall.get().map(message -> Response.error(503, message)).orElse(HEALTHY);
    }

    private Response getMetrics() {
        return Response.of(
                200, "text/plain; version=0.0.4; charset=utf-8", scraper.get().getBytes(UTF_8));
    }
}
