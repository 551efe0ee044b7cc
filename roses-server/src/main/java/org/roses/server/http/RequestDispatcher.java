package org.roses.server.http;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.roses.core.MemoryLimits;
import org.roses.core.RosesException;
import org.roses.core.UnavailableException;
import org.roses.core.log.Failures;
import org.roses.core.web.HttpException;
import org.roses.core.web.HttpHandler;
import org.roses.core.web.Response;
import org.roses.dissemination.render.TimestampFormats;
import org.roses.store.StoreException;
import org.slf4j.Logger;

/** Dispatches requests to a handler, and adds the common headers to every response. Thread-safe. */
final class RequestDispatcher {
    private static final DefaultHttpHeadersFactory HEADERS_FACTORY = DefaultHttpHeadersFactory.headersFactory();
    private static final List<AsciiString> SECURITY_HEADERS = Stream.of(
                    "X-Content-Type-Options",
                    "nosniff",
                    "Referrer-Policy",
                    "no-referrer",
                    // A browser that opens a feed must not execute scripts that a publisher embedded in it.
                    "Content-Security-Policy",
                    "default-src 'none'; style-src 'unsafe-inline'; sandbox")
            .map(AsciiString::cached)
            .toList();

    private final SlowClientLimiter slowClientLimiter = new SlowClientLimiter();
    private final UploadBudget uploadBudget = new UploadBudget(MemoryLimits.UPLOAD_BYTES);
    private final Clock clock;
    private final MeterRegistry meters;
    private final Logger logger;
    private final Map<Integer, Timer> timersByStatus = new ConcurrentHashMap<>();
    private final FastThreadLocal<EncodedResponseCache> responseCache = new FastThreadLocal<>() {
        @Override
        protected EncodedResponseCache initialValue() {
            return new EncodedResponseCache();
        }

        @Override
        protected void onRemoval(EncodedResponseCache cache) {
            cache.clear();
        }
    };
    private volatile HttpHandler handler;

    RequestDispatcher(HttpHandler handler, Clock clock, MeterRegistry meters, Logger logger) {
        this.handler = handler;
        this.clock = clock;
        this.meters = meters;
        this.logger = logger;
    }

    void setHandler(HttpHandler newHandler) {
        handler = newHandler;
    }

    UploadBudget getUploadBudget() {
        return uploadBudget;
    }

    SlowClientLimiter getSlowClientLimiter() {
        return slowClientLimiter;
    }

    /** The returned future never fails: an exception becomes an error response. */
    CompletableFuture<Response> dispatchRequest(NettyRequest request) {
        long startNanos = System.nanoTime();
        CompletableFuture<Response> future;
        try {
            future = handler.handleRequest(request);
        } catch (RuntimeException failure) {
            future = CompletableFuture.failedFuture(failure);
        }
        return future.handle((result, failure) -> {
            Response response = failure == null ? result : toErrorResponse(request, failure);
            timersByStatus
                    .computeIfAbsent(response.status(), this::createTimer)
                    .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
            if (logger.isDebugEnabled()) {
                long elapsedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
                logger.debug("{} returned {} in {} ms", request, response.status(), elapsedMillis);
            }
            return response;
        });
    }

    /** Ignores an {@link IOException}, which means that the client has disconnected. */
    void logConnectionFailure(Throwable failure) {
        if (!(failure instanceof IOException)) {
            Failures.logFailure(logger, "An HTTP connection failed", failure);
        }
    }

    /** Returns the encoded bytes of a complete keep-alive response, if this thread sends it frequently. */
    Optional<Object> getCachedEncoding(Response response) {
        return responseCache
                .get()
                .getEncoded(
                        response,
                        clock.millis() / 1_000,
                        () -> createFullResponse(response, createHeaders(response), response.body()));
    }

    static FullHttpResponse createFullResponse(Response response, HttpHeaders headers, ByteBuffer body) {
        return new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(response.status()),
                Unpooled.wrappedBuffer(body),
                headers,
                EmptyHttpHeaders.INSTANCE);
    }

    HttpHeaders createHeaders(Response response) {
        HttpHeaders headers =
                HEADERS_FACTORY.newHeaders().add(HttpHeaderNames.DATE, TimestampFormats.formatRfc822(clock.instant()));
        if (response.status() != 304) {
            for (int index = 0; index < SECURITY_HEADERS.size(); index += 2) {
                if (!response.headers().containsKey(SECURITY_HEADERS.get(index).toString())) {
                    headers.add(SECURITY_HEADERS.get(index), SECURITY_HEADERS.get(index + 1));
                }
            }
            if (response.streamWriter().isEmpty()) {
                headers.addInt(HttpHeaderNames.CONTENT_LENGTH, response.body().remaining());
            }
        }
        response.headers().forEach(headers::add);
        return headers;
    }

    private Timer createTimer(int status) {
        return Timer.builder("roses.http")
                .description("Time to handle a request")
                .tag("status", Integer.toString(status))
                .register(meters);
    }

    private Response toErrorResponse(NettyRequest request, Throwable failure) {
        if (RosesException.unwrapCause(failure) instanceof HttpException httpException) {
            return httpException.getResponse();
        }
        if (RosesException.unwrapCause(failure) instanceof UnavailableException unavailableException) {
            return Response.error(503, RosesException.formatMessage(unavailableException));
        }
        Failures.logFailure(logger, request + " failed", failure);
        if (RosesException.unwrapCause(failure) instanceof StoreException storeException
                && storeException.isDiskFull()) {
            return Response.error(503, "The request cannot be stored, because the server's disk is full.");
        }
        return Response.error(500, "The request failed. See the server log for the cause.");
    }
}
