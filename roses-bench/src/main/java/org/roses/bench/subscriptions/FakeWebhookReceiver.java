package org.roses.bench.subscriptions;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.roses.core.RosesException;

/** A webhook on loopback that accepts and counts every request. */
final class FakeWebhookReceiver implements AutoCloseable {
    private static final int BACKLOG = 4_096;
    private static final int TIMEOUT_SECONDS = 30;

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
    private final Semaphore receivedRequests = new Semaphore(0);

    FakeWebhookReceiver() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                exchange.sendResponseHeaders(204, -1);
                receivedRequests.release();
            }
        });
        server.start();
    }

    String getUrl() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    /** Blocks until {@code requestCount} more requests have arrived. */
    void awaitRequests(int requestCount) throws InterruptedException {
        for (int receivedCount = 0; receivedCount < requestCount; receivedCount++) {
            if (!receivedRequests.tryAcquire(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new RosesException("only " + receivedCount + " of " + requestCount + " deliveries arrived");
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
