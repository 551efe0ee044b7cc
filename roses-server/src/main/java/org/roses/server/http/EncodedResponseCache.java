package org.roses.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roses.core.web.Response;

/**
 * A per-thread cache of the responses that are sent many times per second. Each is encoded once per second, the
 * resolution of its Date header. A large response is stored in an unlinked temporary file, which the operating system
 * sends with zero copy.
 */
final class EncodedResponseCache {
    private static final int HIT_THRESHOLD = 50;
    private static final int MAX_TRACKED_RESPONSES = 256;
    private static final int MAX_CACHED_RESPONSES = 16;
    private static final int MIN_FILE_BACKED_BYTES = 16 << 10;
    private static final int MAX_BODY_BYTES = 1 << 20;

    private final IdentityHashMap<Response, CacheEntry> entries = new IdentityHashMap<>();
    private long cachedSecond;
    private int cachedCount;

    private static final class CacheEntry {
        int hitCount;
        // Owns the encoded bytes. Each write gets its own view, which retains this object.
        @Nullable
        ReferenceCounted content;

        Supplier<Optional<Object>> viewFactory = Optional::empty;
    }

    /**
     * Returns the encoded form of {@code response} if it is frequent. {@code messageSupplier} is called when the
     * response reaches {@code HIT_THRESHOLD}.
     */
    Optional<Object> getEncoded(Response response, long epochSecond, Supplier<FullHttpResponse> messageSupplier) {
        if (epochSecond != cachedSecond) {
            clear();
            cachedSecond = epochSecond;
        }
        if (response.body().remaining() > MAX_BODY_BYTES) {
            return Optional.empty();
        }
        CacheEntry entry = entries.size() < MAX_TRACKED_RESPONSES
                ? entries.computeIfAbsent(response, _ -> new CacheEntry())
                : entries.get(response);
        if (entry == null) {
            return Optional.empty();
        }
        if (++entry.hitCount == HIT_THRESHOLD && cachedCount < MAX_CACHED_RESPONSES) {
            cachedCount++;
            storeEncoding(encodeResponse(messageSupplier.get()), entry);
        }
        return entry.viewFactory.get();
    }

    void clear() {
        entries.values().forEach(entry -> ReferenceCountUtil.release(entry.content));
        entries.clear();
        cachedCount = 0;
    }

    private static byte[] encodeResponse(FullHttpResponse message) {
        EmbeddedChannel encoder = new EmbeddedChannel(new HttpResponseEncoder());
        encoder.writeOutbound(message);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        encoder.outboundMessages().forEach(part -> bytes.writeBytes(ByteBufUtil.getBytes((ByteBuf) part)));
        encoder.finishAndReleaseAll();
        return bytes.toByteArray();
    }

    private static void storeEncoding(byte[] bytes, CacheEntry entry) {
        if (bytes.length < MIN_FILE_BACKED_BYTES) {
            ByteBuf content =
                    ByteBufAllocator.DEFAULT.directBuffer(bytes.length).writeBytes(bytes);
            entry.content = content;
            entry.viewFactory = () -> Optional.of(content.retainedDuplicate());
            return;
        }
        try {
            FileChannel file = FileChannel.open(
                    Files.createTempFile("roses", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            DefaultFileRegion content = new DefaultFileRegion(file, 0, bytes.length);
            entry.content = content;
            Channels.newOutputStream(file).write(bytes);
            entry.viewFactory = () -> {
                content.retain();
                return Optional.of(new DefaultFileRegion(file, 0, bytes.length) {
                    @Override
                    protected void deallocate() {
                        content.release();
                    }
                });
            };
        } catch (IOException exception) {
            // The response continues to be sent from memory.
        }
    }
}
