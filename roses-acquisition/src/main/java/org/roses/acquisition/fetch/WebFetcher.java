package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Source;
import org.roses.core.web.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClientResponse;

/** Fetches documents over HTTP and follows redirects within the limits and the address policy. */
final class WebFetcher implements AutoCloseable {
    private static final String ACCEPT =
            "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8";
    private static final Set<Integer> REDIRECT_STATUSES = Set.of(301, 302, 303, 307, 308);
    private static final Set<Integer> PERMANENT_REDIRECT_STATUSES = Set.of(301, 308);

    private final Clock clock;
    private final Duration timeout;
    private final HostBackoffRegistry hostBackoffs;
    private final int maxRedirects;
    private final HttpConnectionFactory connectionFactory;

    /**
     * One request of a fetch, after {@code redirectCount} redirects. {@code permanent} is true if all of them were
     * permanent.
     */
    private record RedirectHop(Location.Remote url, int redirectCount, boolean permanent) {
        Optional<Location.Remote> getPermanentRedirectUrl() {
            return permanent && redirectCount > 0 ? Optional.of(url) : Optional.empty();
        }
    }

    WebFetcher(
            Settings settings, HttpConnectionFactory connectionFactory, Clock clock, HostBackoffRegistry hostBackoffs) {
        this.hostBackoffs = hostBackoffs;
        this.clock = clock;
        this.timeout = settings.get(Setting.FETCH_TIMEOUT);

        this.maxRedirects = settings.get(Setting.MAX_REDIRECTS);
        this.connectionFactory = connectionFactory;
    }

    WebClient createHttpClient() {
        return new OutboundHttpClient(connectionFactory, timeout, clock);
    }

    CompletableFuture<FetchResultBuilder> fetchDocument(
            FetchRequest request, Location.Remote url, SpillingBuffer body) {
        return Mono.defer(() -> fetchFollowingRedirects(request, new RedirectHop(url, 0, true), body))
                .timeout(timeout)
                .onErrorResume(failure -> Mono.just(unusedBody ->
                        FetchResult.Failed.ofNoResponse(NetworkErrorFormatter.formatFailure(failure, timeout))))
                .toFuture();
    }

    /** Completes with the error message if the request fails, otherwise empty. */
    CompletableFuture<Optional<String>> postForm(Source source, Location.Remote url, Map<String, String> form) {
        return Mono.defer(() -> postForm(source, new RedirectHop(url, 0, true), form))
                .timeout(timeout)
                .onErrorResume(failure -> Mono.just(Optional.of(NetworkErrorFormatter.formatFailure(failure, timeout))))
                .toFuture();
    }

    /** Only statuses 307 and 308 allow the form to be sent again to the redirect target. */
    private Mono<Optional<String>> postForm(Source source, RedirectHop hop, Map<String, String> form) {
        return connectionFactory
                .executeExchange(
                        hop.url(),
                        source.getConfiguredUrls(),
                        route -> route.client()
                                .post()
                                .uri(route.uri())
                                .sendForm((httpRequest, fields) -> form.forEach(fields::attr))
                                .response())
                .flatMap(response ->
                        response.status().code() == 307 || response.status().code() == 308
                                ? postForm(source, createNextHop(hop, response), form)
                                : Mono.just(Optional.of(NetworkErrorFormatter.formatStatus(
                                                response.status().code()))
                                        .filter(cause -> response.status().code() / 100 != 2)));
    }

    private Mono<FetchResultBuilder> fetchFollowingRedirects(
            FetchRequest request, RedirectHop hop, SpillingBuffer body) {
        // The poller postpones polls, but a search source sends several requests per poll, and lookups.
        if (hostBackoffs.getDeadline(hop.url().host()) > 0
                || hostBackoffs.getDeadline(request.source().currentLocation().key()) > 0) {
            return Mono.just(
                    unusedBody -> new FetchResult.Failed(hop.url() + " has requested a backoff (Retry-After)"));
        }
        return connectionFactory
                .executeExchange(
                        hop.url(),
                        request.source().getConfiguredUrls(),
                        route -> route.client()
                                .headers(headers -> addHeaders(request, hop.url(), headers))
                                .get()
                                .uri(route.uri())
                                .response((response, bytes) -> REDIRECT_STATUSES.contains(
                                                response.status().code())
                                        ? Mono.just(Mono.defer(() ->
                                                fetchFollowingRedirects(request, createNextHop(hop, response), body)))
                                        : handleResponse(request, hop, response, bytes, body)
                                                .map(Mono::just))
                                .single())
                .flatMap(continuation -> continuation);
    }

