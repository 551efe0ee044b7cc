package org.roses.server.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roses.core.web.Response;
import org.roses.core.web.ResponseStream;

/**
 * Handles one connection. Processes the next request only after the previous response has been written, and writes a
 * large body in chunks.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class HttpConnectionHandler extends ChannelInboundHandlerAdapter {
    private static final long IDLE_CHECK_INTERVAL_SECONDS = 30;
    private static final long LINGER_SECONDS = 5;

    private final RequestDispatcher dispatcher;
    private final Queue<HttpObject> inboundQueue = new ArrayDeque<>(2);
    private @Nullable NettyRequest incomingRequest;
    private @Nullable ScheduledFuture<?> watchdog;
    private Phase phase = Phase.IDLE;
    private boolean processingQueue;
    private boolean inputEnded;

    private boolean shuttingDown;
    private int idleCheckCount;

    enum Event {
        /** The connection closes as soon as the response in progress, if any, has been written. */
        SHUTDOWN
    }

    private enum Phase {
        IDLE,
        HANDLING,
        WRITING,
        STREAMING,
        CLOSING
    }

    HttpConnectionHandler(RequestDispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        watchdog = context.executor()
                .scheduleWithFixedDelay(
                        () -> {
                            if ((phase != Phase.HANDLING || incomingRequest != null) && ++idleCheckCount > 2) {
                                context.close();
                            }
                        },
                        IDLE_CHECK_INTERVAL_SECONDS,
                        IDLE_CHECK_INTERVAL_SECONDS,
                        TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        inboundQueue.add((HttpObject) message);
        processQueue(context);
    }

    /**
     * A client may half-close the connection and still expect its response, but a client of an endless response
     * disconnects the same way.
     */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            processQueue(context);
        } else if (event == Event.SHUTDOWN) {
            shuttingDown = true;
            processQueue(context);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        Optional.ofNullable(watchdog).ifPresent(task -> task.cancel(false));
        Optional.ofNullable(incomingRequest).ifPresent(NettyRequest::abortBody);
        phase = Phase.CLOSING;
        inboundQueue.forEach(ReferenceCountUtil::release);
        inboundQueue.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        dispatcher.logConnectionFailure(failure);
        context.close();
    }

    private void processQueue(ChannelHandlerContext context) {
        if (processingQueue) {
            return;
        }
        processingQueue = true;
        while (!inboundQueue.isEmpty() && (incomingRequest != null || phase == Phase.IDLE || phase == Phase.CLOSING)) {
            HttpObject message = inboundQueue.remove();
            try {
                processMessage(message, context);
            } finally {
                ReferenceCountUtil.release(message);
            }
        }
        processingQueue = false;
        boolean responding = phase == Phase.HANDLING || phase == Phase.WRITING;
        if ((inputEnded && incomingRequest != null) || ((inputEnded || shuttingDown) && !responding)) {
            context.close();
        } else if (!inputEnded) {
            context.channel().config().setAutoRead(inboundQueue.isEmpty());
        }
    }

    private void processMessage(HttpObject message, ChannelHandlerContext context) {
        idleCheckCount = 0;
        if (phase == Phase.CLOSING) {
            return;
        }
        if (message instanceof HttpRequest requestHead) {
            NettyRequest request = new NettyRequest(
                    requestHead,
                    dispatcher.getUploadBudget(),
                    () -> context.writeAndFlush(
                            new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE)));
            incomingRequest = request;
            phase = Phase.HANDLING;
            CompletableFuture<Response> future = requestHead.decoderResult().isSuccess()
                    ? dispatcher.dispatchRequest(request)
                    : Response.error(400, "The request is not valid HTTP, or its request line or headers are too long.")
                            .toCompletedFuture();
            if (future.isDone()) {
                sendResponse(future.join(), request, context);
            } else {
                future.thenAcceptAsync(response -> sendResponse(response, request, context), context.executor());
            }
        }
        if (message instanceof HttpContent content && incomingRequest != null) {
            NettyRequest request = incomingRequest;
            incomingRequest = message instanceof LastHttpContent ? null : request;
            request.addContent(content);
        }
    }

    private void sendResponse(Response response, NettyRequest request, ChannelHandlerContext context) {
        boolean keepAlive = request.isKeepAlive() && response.streamWriter().isEmpty();
        request.releaseBody();
        phase = Phase.WRITING;
        idleCheckCount = 0;
        Optional<Object> encoded = keepAlive && !request.isHead() && !request.isHttp10()
                ? dispatcher.getCachedEncoding(response)
                : Optional.empty();
        if (encoded.isPresent()) {
            // The first context writes directly to the socket, bypassing the encoder.
            context.pipeline()
                    .firstContext()
                    .writeAndFlush(encoded.get())
                    .addListener(writeFuture -> completeResponse(true, context));
        } else {
            encodeAndWrite(response, request, keepAlive, context);
        }
    }

    private void encodeAndWrite(
            Response response, NettyRequest request, boolean keepAlive, ChannelHandlerContext context) {
        HttpHeaders headers = dispatcher.createHeaders(response);
        if (!keepAlive || request.isHttp10()) {
            headers.add(HttpHeaderNames.CONNECTION, keepAlive ? "keep-alive" : "close");
        }
        ByteBuffer body = request.isHead() ? ByteBuffer.allocate(0) : response.body();
        Optional<Consumer<ResponseStream>> stream = response.streamWriter().filter(_ -> !request.isHead());
        if (stream.isEmpty() && body.remaining() <= NettyResponseStream.CHUNK_SIZE) {
            context.writeAndFlush(RequestDispatcher.createFullResponse(response, headers, body))
                    .addListener(writeFuture -> completeResponse(keepAlive, context));
            return;
        }
        if (stream.isPresent() && !request.isHttp10()) {
            headers.add(HttpHeaderNames.TRANSFER_ENCODING, "chunked");
        }
        context.write(
                new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(response.status()), headers));
        NettyResponseStream bodyStream = new NettyResponseStream(
                context,
                dispatcher.getSlowClientLimiter(),
                () -> idleCheckCount = 0,
                () -> completeResponse(keepAlive, context));
        if (stream.isPresent()) {
            phase = response.isEndless() ? Phase.STREAMING : Phase.WRITING;
            context.flush();
            stream.get().accept(bodyStream);
        } else {
            bodyStream.write(body).thenRun(bodyStream::finish);
        }
    }

    /**
     * Closing while the client is still sending would reset the connection and could discard the response (RFC 9112,
     * section 9.6).
     */
    private void completeResponse(boolean keepAlive, ChannelHandlerContext context) {
        phase = keepAlive && context.channel().isActive() ? Phase.IDLE : Phase.CLOSING;
        if (!keepAlive) {
            ((SocketChannel) context.channel()).shutdownOutput();
            context.executor().schedule(() -> context.close(), LINGER_SECONDS, TimeUnit.SECONDS);
        }
        processQueue(context);
    }
}
