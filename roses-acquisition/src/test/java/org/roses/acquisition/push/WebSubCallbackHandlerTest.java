package org.roses.acquisition.push;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Lease;
import org.roses.core.text.Checksum;
import org.roses.core.web.Response;
import org.roses.core.web.ServerRequest;
import org.slf4j.helpers.NOPLogger;

/** Covers the requests that reach a process before their lease is replicated to it. */
class WebSubCallbackHandlerTest {
    private static final String BASE_URL = "https://roses.example";
    private static final String TOKEN = HexFormat.of().toHexDigits((int) Checksum.of(BASE_URL)) + "token";
    private static final Location SOURCE =
            Location.Remote.parse("https://news.example/").orElseThrow();
    private static final Lease LEASE = new Lease(new DocumentSnapshot.Hub("hub", "topic"), TOKEN, "secret", 1, 0, 0);

    private final ManualClock clock = new ManualClock();
    private final LeaseTable leases = new LeaseTable();
    private final CompletableFuture<Boolean> replication = new CompletableFuture<>();
    private final WebSubBackend backend = new LaggingBackend();
    private final Fetcher fetcher = new Fetcher(Settings.defaults(), Map.of(), clock);
    private final WebSubSubscriber subscriber =
            new WebSubSubscriber(backend, List::of, fetcher, BASE_URL, clock, NOPLogger.NOP_LOGGER);
    private final WebSubCallbackHandler handler =
            new WebSubCallbackHandler(subscriber, backend, Settings.defaults(), new SimpleMeterRegistry());

    private final class LaggingBackend implements WebSubBackend {
        @Override
        public LeaseTable getLeases() {
            return leases;
        }

        @Override
        public void restoreLeases() {}

        @Override
        public CompletableFuture<?> saveLease(Location source, Optional<Lease> lease) {
            leases.setLease(source, lease);
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public boolean ownsLease(Location source) {
            return false;
        }

        @Override
        public CompletableFuture<Boolean> awaitReplication() {
            return replication;
        }

        @Override
        public CompletableFuture<?> submitPush(Location source, byte[] document, String contentType) {
            throw new AssertionError("a document was submitted");
        }
    }

    private record CallbackRequest(String getMethod, String getPath) implements ServerRequest {
        @Override
        public Optional<String> getParameter(String name) {
            return Optional.ofNullable(Map.of("hub.mode", "subscribe", "hub.topic", "topic", "hub.challenge", "c")
                    .get(name));
        }

        @Override
        public Optional<String> getHeader(String name) {
            return Optional.empty();
        }

        @Override
        public CompletableFuture<byte[]> readBody(long maxBytes) {
            throw new AssertionError("the body was read");
        }
    }

    @AfterEach
    void closeSubscriber() {
        subscriber.close();
        fetcher.close();
    }

    private CompletableFuture<Integer> sendRequest(String method, String token) {
        return handler.handleRequest(new CallbackRequest(method, WebSubCallbackHandler.PATH_PREFIX + token))
                .thenApply(Response::status);
    }

    @Test
    void confirmsVerificationAndDefersDeliveryThatPrecedeTheirLease() {
        CompletableFuture<Integer> verification = sendRequest("GET", TOKEN);
        CompletableFuture<Integer> delivery = sendRequest("POST", TOKEN);
        leases.setLease(SOURCE, Optional.of(LEASE));
        replication.complete(true);
        assertThat(verification.join()).isEqualTo(200);
        assertThat(delivery.join()).isEqualTo(503);
        assertThat(leases.findLease(SOURCE)).contains(LEASE.withGrant(clock.millis(), Duration.ofDays(1)));
    }

    @ParameterizedTest
    @CsvSource({"GET, true, 404", "POST, true, 410", "GET, false, 503", "POST, false, 503"})
    void rejectsUnknownTokenOnlyIfLeasesAreCurrent(String method, boolean isCurrent, int expectedStatus) {
        replication.complete(isCurrent);
        assertThat(sendRequest(method, TOKEN)).isCompletedWithValue(expectedStatus);
    }

    @Test
    void rejectsTokenOfOtherBaseUrlWithoutWaiting() {
        assertThat(sendRequest("POST", "00000000token")).isCompletedWithValue(410);
    }

    @Test
    void grantIsNotEarlierThanRequestFromProcessWithFasterClock() {
        long requestTime = clock.millis() + 5_000;
        leases.setLease(SOURCE, Optional.of(LEASE.withRequestTime(requestTime)));
        assertThat(sendRequest("GET", TOKEN).join()).isEqualTo(200);
        assertThat(leases.findLease(SOURCE).map(Lease::verificationTime)).contains(requestTime);
    }
}
