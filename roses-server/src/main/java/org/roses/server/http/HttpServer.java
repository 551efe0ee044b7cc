package org.roses.server.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.ChannelGroupFuture;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.roses.core.RosesException;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/** The Netty server that listens on the configured host and port. */
final class HttpServer implements AutoCloseable {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    private final EventLoopGroup eventLoops;
    private final Channel serverChannel;
    private final ChannelGroup connections;
    private final InetSocketAddress boundAddress;

    HttpServer(Settings settings, RequestDispatcher dispatcher) {
        String host = settings.get(Setting.HOST);
        int port = settings.get(Setting.PORT);
        int threadCount = settings.get(Setting.HTTP_THREADS);
        this.eventLoops = new MultiThreadIoEventLoopGroup(
                threadCount > 0 ? threadCount : Runtime.getRuntime().availableProcessors(),
                new DefaultThreadFactory("roses-http", true),
                Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
        this.connections = new DefaultChannelGroup(eventLoops.next());
        Semaphore connectionPermits = new Semaphore(settings.get(Setting.MAX_CONNECTIONS));
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(eventLoops)
                .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (connectionPermits.tryAcquire()) {
                            connections.add(channel);
                            channel.closeFuture().addListener(_ -> connectionPermits.release());
                            channel.pipeline()
                                    .addLast(
                                            new HttpRequestDecoder(16_384, 32_768, 65_536),
                                            new HttpResponseEncoder(),
                                            new HttpConnectionHandler(dispatcher));
                        } else {
                            var _ = channel.close();
                        }
                    }
                });
        try {
            ChannelFuture bindFuture =
                    bootstrap.bind(InetAddress.getByName(host), port).awaitUninterruptibly();
            if (!bindFuture.isSuccess()) {
                throw new IOException(bindFuture.cause());
            }
            this.serverChannel = bindFuture.channel();
            this.boundAddress = (InetSocketAddress) serverChannel.localAddress();
        } catch (IOException failure) {
            stopEventLoops();
            String cause = failure instanceof UnknownHostException
                    ? "there is no such host (" + Setting.HOST.key() + ")"
                    : "the port is in use, or this user may not listen there. Choose another with --port";
            throw new RosesException("cannot listen on " + host + ":" + port + ": " + cause, failure);
        }
    }

    int getPort() {
        return boundAddress.getPort();
    }

    /** Returns a base URL that reaches this server from the local machine. */
    String getLocalUrl() {
        return "http://"
                + NetUtil.toSocketAddressString(
                        boundAddress.getAddress().isAnyLocalAddress()
                                ? "localhost"
                                : NetUtil.toAddressString(boundAddress.getAddress()),
                        getPort());
    }

    /** Stops accepting connections, and waits up to {@code SHUTDOWN_TIMEOUT} until pending responses are written. */
    @Override
    public void close() {
        serverChannel.close().awaitUninterruptibly();
        ChannelGroupFuture closeFuture = connections.newCloseFuture();
        connections.forEach(
                connection -> connection.pipeline().fireUserEventTriggered(HttpConnectionHandler.Event.SHUTDOWN));
        closeFuture.awaitUninterruptibly(SHUTDOWN_TIMEOUT.toMillis());
        stopEventLoops();
    }

    private void stopEventLoops() {
        eventLoops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
