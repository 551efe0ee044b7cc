package org.roses.core.web;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.roses.core.web.Route.Access;

/**
 * Selects the route of a request: by the first path pattern that matches, in table order, and then by method. Selection
 * allocates no memory, because it is part of serving a cached feed. Immutable.
 */
public final class Router implements HttpHandler {
    private static final Response UNAUTHORIZED = Response.error(
                    401, "This request requires the header 'Authorization: Bearer TOKEN'.")
            .withHeader("WWW-Authenticate", "Bearer");

    private static final Response WRONG_TOKEN = Response.error(
                    401,
                    "The API token is wrong. Use ROSES_TOKEN if it is set, else the data directory's file 'token'.")
            .withHeader("WWW-Authenticate", "Bearer");

    private final List<Route> routes;
    private final PathEntry[] entries;
    private final Predicate<ServerRequest> hasApiToken;

    private record PathEntry(PathPattern pattern, Map<String, Route> routesByMethod, Route defaultRoute) {}

    public Router(List<Route> routes, Predicate<ServerRequest> hasApiToken) {
        Map<String, Map<String, Route>> routesByPath = new LinkedHashMap<>();
        for (Route route : routes) {
            if (routesByPath.computeIfAbsent(route.path(), _ -> new TreeMap<>()).put(route.method(), route) != null) {
                throw new IllegalArgumentException("The route " + route + " is declared twice.");
            }
        }
        this.routes = List.copyOf(routes);
        this.entries = routesByPath.entrySet().stream()
                .map(entry -> createEntry(entry.getKey(), entry.getValue()))
                .toArray(PathEntry[]::new);
        this.hasApiToken = hasApiToken;
    }

    /** If a route of {@code path} requires the API token, the 405 response requires it too. */
    private static PathEntry createEntry(String path, Map<String, Route> routesByMethod) {
        Response notAllowed = Response.methodNotAllowed(routesByMethod.keySet());
        Access access = routesByMethod.values().stream().anyMatch(route -> route.access() == Access.API_TOKEN)
                ? Access.API_TOKEN
                : Access.PUBLIC;
        Route rejection = new Route(Route.ANY_METHOD, path, access, _ -> notAllowed.toCompletedFuture());
        return new PathEntry(
                new PathPattern(path), routesByMethod, routesByMethod.getOrDefault(Route.ANY_METHOD, rejection));
    }

    public List<Route> getRoutes() {
        return routes;
    }

    @Override
    public CompletableFuture<Response> handleRequest(ServerRequest request) {
        String path = request.getPath();
        for (PathEntry entry : entries) {
            if (entry.pattern.matches(path)) {
                return invokeRoute(entry.routesByMethod.getOrDefault(request.getMethod(), entry.defaultRoute), request);
            }
        }
        return Response.notFound().toCompletedFuture();
    }

    private CompletableFuture<Response> invokeRoute(Route route, ServerRequest request) {
        return switch (route.access()) {
            case PUBLIC, FEED_KEY, CALLBACK_TOKEN -> route.handler().handleRequest(request);
            case API_TOKEN ->
                hasApiToken.test(request)
                        ? route.handler()
                                .handleRequest(request)
                                .thenApply(response -> response.withHeader("Cache-Control", "no-store"))
                        : (request.findBearerToken().isPresent() ? WRONG_TOKEN : UNAUTHORIZED).toCompletedFuture();
        };
    }
}
