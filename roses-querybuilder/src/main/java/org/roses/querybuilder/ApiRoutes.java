package org.roses.querybuilder;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.roses.core.Lists;
import org.roses.core.Resources;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.ScriptException;
import org.roses.core.web.ConcurrencyLimiter;
import org.roses.core.web.PathPattern;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerInfo;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.Errors;
import org.roses.querybuilder.ApiBodies.ScriptError;

/** Declares the routes under {@code /api}, and runs their handlers on virtual threads. */
public final class ApiRoutes {
    private static final byte[] NO_BODY = {};

    private final List<Route> routes = new ArrayList<>();
    private final int maxRequestSize;
    private final ConcurrencyLimiter limiter;
    private final Executor executor;

    /** A blocking handler. It returns a {@link Response}, or a record that is sent as JSON with status 200. */
    private interface Handler extends Function<ApiRequest, Record> {}

    private ApiRoutes(int maxRequestSize, ConcurrencyLimiter limiter) {
        this.maxRequestSize = maxRequestSize;
        this.limiter = limiter;
        this.executor = limiter.limitExecutor(
                task -> Thread.ofVirtual().name("roses-api").start(task));
    }

    /** The last routes match every path under {@code /api}, so that an unknown path also requires the token. */
    public static List<Route> createRoutes(
            EngineService engine, ServerInfo serverInfo, Settings settings, Clock clock, ConcurrencyLimiter limiter) {
        ApiRoutes api = new ApiRoutes(settings.get(Setting.MAX_REQUEST_SIZE), limiter);

        StatementsApi statements = new StatementsApi(engine, serverInfo);
        api.addBodyRoute("POST", "/api/statements", statements::executeStatements);
        api.addRoute("GET", "/api/script", _ -> statements.exportScript());

        FeedsApi feeds = new FeedsApi(engine, serverInfo);
        DropHandler feedDrops = new DropHandler(engine, "feed");
        api.addRoute("GET", "/api/feeds", feeds::listFeeds);
        api.addRoute("GET", "/api/feeds/{name}", feeds::getFeed);
        api.addBodyRoute("PUT", "/api/feeds/{name}", statements::replaceFeed);
        api.addRoute("DELETE", "/api/feeds/{name}", feedDrops::dropDeclaration);
        api.addRoute("GET", "/api/feeds/{name}/dependents", feedDrops::listDependents);
        api.addRoute("POST", "/api/feeds/{name}/key", feeds::replaceKey);

        SourcesApi sources = new SourcesApi(engine, clock);
        CreateSourceHandler sourceCreation = new CreateSourceHandler(engine);
        DropHandler sourceDrops = new DropHandler(engine, "source");
        api.addRoute("GET", "/api/sources", sources::listSources);
        api.addBodyRoute("POST", "/api/sources", sourceCreation::createFromUrl);
        api.addBodyRoute("POST", "/api/lists", sourceCreation::createFromOpml);
        api.addRoute("GET", "/api/sources/{name}", sources::getSource);
        api.addRoute("DELETE", "/api/sources/{name}", sourceDrops::dropDeclaration);
        api.addRoute("GET", "/api/sources/{name}/dependents", sourceDrops::listDependents);
        api.addRoute("GET", "/api/sources/{name}/activity", sources::getActivity);
        api.addRoute("POST", "/api/sources/{name}/refresh", sources::refreshSource);

        SubscriptionsApi subscriptions = new SubscriptionsApi(engine, clock);
        api.addRoute("GET", "/api/subscriptions", subscriptions::listSubscriptions);
        api.addBodyRoute("POST", "/api/subscriptions", statements::createSubscription);
        api.addRoute("GET", "/api/subscriptions/{name}", subscriptions::getSubscription);
        api.addRoute("DELETE", "/api/subscriptions/{name}", new DropHandler(engine, "subscription")::dropDeclaration);
        api.addRoute("POST", "/api/subscriptions/{name}/retry", subscriptions::retrySubscription);
        api.addRoute("POST", "/api/subscriptions/{name}/secret", subscriptions::replaceSecret);
        String deadLetters = "/api/subscriptions/{name}/dead-letters";
        api.addRoute("GET", deadLetters, subscriptions::listDeadLetters);
        api.addRoute("DELETE", deadLetters, subscriptions::discardDeadLetters);
        api.addRoute("POST", deadLetters + "/replay", subscriptions::replayDeadLetters);
        api.addRoute("DELETE", deadLetters + "/{id}", subscriptions::discardDeadLetter);
        api.addRoute("POST", deadLetters + "/{id}/replay", subscriptions::replayDeadLetter);

        LanguageApi language = new LanguageApi(engine);
        api.addRoute("GET", "/api/keywords", _ -> language.listKeywords());
        api.addBodyRoute("POST", "/api/parse", language::parseStatement);
        api.addBodyRoute("POST", "/api/print", language::printForm);
        api.addBodyRoute("POST", "/api/complete", language::completeStatement);

        api.addBodyRoute("POST", "/api/preview", new PreviewApi(engine, clock)::previewFeed);
        api.addRoute("GET", "/api/plan", new PlanApi(engine)::getPlan);
        api.addRoute("GET", "/api/openapi.yaml", _ -> getOpenApiDocument());
        api.addRoute(Route.ANY_METHOD, "/api", _ -> Response.notFound());
        api.addRoute(Route.ANY_METHOD, "/api/{path...}", _ -> Response.notFound());
        return api.routes;
    }

    private void addRoute(String method, String path, Handler handler) {
        addRoute(method, path, false, handler);
    }

    private void addBodyRoute(String method, String path, Handler handler) {
        addRoute(method, path, true, handler);
    }

    /** The event loop reads the body, so a slow upload holds neither a thread nor a permit. */
    private void addRoute(String method, String path, boolean hasBody, Handler handler) {
        PathPattern pattern = new PathPattern(path);
        routes.add(new Route(method, path, Access.API_TOKEN, request -> {
            CompletableFuture<byte[]> body =
                    hasBody ? request.readBody(maxRequestSize) : CompletableFuture.completedFuture(NO_BODY);
            return body.thenApplyAsync(
                    bytes -> invokeHandler(handler, new ApiRequest(request, pattern, bytes, limiter)), executor);
        }));
    }

    private static Response invokeHandler(Handler handler, ApiRequest request) {
        try {
            Record result = handler.apply(request);
            return result instanceof Response response ? response : Json.createResponse(200, result);
        } catch (ScriptException exception) {
            List<ScriptError> errors = Lists.map(
                    exception.getDiagnostics(),
                    error -> new ScriptError(
                            error.position().getLine(), error.position().getColumn(), error.message()));
            return Json.createResponse(400, new Errors(errors));
        }
    }

    private static Response getOpenApiDocument() {
        return Response.of(
                200,
                "application/yaml",
                Resources.readBytes(ApiRoutes.class, "openapi.yaml").orElseThrow());
    }
}
