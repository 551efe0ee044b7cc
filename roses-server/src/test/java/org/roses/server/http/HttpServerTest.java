package org.roses.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.Response;
import org.slf4j.helpers.NOPLogger;

class HttpServerTest {
    private static final int BODY_SIZE = 16 << 20;

    private final CompletableFuture<Void> requestReceived = new CompletableFuture<>();
    private final CompletableFuture<Response> response = new CompletableFuture<>();
    private final HttpServer server = new HttpServer(
            Settings.defaults().with(Setting.PORT, "0"),
            new RequestDispatcher(
                    request -> {
                        if (request.getPath().equals("/missing")) {
                            return Response.notFound().toCompletedFuture();
                        }
                        requestReceived.complete(null);
                        return response;
                    },
                    Clock.systemUTC(),
                    new SimpleMeterRegistry(),
                    NOPLogger.NOP_LOGGER));

    /** The body exceeds the socket buffers, so it is still being written long after the handler has completed. */
    @Test
    void closeWritesPendingResponseAndClosesIdleConnection() throws IOException {
        try (Socket idleClient = new Socket(InetAddress.getLoopbackAddress(), server.getPort());
                Socket client = new Socket(InetAddress.getLoopbackAddress(), server.getPort())) {
            sendGet(idleClient, "/missing");
            assertThat(idleClient.getInputStream().read()).isEqualTo('H');
            sendGet(client, "/");
            requestReceived.join();

            CompletableFuture<Void> closeFuture = CompletableFuture.runAsync(server::close, Thread.ofVirtual()::start);
            assertThat(idleClient.getInputStream().readAllBytes())
                    .asString(UTF_8)
                    .contains("404");
            response.complete(Response.of(200, "text/plain", new byte[BODY_SIZE]));

            String received = new String(client.getInputStream().readAllBytes(), UTF_8);
            assertThat(received.lines().findFirst()).contains("HTTP/1.1 200 OK");
            assertThat(received.length() - received.indexOf("\r\n\r\n") - 4).isEqualTo(BODY_SIZE);
            closeFuture.join();
        }
    }

    private static void sendGet(Socket client, String path) throws IOException {
        client.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
    }
}
