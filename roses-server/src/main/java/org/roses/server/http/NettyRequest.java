package org.roses.server.http;

import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.roses.core.settings.ByteSizes;
import org.roses.core.settings.Setting;
import org.roses.core.web.HttpException;
import org.roses.core.web.Response;
import org.roses.core.web.ServerRequest;

/** Adapts a Netty request for handlers. A handler that needs the body must request it before returning. */
final class NettyRequest implements ServerRequest {
    private final HttpRequest head;
    private final QueryStringDecoder target;
    private final UploadBudget uploadBudget;
    private final Runnable sendContinue;
    private @Nullable BodyBuffer body;
    private boolean complete;

    private record BodyBuffer(long maxBytes, RequestBody bytes, CompletableFuture<byte[]> future) {}

    /** {@code sendContinue} sends "100 Continue" to a client that waits for it before sending the body. */
    NettyRequest(HttpRequest head, UploadBudget uploadBudget, Runnable sendContinue) {
        this.head = head;
        this.uploadBudget = uploadBudget;
        this.sendContinue = sendContinue;
        // A server must also accept a request target in absolute form (RFC 9112, section 3.2.2).
        this.target = new QueryStringDecoder(
                head.uri().startsWith("/") ? head.uri() : head.uri().replaceFirst("(?i)^https?://[^/]*", ""));
        this.complete = head.decoderResult().isSuccess()
                && HttpUtil.getContentLength(head, 0L) == 0
                && !head.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    }

    @Override
    public String getMethod() {
        return isHead() ? "GET" : head.method().name();
    }

    @Override
    public String getPath() {
        try {
            return target.path();
        } catch (IllegalArgumentException exception) {
            throw createMalformedUrlException();
        }
    }

    @Override
    public Optional<String> getParameter(String name) {
        try {
            return Optional.ofNullable(target.parameters().get(name)).map(values -> values.get(0));
        } catch (IllegalArgumentException exception) {
            throw createMalformedUrlException();
        }
    }

    @Override
    public Optional<String> getHeader(String name) {
        return Optional.ofNullable(head.headers().get(name));
    }

    @Override
    public CompletableFuture<byte[]> readBody(long maxBytes) {
        if (HttpUtil.getContentLength(head, 0L) > maxBytes) {
            throw createTooLargeException(maxBytes);
        }
        uploadBudget.checkCapacity(0, HttpUtil.getContentLength(head, 0L));
        body = new BodyBuffer(maxBytes, new RequestBody(uploadBudget), new CompletableFuture<>());
        if (HttpUtil.is100ContinueExpected(head)) {
            sendContinue.run();
        }
        return body.future;
    }

    boolean isHead() {
        return head.method().equals(HttpMethod.HEAD);
    }

    boolean isHttp10() {
        return !head.protocolVersion().isKeepAliveDefault();
    }

    /** Returns whether the connection can be reused after the response. */
    boolean isKeepAlive() {
        return complete && head.decoderResult().isSuccess() && HttpUtil.isKeepAlive(head);
    }

    void addContent(HttpContent content) {
        complete = content instanceof LastHttpContent && content.decoderResult().isSuccess();
        if (body == null || body.future.isDone()) {
            return;
        }
        if (content.decoderResult().isFailure()) {
            abortBody();
        } else if (content.content().readableBytes() > body.maxBytes - body.bytes.size()) {
            body.future.completeExceptionally(createTooLargeException(body.maxBytes));
        } else {
            try {
                body.bytes.appendContent(content.content());
                if (complete) {
                    body.future.complete(body.bytes.takeBytes());
                }
            } catch (HttpException rejection) {
                body.future.completeExceptionally(rejection);
            }
        }
    }

    /** Must be called once the request has its response. */
    void releaseBody() {
        if (body != null) {
            body.bytes.releaseMemory();
            body = null;
        }
    }

    void abortBody() {
        if (body != null) {
            body.future.completeExceptionally(new HttpException(400, "The request body is truncated."));
        }
    }

    /** Returns the method and the undecoded path. The query is omitted, because it may contain a feed key. */
    @Override
    public String toString() {
        return head.method() + " " + target.rawPath();
    }

    private static HttpException createMalformedUrlException() {
        return new HttpException(400, "The URL has a malformed percent escape.");
    }

    private static HttpException createTooLargeException(long maxBytes) {
        return new HttpException(Response.error(
                413,
                "The request is larger than " + ByteSizes.formatSize(maxBytes)
                        + ", the limit for this path. The limit for the API is set by "
                        + Setting.MAX_REQUEST_SIZE.key() + "."));
    }
}
