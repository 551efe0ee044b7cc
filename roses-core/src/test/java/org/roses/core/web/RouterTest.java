package org.roses.core.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.fixtures.FakeRequest;
import org.roses.core.web.Route.Access;

class RouterTest {
    private final List<Route> routes = List.of(
            createRoute("GET", "/feeds/{name}/events", Access.FEED_KEY),
            createRoute("GET", "/feeds/{file...}", Access.FEED_KEY),
            createRoute("GET", "/", Access.PUBLIC),
            createRoute("PUT", "/api/feeds/{name}", Access.API_TOKEN),
            createRoute("GET", "/api/feeds/{name}", Access.API_TOKEN),
            createRoute(Route.ANY_METHOD, "/api/{path...}", Access.API_TOKEN));
    private final Router router = new Router(routes, request -> request.hasBearerToken("secret"));

    /** Creates a route that responds with its own method and pattern in the header "Route". */
    private static Route createRoute(String method, String path, Access access) {
        CompletableFuture<Response> response = Response.of(200, "text/plain", new byte[0])
                .withHeader("Route", method + " " + path)
                .toCompletedFuture();
        return new Route(method, path, access, _ -> response);
    }

    private Response sendRequest(String method, String path, String token) {
        Map<String, String> headers = token.isEmpty() ? Map.of() : Map.of("Authorization", "Bearer " + token);
        return router.handleRequest(new FakeRequest(method, path, Map.of(), headers))
                .join();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        GET    | /                 | GET /
        GET    | /feeds/a/events   | GET /feeds/{name}/events
        GET    | /feeds/events     | GET /feeds/{file...}
        GET    | /feeds//events    | GET /feeds/{file...}
        GET    | /feeds/a/b/events | GET /feeds/{file...}
        GET    | /feeds/a/events/  | GET /feeds/{file...}
        GET    | /feeds/           | GET /feeds/{file...}
        GET    | /api/feeds/a      | GET /api/feeds/{name}
        PUT    | /api/feeds/a      | PUT /api/feeds/{name}
        DELETE | /api/feeds/       | * /api/{path...}
        """)
    void selectsFirstMatchingPatternAndThenMethod(String method, String path, String expectedRoute) {
        assertThat(sendRequest(method, path, "secret").headers()).containsEntry("Route", expectedRoute);
    }

    @ParameterizedTest
    @CsvSource({"GET, ''", "GET, /feeds", "GET, /FEEDS/a", "POST, /other"})
    void unmatchedPathReturns404(String method, String path) {
        assertThat(sendRequest(method, path, "").status()).isEqualTo(404);
    }

    @Test
    void unmatchedMethodReturns405WithAllowedMethods() {
        Response response = sendRequest("POST", "/api/feeds/a", "secret");
        assertThat(response.status()).isEqualTo(405);
        assertThat(response.headers()).containsEntry("Allow", "GET, HEAD, PUT");
        assertThat(UTF_8.decode(response.body().duplicate()).toString()).contains("must be GET or PUT");
        assertThat(sendRequest("POST", "/feeds/a", "").headers()).containsEntry("Allow", "GET, HEAD");
    }

    @ParameterizedTest
    @CsvSource({"GET, /api/feeds/a, ''", "GET, /api/feeds/a, wrong", "POST, /api/feeds/a, ''", "GET, /api/other, ''"})
    void tokenIsCheckedBeforeMethodAndHandler(String method, String path, String token) {
        Response response = sendRequest(method, path, token);
        assertThat(response.status()).isEqualTo(401);
        assertThat(response.headers())
                .containsEntry("WWW-Authenticate", "Bearer")
                .doesNotContainKey("Allow");
    }

    @Test
    void onlyResponsesThatRequireTokenAreUncacheable() {
        assertThat(sendRequest("GET", "/api/feeds/a", "secret").headers()).containsEntry("Cache-Control", "no-store");
        assertThat(sendRequest("GET", "/feeds/a", "").headers()).containsOnlyKeys("Content-Type", "Route");
    }

    @Test
    void errorResponsesAreUncacheable() {
        assertThat(sendRequest("GET", "/other", "").headers()).containsEntry("Cache-Control", "no-store");
        assertThat(new HttpException(409, "Conflict").getResponse().headers())
                .containsEntry("Cache-Control", "no-store");
    }

    @Test
    void listsRoutesInTableOrder() {
        assertThat(router.getRoutes()).containsExactlyElementsOf(routes);
    }

    @Test
    void rejectsDuplicateRoute() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Router(List.of(routes.getFirst(), routes.getFirst()), _ -> true))
                .withMessageContaining("GET /feeds/{name}/events");
    }

    @Test
    void patternExtractsParameters() {
        PathPattern pattern = new PathPattern("/users/{user}/feeds/{file...}");
        assertThat(pattern.getParameter("/users/ada/feeds/a/b.atom", "user")).isEqualTo("ada");
        assertThat(pattern.getParameter("/users/ada/feeds/a/b.atom", "file")).isEqualTo("a/b.atom");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pattern.getParameter("/users/ada/feeds/", "name"))
                .withMessageContaining("'name'");
    }

    @Test
    void routingFeedRequestAllocatesNoMemory() {
        int requestCount = 10_000;
        ServerRequest request = new FakeRequest("GET", "/feeds/news.atom", Map.of(), Map.of());
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        router.handleRequest(request).join();
        long bytesBefore = threads.getCurrentThreadAllocatedBytes();
        for (int index = 0; index < requestCount; index++) {
            router.handleRequest(request).join();
        }
        // One object per request would take at least 8 bytes each.
        assertThat(threads.getCurrentThreadAllocatedBytes() - bytesBefore).isLessThan(requestCount);
    }

    @ParameterizedTest
    @CsvSource({"'', requires the header", "other, The API token is wrong"})
    void distinguishesMissingTokenFromWrongToken(String token, String expectedMessage) {
        Response response = sendRequest("GET", "/api/feeds/a", token);
        assertThat(UTF_8.decode(response.body().duplicate()).toString()).contains(expectedMessage);
    }
}
