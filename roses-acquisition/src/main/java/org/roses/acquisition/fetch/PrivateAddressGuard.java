package org.roses.acquisition.fetch;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.roses.core.RosesException;
import org.roses.core.settings.Setting;

/**
 * Rejects connections to private addresses. It checks the address after name resolution, so a host name cannot bypass
 * the check.
 */
final class PrivateAddressGuard extends ChannelOutboundHandlerAdapter {
    @Override
    public void connect(
            ChannelHandlerContext context,
            SocketAddress remoteAddress,
            SocketAddress localAddress,
            ChannelPromise promise)
            throws Exception {
        if (remoteAddress instanceof InetSocketAddress target
                && !target.isUnresolved()
                && !AddressPolicy.isPrivate(target.getAddress().getAddress())) {
            super.connect(context, remoteAddress, localAddress, promise);
        } else {
            promise.tryFailure(createRejectionException());
        }
    }

    static RosesException createRejectionException() {
        return new RosesException("the URL resolves to a private address. If that is intended, add its host to "
                + Setting.ALLOW_PRIVATE.key());
    }
}