    private RedirectHop createNextHop(RedirectHop hop, HttpClientResponse redirect) {
        if (hop.redirectCount() == maxRedirects) {
            throw new RosesException(
                    "the URL redirects more than " + maxRedirects + " times (" + Setting.MAX_REDIRECTS.key() + ")");
        }
        // Servers send UTF-8 in Location, and Netty decodes each byte as one character.
        String location =
                new String(redirect.responseHeaders().get("Location", "").getBytes(ISO_8859_1), UTF_8);
        return new RedirectHop(
                hop.url()
                        .resolve(location)
                        .orElseThrow(() -> new RosesException("the redirect target is not an http or https URL")),
                hop.redirectCount() + 1,
                hop.permanent()
                        && PERMANENT_REDIRECT_STATUSES.contains(
                                redirect.status().code()));
    }

    private void addHeaders(FetchRequest request, Location.Remote url, HttpHeaders headers) {
        headers.set("Accept", ACCEPT).set("Accept-Encoding", ContentEncoding.ACCEPT_ENCODING);
        request.validators()
                .map(DocumentSnapshot.CacheValidators::etag)
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> headers.set("If-None-Match", value));
        request.validators()
                .map(DocumentSnapshot.CacheValidators::lastModified)
                .filter(value -> !value.isEmpty() && !ResponseHeaderParser.isFutureDate(value, clock.instant()))
                .ifPresent(value -> headers.set("If-Modified-Since", value));
        if (request.source().currentLocation().document() instanceof Location.Remote sourceUrl
                && sourceUrl.getOrigin().equals(url.getOrigin())) {
            sourceUrl
                    .getCredentials()
                    .ifPresent(credentials ->
                            headers.set("Authorization", HttpConnectionFactory.formatBasicAuth(credentials)));
            request.source().options().headers().forEach(headers::set);
        }
    }

    private Mono<FetchResultBuilder> handleResponse(
            FetchRequest request,
            RedirectHop hop,
            HttpClientResponse response,
            ByteBufFlux bytes,
            SpillingBuffer body) {
        int status = response.status().code();
        HttpHeaders headers = response.responseHeaders();
        DocumentSnapshot.CacheValidators validators = ResponseHeaderParser.parseValidators(headers, clock.instant());
        if (status == 304 && request.validators().isPresent()) {
            return Mono.just(unusedBody -> new FetchResult.Unchanged(hop.getPermanentRedirectUrl(), validators));
        }
        if (status / 100 != 2) {
            Duration backoff = status == 429 || status == 503
                    ? ResponseHeaderParser.parseRetryAfter(headers, clock.instant())
                    : Duration.ZERO;
            hostBackoffs.addBackoff(
                    status == 429
                            ? hop.url().host()
                            : request.source().currentLocation().key(),
                    clock.millis() + backoff.toMillis());
            Duration retryAfter =
                    status == 503 || hop.url().host().equals(request.location().toString()) ? backoff : Duration.ZERO;
            // A 410 after a temporary redirect does not apply to the source itself.
            return Mono.just(unusedBody -> new FetchResult.Failed(
                    NetworkErrorFormatter.formatStatus(status)
                            + (backoff.isZero() ? "" : ", so the source waits for the time in Retry-After"),
                    retryAfter,
                    status,
                    status == 410 && hop.permanent(),
                    false));
        }
        String contentLength = headers.get("Content-Length", "");
        body.checkCapacity(contentLength.matches("\\d{1,18}") ? Long.parseLong(contentLength) : 0);
        return bytes.doOnNext(chunk -> body.write(ByteBufUtil.getBytes(chunk)))
                .then(Mono.just(buffer -> new FetchResult.Document(
                        hop.url(),
                        hop.getPermanentRedirectUrl(),
                        buffer.readDocument(String.join(",", headers.getAll("Content-Encoding"))),
                        headers.get("Content-Type", ""),
                        validators,
                        ResponseHeaderParser.parseLinks(headers))));
    }

    @Override
    public void close() {
        connectionFactory.close();
    }
}
