package org.roses.server.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.roses.core.web.ResponseStream;

/**
 * Writes a response body in chunks, each after the previous one has been sent.
 *
 * @param writeListener runs on the connection's thread after each chunk
 * @param finishListener runs on the connection's thread after the end of the body
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
record NettyResponseStream(
        ChannelHandlerContext context, SlowClientLimiter limiter, Runnable writeListener, Runnable finishListener)
        implements ResponseStream {
    static final int CHUNK_SIZE = 128 << 10;

    /** A smaller buffer does not count against the limiter, since it is no larger than the socket's buffer. */
    private static final int MAX_UNTRACKED_BYTES = 64 << 10;

    @Override
    public CompletableFuture<Void> write(byte[] bytes) {
        return write(ByteBuffer.wrap(bytes));
    }

    CompletableFuture<Void> write(ByteBuffer body) {
        CompletableFuture<Void> flushed = new CompletableFuture<>();
        writeChunk(body, body.position(), flushed);
        return flushed;
    }

    @SuppressWarnings("ByteBufferBackingArray") // The limiter uses only the identity and the length of the array.
    private void writeChunk(ByteBuffer body, int offset, CompletableFuture<Void> flushed) {
        int endOffset = Math.min(body.limit(), offset + CHUNK_SIZE);
        boolean isTracked = body.remaining() > MAX_UNTRACKED_BYTES;
        if (isTracked) {
            limiter.recordProgress(context.channel(), body.array());
        }
        context.writeAndFlush(new DefaultHttpContent(Unpooled.wrappedBuffer(body.slice(offset, endOffset - offset))))
                .addListener(writeFuture -> {
                    if (isTracked && (endOffset == body.limit() || !writeFuture.isSuccess())) {
                        limiter.removeClient(context.channel());
                    }
                    if (writeFuture.isSuccess()) {
                        writeListener.run();
                        if (endOffset < body.limit()) {
                            writeChunk(body, endOffset, flushed);
                        } else {
                            flushed.complete(null);
                        }
                    }
                });
    }

    @Override
    public void finish() {
        context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT).addListener(_ -> finishListener.run());
    }

    @Override
    public void abort(Throwable cause) {
        if (context.channel().isActive()) {
            context.pipeline().fireExceptionCaught(cause);
        }
    }

    @Override
    public void close() {
        context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
        context.close();
    }

    @Override
    public CompletableFuture<Void> getCloseFuture() {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        context.channel().closeFuture().addListener(_ -> closed.complete(null));
        return closed;
    }
}
