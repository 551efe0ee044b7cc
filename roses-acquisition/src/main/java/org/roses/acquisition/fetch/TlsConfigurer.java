package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.tcp.SslProvider;

/** Configures clients for TLS, with HTTP/2 or HTTP/1.1 as the server chooses. Thread-safe. */
final class TlsConfigurer {
    private final List<X509Certificate> additionalRoots;
    private final IssuerCache issuerCache;

    // Initialized lazily, because loading the JDK's root certificates is slow.
    private @Nullable SslProvider sslProvider;

    TlsConfigurer(List<X509Certificate> additionalRoots, IssuerCache issuerCache) {
        this.additionalRoots = additionalRoots;
        this.issuerCache = issuerCache;
    }

    HttpClient enableTls(HttpClient client) {
        return client.protocol(HttpProtocol.H2, HttpProtocol.HTTP11).secure(getSslProvider());
    }

    private synchronized SslProvider getSslProvider() {
        if (sslProvider == null) {
            sslProvider = SslProvider.builder()
                    .sslContext(createSslContext())
                    .handlerConfigurator(TlsConfigurer::setServerName)
                    .build();
        }
        return sslProvider;
    }

    private SslContext createSslContext() {
        try {
            return SslContextBuilder.forClient()
                    .trustManager(new ServerTrustManager(additionalRoots, issuerCache))
                    .endpointIdentificationAlgorithm("HTTPS")
                    .applicationProtocolConfig(new ApplicationProtocolConfig(
                            ApplicationProtocolConfig.Protocol.ALPN,
                            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                            ApplicationProtocolNames.HTTP_2,
                            ApplicationProtocolNames.HTTP_1_1))
                    .build();
        } catch (GeneralSecurityException | IOException failure) {
            throw new IllegalStateException("TLS could not be initialized", failure);
        }
    }

    /** The JDK omits SNI for a host name with an underscore, because {@code SNIHostName} rejects such a name. */
    private static void setServerName(SslHandler handler) {
        String hostName = handler.engine().getPeerHost();
        if (hostName.contains("_")) {
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(
                    List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, hostName.getBytes(US_ASCII)) {}));
            handler.engine().setSSLParameters(parameters);
        }
    }
}
