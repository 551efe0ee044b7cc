package org.roses.acquisition.fetch;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;

/**
 * Drops 1xx responses such as Early Hints, which Reactor Netty would treat as the final response (RFC 9110, section
 * 15.2).
 */
final class InterimResponseFilter extends ChannelInboundHandlerAdapter {
    private boolean skipping;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        skipping |= message instanceof HttpResponse response
                && response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
        if (skipping) {
            skipping = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
        } else {
            context.fireChannelRead(message);
        }
    }
}
