package org.roses.acquisition.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.Lease;
import org.roses.core.web.HttpHandler;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerRequest;

/**
 * Handles {@code /websub/TOKEN}, where hubs verify subscriptions and deliver content. The token is the only required
 * authorization.
 */
public final class WebSubCallbackHandler implements HttpHandler {
    public static final String PATH_PREFIX = "/websub/";

    private static final Response ACCEPTED = Response.of(202, "text/plain", new byte[0]);
    private static final Response LAGGING =
            Response.error(503, "This node is behind the cluster's result log.").withHeader("Retry-After", "1");

    private final WebSubSubscriber subscriber;
    private final WebSubBackend backend;
    private final int maxDocumentSize;
    private final MeterRegistry meterRegistry;

    public WebSubCallbackHandler(
            WebSubSubscriber subscriber, WebSubBackend backend, Settings settings, MeterRegistry meterRegistry) {
        this.subscriber = subscriber;
        this.backend = backend;
        this.maxDocumentSize = settings.get(Setting.MAX_DOCUMENT_SIZE);
        this.meterRegistry = meterRegistry;
    }

    /** Returns the routes for verifications (GET) and deliveries (POST), which both lead to {@code handler}. */
    public static List<Route> createRoutes(HttpHandler handler) {
        return List.of(
                new Route("GET", PATH_PREFIX + "{token...}", Access.CALLBACK_TOKEN, handler),
                new Route("POST", PATH_PREFIX + "{token...}", Access.CALLBACK_TOKEN, handler));
    }

    /**
     * An unknown token may belong to a lease that another process has just stored. A body is read only for a known
     * token, so a delivery that arrives before its lease is answered with 503, and the hub repeats it.
     */
    @Override
    public CompletableFuture<Response> handleRequest(ServerRequest request) {
        String token = request.getPath().substring(PATH_PREFIX.length());
        boolean isDelivery = request.getMethod().equals("POST");
        CompletableFuture<Response> rejection =
                (isDelivery ? Response.error(410, WebSubSubscriber.NO_LEASE) : Response.notFound()).toCompletedFuture();
        if (!subscriber.matchesBaseUrl(token)) {
            return rejection;
        }
        LeaseTable leases = backend.getLeases();
        LeaseTable.SourceLease known = leases.findByToken(token).orElse(null);
        if (known != null) {
            return isDelivery
                    ? request.readBody(maxDocumentSize).thenCompose(body -> handleDelivery(request, body, known))
                    : handleVerification(request, known.lease());
        }
        return backend.awaitReplication().thenCompose(isCurrent -> {
            Optional<LeaseTable.SourceLease> replicated = leases.findByToken(token);
            if (replicated.isPresent() && !isDelivery) {
                return handleVerification(request, replicated.get().lease());
            }
            return replicated.isEmpty() && isCurrent ? rejection : LAGGING.toCompletedFuture();
        });
    }

    /**
     * ROSES never sends an unsubscribe request, so it never confirms one. The challenge is untrusted text and is echoed
     * as {@code application/octet-stream}.
     */
    private CompletableFuture<Response> handleVerification(ServerRequest request, Lease lease) {
        String mode = request.getParameter("hub.mode").orElse("");
        Optional<String> challenge = request.getParameter("hub.challenge");
        Optional<Duration> leaseDuration = request.getParameter("hub.lease_seconds")
                .filter(seconds -> seconds.matches("\\d{1,18}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)));
        if (!request.getParameter("hub.topic").equals(Optional.of(lease.hub().topic()))) {
            return Response.notFound().toCompletedFuture();
        }
        if (mode.equals("denied")) {
            return subscriber
                    .grantLease(lease.token(), Duration.ZERO)
                    .thenApply(ignored -> Response.of(200, "text/plain", new byte[0]));
        }
        if (!mode.equals("subscribe") || challenge.isEmpty()) {
            return Response.notFound().toCompletedFuture();
        }
        return subscriber
                .grantLease(lease.token(), leaseDuration.orElse(Duration.ofDays(1)))
                .thenApply(ignored -> Response.of(
                        200, "application/octet-stream", challenge.get().getBytes(UTF_8)));
    }

    /**
     * An invalid signature gets the same response as a valid one (WebSub, section 8). If storing fails, the hub
     * receives an error and retries.
     */
    private CompletableFuture<Response> handleDelivery(
            ServerRequest request, byte[] body, LeaseTable.SourceLease sourceLease) {
        boolean validSignature = WebSubSignatureVerifier.isValid(
                request.getHeader("X-Hub-Signature").orElse(""),
                body,
                sourceLease.lease().secret());
        meterRegistry
                .counter("roses.pushes", "outcome", validSignature ? "taken" : "unsigned")
                .increment();
        if (!validSignature) {
            return ACCEPTED.toCompletedFuture();
        }
        String contentType = request.getHeader("Content-Type").orElse("");
        return backend.submitPush(sourceLease.source(), body, contentType).thenApply(_ -> ACCEPTED);
    }
}
