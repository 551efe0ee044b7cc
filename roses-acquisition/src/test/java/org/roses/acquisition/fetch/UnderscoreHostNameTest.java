package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.DataInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.WebClient;

/** The JDK's TLS server rejects a host name with an underscore, so the two halves of the handshake are tested apart. */
class UnderscoreHostNameTest {
    @TempDir
    static Path directory;

    private static X509Certificate certificate;

    @BeforeAll
    static void createCertificate() throws Exception {
        certificate = (X509Certificate) Keytool.generateKeyPair(directory, "server", "-ext san=dns:*.feeds.invalid")
                .getCertificate("server");
    }

    @ParameterizedTest
    @CsvSource({
        "my_blog.feeds.invalid, true, true",
        "my_blog.feeds.invalid, false, false",
        "my_blog.other.invalid, true, false",
        "a.my_blog.feeds.invalid, true, false"
    })
    void verifiesChainAndHostName(String hostName, boolean isRootTrusted, boolean expectedAccepted) throws Exception {
        ServerTrustManager trustManager =
                new ServerTrustManager(isRootTrusted ? List.of(certificate) : List.of(), new IssuerCache());
        SSLEngine engine = SSLContext.getDefault().createSSLEngine(hostName, 443);

        Throwable failure = catchThrowable(
                () -> trustManager.checkServerTrusted(new X509Certificate[] {certificate}, "UNKNOWN", engine));

        if (expectedAccepted) {
            assertThat(failure).isNull();
        } else {
            assertThat(failure).isInstanceOf(CertificateException.class);
        }
    }

    @Test
    void sendsHostNameInClientHello() throws Exception {
        try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Fetcher fetcher = new Fetcher(
                        Settings.defaults().with(Setting.PROXY, "http://127.0.0.1:" + proxy.getLocalPort()),
                        Map.of(),
                        Clock.systemUTC())) {
            Location.Remote url =
                    Location.Remote.parse("https://my_blog.feeds.invalid/").orElseThrow();
            var _ = fetcher.sendRequest(new WebClient.ClientRequest(url, true, Map.of(), Optional.empty()));
            proxy.setSoTimeout(30_000);
            try (Socket client = proxy.accept()) {
                DataInputStream input = new DataInputStream(client.getInputStream());
                StringBuilder connectRequest = new StringBuilder();
                while (connectRequest.indexOf("\r\n\r\n") < 0) {
                    connectRequest.append((char) input.readByte());
                }
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
                // A TLS record starts with its type, version and length.
                input.skipNBytes(3);
                assertThat(new String(input.readNBytes(input.readUnsignedShort()), ISO_8859_1))
                        .contains("my_blog.feeds.invalid");
            }
        }
    }
}
