package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.resolver.NoopAddressResolverGroup;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.roses.core.RosesException;
import org.roses.core.Version;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;
import reactor.netty.transport.NameResolverProvider;
import reactor.netty.transport.ProxyProvider;

/**
 * Opens connections, directly or through a proxy. Connects to a private address only if the {@link AddressPolicy}
 * allows it.
 */
final class HttpConnectionFactory implements AutoCloseable {
    private static final String USER_AGENT = "ROSES/" + Version.NUMBER + " (feed reader)";

    private static final int MAX_ISSUER_DOWNLOADS = 3;
    private static final int MAX_ISSUER_BYTES = 32 * 1024;

    private final IssuerCache issuerCache = new IssuerCache();
    private final TlsConfigurer tlsConfigurer;
    private final AddressPolicy addressPolicy;
    private final ProxyResolver proxyResolver;
    private final LoopResources eventLoops = LoopResources.create("roses-fetch", 1, true);

    // Separate pools, so that a redirect cannot reuse a connection that was opened for a configured URL.
    private final ConnectionProvider trustedPool = createPool("trusted");
    private final ConnectionProvider guardedPool = createPool("guarded");
    private final HttpClient trustedClient;
    private final HttpClient guardedClient;

    /** An HTTP client and the URI to pass to it. */
    record ConnectionRoute(HttpClient client, String uri) {}

    /** {@code dnsConfigurer} may override the system's DNS configuration. */
    HttpConnectionFactory(
            Settings settings,
            Map<String, String> environment,
            List<X509Certificate> additionalRoots,
            Consumer<NameResolverProvider.NameResolverSpec> dnsConfigurer) {
        this.addressPolicy = new AddressPolicy(settings.get(Setting.ALLOW_PRIVATE));
        this.proxyResolver = new ProxyResolver(settings, environment);
        this.tlsConfigurer = new TlsConfigurer(additionalRoots, issuerCache);
        Duration timeout = settings.get(Setting.FETCH_TIMEOUT);
        this.trustedClient = createClient(trustedPool, timeout, dnsConfigurer);
        this.guardedClient = createClient(guardedPool, timeout, dnsConfigurer)
                .doOnChannelInit((_, channel, _) -> channel.pipeline().addFirst(new PrivateAddressGuard()));
    }

    /**
     * Calls {@code exchange} with the route to {@code url}. If the server omits an intermediate certificate, the
     * handshake fails before a request is sent; the certificate is then downloaded and {@code exchange} is repeated.
     */
    <T> Mono<T> executeExchange(
            Location.Remote url, List<Location.Remote> configuredUrls, Function<ConnectionRoute, Mono<T>> exchange) {
        Mono<T> attempt = Mono.defer(() -> resolveRoute(url, configuredUrls)).flatMap(exchange);
        return url.isSecure() ? retryWithIssuers(attempt, MAX_ISSUER_DOWNLOADS) : attempt;
    }

    private <T> Mono<T> retryWithIssuers(Mono<T> attempt, int remainingDownloads) {
        return attempt.onErrorResume(failure -> {
            for (Throwable cause : NetworkErrorFormatter.listCauses(failure)) {
                if (remainingDownloads > 0 && cause instanceof ServerTrustManager.MissingIssuerException missing) {
                    return downloadIssuer(missing.issuerUrl)
                            .onErrorMap(_ -> failure)
                            .then(retryWithIssuers(attempt, remainingDownloads - 1));
                }
            }
            return Mono.error(failure);
        });
    }

    /** {@code url} comes from an unverified certificate, so it is subject to the address policy. */
    private Mono<?> downloadIssuer(Location.Remote url) {
        return Mono.defer(() -> resolveRoute(url, List.of()))
                .flatMap(route -> route.client()
                        .get()
                        .uri(route.uri())
                        .responseContent()
                        .asByteArray()
                        .collect(ByteArrayOutputStream::new, (body, chunk) -> {
                            if (body.size() + chunk.length > MAX_ISSUER_BYTES) {
                                throw new RosesException("the certificate exceeds " + MAX_ISSUER_BYTES + " bytes");
                            }
                            body.writeBytes(chunk);
                        }))
                .flatMap(body -> Mono.fromCallable(
                        () -> ServerTrustManager.parseCertificates(new ByteArrayInputStream(body.toByteArray()))))
                .doOnNext(certificates -> issuerCache.addCertificates(url, certificates));
    }

