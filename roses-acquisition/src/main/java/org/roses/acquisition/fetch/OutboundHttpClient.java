package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.roses.core.RosesException;
import org.roses.core.web.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Sends single HTTP requests for other modules. It shares the fetcher's connections, and therefore its address policy
 * and proxy.
 */
record OutboundHttpClient(HttpConnectionFactory connectionFactory, Duration timeout, Clock clock) implements WebClient {
    private static final int MAX_RESPONSE_BYTES = 1_024;

    @Override
    public CompletableFuture<ClientResponse> sendRequest(ClientRequest call) {
        return connectionFactory
                .executeExchange(
                        call.url(),
                        call.allowPrivateAddress() ? List.of(call.url()) : List.of(),
                        route -> sendRequest(call, route))
                .timeout(timeout)
                .onErrorMap(
                        failure -> new RosesException(NetworkErrorFormatter.formatFailure(failure, timeout), failure))
                .toFuture();
    }

    private Mono<ClientResponse> sendRequest(ClientRequest call, HttpConnectionFactory.ConnectionRoute route) {
        HttpClient client = route.client().headers(headers -> {
            call.url()
                    .getCredentials()
                    .ifPresent(credentials ->
                            headers.set("Authorization", HttpConnectionFactory.formatBasicAuth(credentials)));
            call.headers().forEach(headers::set);
        });
        HttpClient.ResponseReceiver<?> request = call.body().isEmpty()
                ? client.get().uri(route.uri())
                : client.post()
                        .uri(route.uri())
                        .send(Mono.fromSupplier(
                                () -> Unpooled.wrappedBuffer(call.body().get())));
        return request.response((response, bytes) -> {
                    ByteArrayOutputStream bodyPrefix = new ByteArrayOutputStream();
                    int status = response.status().code();
                    return bytes.doOnNext(chunk -> bodyPrefix.writeBytes(ByteBufUtil.getBytes(
                                    chunk,
                                    chunk.readerIndex(),
                                    Math.min(chunk.readableBytes(), MAX_RESPONSE_BYTES - bodyPrefix.size()))))
                            .takeUntil(chunk -> bodyPrefix.size() == MAX_RESPONSE_BYTES)
                            .then(Mono.fromSupplier(() -> new ClientResponse(
                                    status,
                                    NetworkErrorFormatter.formatStatus(status),
                                    ResponseHeaderParser.parseRetryAfter(response.responseHeaders(), clock.instant()),
                                    bodyPrefix.toString(UTF_8))));
                })
                .single();
    }
}
