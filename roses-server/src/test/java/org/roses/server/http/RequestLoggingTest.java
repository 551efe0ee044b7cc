package org.roses.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.acquisition.push.WebSubCallbackHandler;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.RecordingLogger;
import org.roses.core.web.HttpHandler;
import org.roses.core.web.Response;

class RequestLoggingTest {
    private static final HttpHandler NOT_FOUND = _ -> Response.notFound().toCompletedFuture();

    private final RecordingLogger logger = new RecordingLogger();

    private EmbeddedChannel openConnection(HttpHandler handler) {
        return new EmbeddedChannel(new HttpConnectionHandler(
                new RequestDispatcher(handler, new ManualClock(), new SimpleMeterRegistry(), logger)));
    }

    private void sendRequest(String target, HttpHandler handler) {
        EmbeddedChannel connection = openConnection(handler);
        connection.writeInbound(new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, target));
        connection.finishAndReleaseAll();
    }

    @ParameterizedTest
    @CsvSource({
        "/feeds/news.atom?key=s3cret, /feeds/news.atom",
        "/feeds/news.atom%3Fkey%3Ds3cret, /feeds/news.atom%3Fkey%3D[redacted]",
        WebSubCallbackHandler.PATH_PREFIX + "s3cret, /websub/[redacted]",
        "/%zz%0A, /%zz%0A"
    })
    void logsEachRequestWithoutItsCredentials(String target, String expectedPath) {
        sendRequest(target, NOT_FOUND);
        assertThat(logger.events)
                .singleElement()
                .asString()
                .startsWith("DEBUG GET " + expectedPath + " returned 404 in ");
    }

    @Test
    void logsStackTraceOfExceptionInHandler() {
        sendRequest("/api/plan", _ -> CompletableFuture.failedFuture(new IllegalStateException("bug")));
        assertThat(logger.events.getFirst())
                .startsWith("ERROR GET /api/plan failed: internal error")
                .contains("\tjava.lang.IllegalStateException: bug", "\tat org.junit.");
    }

    @Test
    void logsErrorThatClosesTheConnectionButNotAConnectionReset() {
        openConnection(NOT_FOUND).pipeline().fireExceptionCaught(new IOException("Connection reset"));
        sendRequest("/", _ -> {
            throw new AssertionError("bug");
        });
        assertThat(logger.events)
                .singleElement()
                .asString()
                .startsWith("ERROR ")
                .contains("\tjava.lang.AssertionError: bug", "\tat org.junit.");
    }
}