    /** Selects the route to {@code url}. Behind a proxy, the locally resolved addresses of the host must be public. */
    private Mono<ConnectionRoute> resolveRoute(Location.Remote url, List<Location.Remote> configuredUrls) {
        boolean mayBePrivate = addressPolicy.mayBePrivate(url, configuredUrls);
        // Not a java.net.URI, whose host is null if the host name contains an underscore.
        String uri = url.withoutCredentials();
        Optional<ProxyResolver.Proxy> proxy = proxyResolver.findProxy(url);
        HttpClient plainClient = mayBePrivate || proxy.isPresent() ? trustedClient : guardedClient;
        HttpClient client = url.isSecure() ? tlsConfigurer.enableTls(plainClient) : plainClient;
        if (proxy.isEmpty()) {
            return Mono.just(new ConnectionRoute(client, uri));
        }
        ConnectionRoute route = proxy.get().type() == ProxyProvider.Proxy.HTTP && !url.isSecure()
                ? createForwardProxyRoute(url, uri, proxy.get())
                : createTunnelRoute(client, uri, proxy.get());
        return mayBePrivate
                ? Mono.just(route)
                : Mono.fromCallable(() -> InetAddress.getAllByName(url.getHostName()))
                        .subscribeOn(Schedulers.boundedElastic())
                        .flatMap(resolvedAddresses -> Arrays.stream(resolvedAddresses)
                                        .anyMatch(resolvedAddress ->
                                                AddressPolicy.isPrivate(resolvedAddress.getAddress()))
                                ? Mono.error(PrivateAddressGuard.createRejectionException())
                                : Mono.just(route));
    }

    static String formatBasicAuth(Location.Remote.Credentials credentials) {
        return "Basic "
                + Base64.getEncoder()
                        .encodeToString((credentials.user() + ":" + credentials.password()).getBytes(UTF_8));
    }

    /**
     * Most proxies tunnel only to port 443, so plain HTTP is sent to the proxy in absolute-form (RFC 9112, section
     * 3.2.2).
     */
    private ConnectionRoute createForwardProxyRoute(Location.Remote url, String uri, ProxyResolver.Proxy proxy) {
        HttpClient client = trustedClient
                .headers(headers -> {
                    headers.set("Host", url.host());
                    proxy.url()
                            .getCredentials()
                            .ifPresent(credentials -> headers.set("Proxy-Authorization", formatBasicAuth(credentials)));
                })
                .doOnRequest((request, connection) ->
                        connection.addHandlerLast("absolute-form", new ChannelOutboundHandlerAdapter() {
                            @Override
                            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise)
                                    throws Exception {
                                super.write(
                                        context,
                                        message instanceof HttpRequest httpRequest ? httpRequest.setUri(uri) : message,
                                        promise);
                            }
                        }));
        return new ConnectionRoute(client, proxy.url().getOrigin() + "/");
    }

    /** The proxy resolves the host name. */
    private static ConnectionRoute createTunnelRoute(HttpClient client, String uri, ProxyResolver.Proxy proxy) {
        return new ConnectionRoute(
                client.resolver(NoopAddressResolverGroup.INSTANCE).proxy(spec -> {
                    ProxyProvider.Builder builder = spec.type(proxy.type())
                            .host(proxy.url().getHostName())
                            .port(proxy.url().getPort())
                            .connectTimeoutMillis(0);
                    proxy.url()
                            .getCredentials()
                            .ifPresent(credentials ->
                                    builder.username(credentials.user()).password(user -> credentials.password()));
                }),
                uri);
    }

    private static ConnectionProvider createPool(String name) {
        // The poller limits the number of concurrent requests per host.
        return ConnectionProvider.builder(name)
                .maxConnections(Integer.MAX_VALUE)
                // Apache and Node.js close idle connections after 5 seconds, which must not race with a new request.
                .maxIdleTime(Duration.ofSeconds(3))
                .evictInBackground(Duration.ofSeconds(5))
                .disposeInactivePoolsInBackground(Duration.ofMinutes(1), Duration.ofMinutes(1))
                .build();
    }

    private HttpClient createClient(
            ConnectionProvider pool, Duration timeout, Consumer<NameResolverProvider.NameResolverSpec> dnsConfigurer) {
        return HttpClient.create(pool)
                .runOn(eventLoops)
                // By default, resolution ends at the first IPv4 address.
                .resolver(dns -> dnsConfigurer.accept(dns.completeOncePreferredResolved(false)))
                .resolvedAddressesSelector((_, addresses) -> AddressFailover.planAttempts(addresses, timeout))
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .doOnChannelInit((_, channel, _) -> channel.pipeline().addFirst(new AddressFailover()))
                .headers(headers -> headers.set("User-Agent", USER_AGENT))
                .http2Settings(http2 -> http2.maxHeaderListSize(LenientHttpCodec.MAX_HEADER_BYTES))
                .doOnRequest((_, connection) -> {
                    LenientHttpCodec.installCodec(connection.channel());
                    connection.addHandlerLast(new InterimResponseFilter());
                });
    }

    @Override
    public void close() {
        trustedPool.dispose();
        guardedPool.dispose();
        eventLoops.disposeLater(Duration.ZERO, Duration.ofSeconds(1)).block();
    }
}
