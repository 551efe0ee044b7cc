package org.roses.acquisition.fetch;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Orders the addresses of a host, and applies a connect timeout to each so that all are tried within a fetch. */
final class AddressFailover extends ChannelOutboundHandlerAdapter {
    /** Long enough for two retransmissions of a SYN. */
    private static final long MAX_CONNECT_TIMEOUT_MILLIS = 4_000;

    /** Reactor Netty passes only the address from the selector to the channel, so the address carries its timeout. */
    private static final class TimedAddress extends InetSocketAddress {
        private static final long serialVersionUID = 1;

        private final int timeoutMillis;

        TimedAddress(InetSocketAddress address, int timeoutMillis) {
            super(address.getAddress(), address.getPort());
            this.timeoutMillis = timeoutMillis;
        }
    }

    /**
     * Alternates between IPv4 and IPv6 (RFC 8305, section 4). These attempts take at most half of {@code fetchTimeout}.
     * The first address is then tried again without a connect timeout, in case it is only slow.
     */
    static List<? extends SocketAddress> planAttempts(List<? extends SocketAddress> addresses, Duration fetchTimeout) {
        if (addresses.size() < 2) {
            return addresses;
        }
        int timeoutMillis =
                (int) Math.clamp(fetchTimeout.toMillis() / 2 / addresses.size(), 1, MAX_CONNECT_TIMEOUT_MILLIS);
        Map<Boolean, List<TimedAddress>> addressesByIsIpv4 = addresses.stream()
                .map(address -> new TimedAddress((InetSocketAddress) address, timeoutMillis))
                .collect(Collectors.partitioningBy(address -> address.getAddress() instanceof Inet4Address));
        List<SocketAddress> attempts = new ArrayList<>();
        for (int index = 0; attempts.size() < addresses.size(); index++) {
            for (boolean isIpv4 : new boolean[] {true, false}) {
                addressesByIsIpv4.getOrDefault(isIpv4, List.of()).stream()
                        .skip(index)
                        .limit(1)
                        .forEach(attempts::add);
            }
        }
        attempts.add(addresses.getFirst());
        return attempts;
    }

    @Override
    public void connect(
            ChannelHandlerContext context,
            SocketAddress remoteAddress,
            SocketAddress localAddress,
            ChannelPromise promise)
            throws Exception {
        if (remoteAddress instanceof TimedAddress address) {
            context.channel().config().setConnectTimeoutMillis(address.timeoutMillis);
        }
        super.connect(context, remoteAddress, localAddress, promise);
    }
}
