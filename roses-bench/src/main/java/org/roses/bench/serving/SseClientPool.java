package org.roses.bench.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.RosesException;

/** Many open event streams, read by one thread. */
final class SseClientPool implements AutoCloseable {
    private static final long TIMEOUT_MILLIS = 30_000;

    private final Selector selector = Selector.open();
    private final Map<SelectionKey, String> receivedText = new HashMap<>();
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);

    /** Blocks until every stream has received its first event id. */
    SseClientPool(int port, List<String> feeds) throws IOException {
        for (String feed : feeds) {
            SocketChannel channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            channel.write(UTF_8.encode("GET /feeds/" + feed + "/events HTTP/1.1\r\nHost: localhost\r\n\r\n"));
            receivedText.put(channel.configureBlocking(false).register(selector, SelectionKey.OP_READ), "");
        }
        awaitNextEvents();
    }

    /**
     * Blocks until every stream has received one complete event, and returns the {@link System#nanoTime} of each
     * receipt.
     */
    LongList awaitNextEvents() throws IOException {
        LongList receiveTimes = new LongArrayList();
        while (receiveTimes.size() < selector.keys().size()) {
            if (selector.select(TIMEOUT_MILLIS) == 0) {
                throw new RosesException("an event stream received no event within " + TIMEOUT_MILLIS + " ms");
            }
            for (SelectionKey key : selector.selectedKeys()) {
                if (((SocketChannel) key.channel()).read(buffer.clear()) < 0) {
                    throw new RosesException("the server closed an event stream");
                }
                String text = receivedText.merge(
                        key, new String(buffer.array(), 0, buffer.position(), UTF_8), String::concat);
                int idOffset = text.indexOf("\nid: ");
                if (idOffset >= 0 && text.indexOf("\n\n", idOffset) >= 0) {
                    receiveTimes.add(System.nanoTime());
                    receivedText.put(key, "");
                }
            }
            selector.selectedKeys().clear();
        }
        return receiveTimes;
    }

    @Override
    public void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }
}
