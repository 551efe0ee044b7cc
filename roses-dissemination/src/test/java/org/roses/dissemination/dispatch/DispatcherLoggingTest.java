package org.roses.dissemination.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.RecordingLogger;

class DispatcherLoggingTest {
    private final RecordingLogger logger = new RecordingLogger();

    private record FailingRecipient(RuntimeException failure, BlockingQueue<String> statuses) implements Recipient {
        @Override
        public String getChannel() {
            return "websub";
        }

        @Override
        public Identifier getFeedName() {
            return new Identifier("feed");
        }

        @Override
        public String getHost() {
            return "example.org";
        }

        @Override
        public long getDueTime() {
            return IMMEDIATELY;
        }

        @Override
        public CompletableFuture<Void> sendNextDelivery() {
            throw failure;
        }

        @Override
        public void reportStatus(String errorMessage) {
            statuses.add(errorMessage);
        }
    }

    private void failDelivery(RuntimeException failure) throws InterruptedException {
        FailingRecipient recipient = new FailingRecipient(failure, new LinkedBlockingQueue<>());
        try (Dispatcher dispatcher =
                Dispatcher.start(DeliveryOwnership.ALL, new ManualClock(), new SimpleMeterRegistry(), logger)) {
            dispatcher.put("id", recipient);
            assertThat(recipient.statuses().poll(30, TimeUnit.SECONDS)).isNotEmpty();
        }
    }

    @Test
    void expectedFailureIsLeftToTheRecipientToReport() throws InterruptedException {
        failDelivery(new RosesException("the server returned 503"));
        assertThat(logger.events)
                .containsExactly(
                        "DEBUG Delivery to websub recipient (example.org) failed (attempt 1): the server returned 503");
    }

    @Test
    void internalErrorIsLoggedWithItsStackTrace() throws InterruptedException {
        failDelivery(new IllegalStateException("bug"));
        assertThat(logger.events.getLast())
                .startsWith("ERROR Delivery to websub recipient (example.org) failed: internal error")
                .contains("\tjava.lang.IllegalStateException: bug", "\tat org.junit.");
    }
}
