package org.roses.dissemination.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.roses.core.algebra.Location;
import org.roses.core.feed.HubSubscription;
import org.roses.core.feed.Secrets;
import org.roses.core.web.FormDecoder;
import org.roses.core.web.HttpException;
import org.roses.core.web.HttpHandler;
import org.roses.core.web.Response;
import org.roses.core.web.ServerRequest;
import org.roses.core.web.WebClient;
import org.roses.dissemination.serve.FeedCredentials;
import org.roses.dissemination.serve.FeedPageFactory;
import org.roses.dissemination.serve.FeedPath;

/**
 * Handles {@code POST /hub}: accepts a subscription request and verifies the subscriber's intent (WebSub, section 5).
 */
final class HubRequestHandler implements HttpHandler {
    private static final int MAX_FORM_BYTES = 8_192;
    private static final int MAX_SECRET_BYTES = 199;
    private static final int MAX_PENDING_VERIFICATIONS = 256;
    private static final long DEFAULT_LEASE_SECONDS = Duration.ofDays(10).toSeconds();
    private static final long MIN_LEASE_SECONDS = 60;
    private static final long MAX_LEASE_SECONDS = Duration.ofDays(30).toSeconds();

    private final Semaphore verificationPermits = new Semaphore(MAX_PENDING_VERIFICATIONS);
    private final WebSubHub hub;
    private final FeedPageFactory pageFactory;
    private final WebClient httpClient;
    private final Clock clock;

    HubRequestHandler(WebSubHub hub, FeedPageFactory pageFactory, WebClient httpClient, Clock clock) {
        this.hub = hub;
        this.pageFactory = pageFactory;
        this.httpClient = httpClient;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Response> handleRequest(ServerRequest request) {
        return request.readBody(MAX_FORM_BYTES)
                .thenApply(body -> handleForm(FormDecoder.parseForm(new String(body, UTF_8))));
    }

    private Response handleForm(Map<String, String> form) {
        String mode = form.getOrDefault("hub.mode", "");
        if (!mode.equals("subscribe") && !mode.equals("unsubscribe")) {
            throw new HttpException(400, "hub.mode must be subscribe or unsubscribe.");
        }
        String requestedLease = form.getOrDefault("hub.lease_seconds", "");
        long leaseSeconds = requestedLease.matches("\\d{1,18}")
                ? Math.max(MIN_LEASE_SECONDS, Math.min(MAX_LEASE_SECONDS, Long.parseLong(requestedLease)))
                : DEFAULT_LEASE_SECONDS;
        HubSubscription subscription = parseSubscription(form, leaseSeconds);
        if (mode.equals("subscribe") && !hub.hasCapacityFor(subscription)) {
            throw new HttpException(
                    503, "The hub has reached its subscriber limit for feed '" + subscription.feed() + "'.");
        }
        if (!verificationPermits.tryAcquire()) {
            throw new HttpException(Response.error(
                            503,
                            "Too many subscription requests are awaiting verification (limit "
                                    + MAX_PENDING_VERIFICATIONS + ").")
                    .withHeader("Retry-After", "30"));
        }
        var _ = CompletableFuture.completedFuture(subscription)
                .thenCompose(unverified -> verifyIntent(unverified, mode, leaseSeconds))
                .thenCompose(verified -> !verified
                        ? CompletableFuture.completedFuture(null)
                        : mode.equals("subscribe")
                                ? hub.addSubscription(subscription)
                                : hub.removeSubscription(subscription))
                .whenComplete((ignored, failure) -> verificationPermits.release());
        return new Response(202, Map.of(), ByteBuffer.allocate(0));
    }

    private HubSubscription parseSubscription(Map<String, String> form, long leaseSeconds) {
        Location.Remote callback = Location.Remote.parse(form.getOrDefault("hub.callback", ""))
                .orElseThrow(() -> new HttpException(400, "hub.callback must be an http or https URL."));
        String secret = form.getOrDefault("hub.secret", "");
        if (secret.getBytes(UTF_8).length > MAX_SECRET_BYTES) {
            throw new HttpException(400, "hub.secret must be shorter than 200 bytes.");
        }
        String topic = form.getOrDefault("hub.topic", "");
        String baseUrl = pageFactory.serverInfo().getBaseUrl();
        // The topic is echoed in a header, so it may contain only URL characters.
        String[] pathAndQuery = (topic.startsWith(baseUrl)
                                && topic.substring(baseUrl.length()).matches("[-\\w./?=&%]+")
                        ? topic.substring(baseUrl.length())
                        : "")
                .split("\\?", 2);
        String key = FormDecoder.parseForm(pathAndQuery.length == 1 ? "" : pathAndQuery[1])
                .getOrDefault("key", "");
        FeedPath feedPath = FeedPath.of(FormDecoder.decodeComponent(pathAndQuery[0]))
                .filter(candidate -> candidate.format().isFeedFormat()
                        && new FeedCredentials(key, false)
                                .findAuthorizedFeed(pageFactory.feedReader(), candidate.feed())
                                .isPresent())
                .orElseThrow(() -> new HttpException(404, "hub.topic must be the self link of a feed."));
        return new HubSubscription(
                callback,
                topic,
                feedPath.feed(),
                feedPath.format().getExtension(),
                key,
                secret,
                clock.millis() + 1_000 * leaseSeconds,
                pageFactory.feedReader().getCurrentCursor());
    }

    private CompletableFuture<Boolean> verifyIntent(HubSubscription subscription, String mode, long leaseSeconds) {
        String challenge = Secrets.generateSecret();
        String callback = subscription.callback().key();
        Location.Remote verificationUrl = new Location.Remote(
                callback + (callback.contains("?") ? "&" : "?") + "hub.mode=" + mode + "&hub.topic="
                        + URLEncoder.encode(subscription.topic(), UTF_8) + "&hub.challenge=" + challenge
                        + (mode.equals("subscribe") ? "&hub.lease_seconds=" + leaseSeconds : ""),
                subscription.callback().host());
        return httpClient
                .sendRequest(new WebClient.ClientRequest(verificationUrl, false, Map.of(), Optional.empty()))
                .thenApply(response ->
                        response.isSuccess() && response.bodyPrefix().strip().equals(challenge));
    }
}
