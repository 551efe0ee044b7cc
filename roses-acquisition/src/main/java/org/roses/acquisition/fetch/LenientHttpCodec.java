package org.roses.acquisition.fetch;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpDecoderConfig;
import reactor.netty.NettyPipeline;

/**
 * Makes HTTP/1.1 connections accept what browsers accept: lines that end in a bare LF, and Content-Length together with
 * chunked encoding. Reactor Netty has no option for these, and Netty's system properties would also relax the parsing
 * of requests to the server.
 */
final class LenientHttpCodec {
    static final int MAX_HEADER_BYTES = 64 * 1024;

    private LenientHttpCodec() {}

    /** Must be called before each request on {@code channel}. An HTTP/2 stream has no codec to replace. */
    static void installCodec(Channel channel) {
        ChunkLineNormalizer normalizer = channel.pipeline().get(ChunkLineNormalizer.class);
        if (normalizer != null) {
            normalizer.expectResponse();
        } else if (channel.pipeline().get(NettyPipeline.HttpCodec) instanceof HttpClientCodec) {
            channel.pipeline().addBefore(NettyPipeline.HttpCodec, null, new ChunkLineNormalizer());
            HttpDecoderConfig config = new HttpDecoderConfig()
                    .setMaxHeaderSize(MAX_HEADER_BYTES)
                    .setAllowDuplicateContentLengths(true)
                    .setStrictLineParsing(false)
                    .setUseRfc9112TransferEncoding(false);
            channel.pipeline()
                    .replace(
                            NettyPipeline.HttpCodec,
                            NettyPipeline.HttpCodec,
                            new HttpClientCodec(config, false, false));
        }
    }
}
