package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkLineNormalizerTest {
    private static final String CHUNKED =
            "HTTP/1.1 103 Hints\nLink: a\n\nHTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n";

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 1_000})
    void changesOnlyChunkFramingOfEachResponse(int readSize) {
        ChunkLineNormalizer normalizer = new ChunkLineNormalizer();
        EmbeddedChannel channel = new EmbeddedChannel(normalizer);
        String normalized = CHUNKED + "3;a=b\r\nx\n\r\r\n1\r\n\n\r\n0\r\n\n";
        String unchunked = "HTTP/1.1 200 OK\nContent-Length: 4\n\n1\nx\n";
        List<String> outputs = new ArrayList<>();
        for (String response : List.of(CHUNKED + "3;a=b\nx\n\r\n1\n\n\n0\n\n", unchunked, normalized)) {
            normalizer.expectResponse();
            for (int index = 0; index < response.length(); index += readSize) {
                String part = response.substring(index, Math.min(response.length(), index + readSize));
                channel.writeInbound(Unpooled.copiedBuffer(part, US_ASCII));
            }
            StringBuilder output = new StringBuilder();
            for (ByteBuf part = channel.readInbound(); part != null; part = channel.readInbound()) {
                output.append(part.toString(US_ASCII));
                part.release();
            }
            outputs.add(output.toString());
        }
        assertThat(outputs).containsExactly(normalized, unchunked, normalized);
    }
}
