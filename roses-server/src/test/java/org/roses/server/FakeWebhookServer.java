package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.web.FormDecoder;

/**
 * An HTTP endpoint that records POST requests. It responds to a GET with the request's challenge, as a WebSub
 * subscriber does.
 */
public final class FakeWebhookServer {
    public final List<Post> posts = new CopyOnWriteArrayList<>();
    public final List<Map<String, String>> challenges = new CopyOnWriteArrayList<>();
    public final String url;
    public volatile int status = 200;
    /** A POST request whose body contains this text gets {@link #status}, and any other gets 200. */
    public volatile String statusTrigger = "";

    public volatile String errorBody = "";

    public record Post(Headers headers, String body, int status) {
        public String getHeader(String name) {
            return headers.getFirst(name);
        }

        public List<String> getTitles() {
            return TestClient.parseTitles(body);
        }
    }

    public FakeWebhookServer(LoopbackHttpServer site, String path) {
        this.url = site.registerHandler(path, exchange -> {
            int responseStatus = status;
            String responseBody = "";
            if (exchange.getRequestMethod().equals("GET")) {
                challenges.add(FormDecoder.parseForm(exchange.getRequestURI().getRawQuery()));
                responseBody = challenges.getLast().get("hub.challenge");
            } else {
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                responseStatus = body.contains(statusTrigger) ? responseStatus : 200;
                responseBody = responseStatus < 300 ? "" : errorBody;
                posts.add(new Post(exchange.getRequestHeaders(), body, responseStatus));
            }
            LoopbackHttpServer.sendResponse(exchange, responseStatus, responseBody.getBytes(UTF_8));
        });
    }

    /** Waits for at least {@code count} POST requests, and returns the item titles of each. */
    public List<List<String>> awaitPosts(int count) {
        await().until(() -> posts.size() >= count);
        return Lists.map(List.copyOf(posts), Post::getTitles);
    }

    /** Returns the titles of the items that were accepted, in arrival order. */
    public List<String> getAcceptedTitles() {
        return posts.stream()
                .filter(post -> post.status() < 300)
                .flatMap(post -> post.getTitles().reversed().stream())
                .toList();
    }
}
