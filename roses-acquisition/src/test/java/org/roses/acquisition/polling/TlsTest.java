package org.roses.acquisition.polling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.net.ssl.ExtendedSSLSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.acquisition.fetch.Keytool;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import org.roses.core.web.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.Http2SslContextSpec;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;

/**
 * Tests sources, webhook requests and CONNECT tunnels over TLS on the loopback interface, with a private CA. Host names
 * under .invalid are sent only to the test's proxy.
 */
class TlsTest extends PollerTestBase {

    private static final String UNTRUSTED =
            "the server's TLS certificate is not trusted, has expired, or is for another host";

    @TempDir
    static Path directory;

    private static LoopbackHttpServer issuerSite;
    private static KeyStore keyStore;

    private final List<AutoCloseable> resources = new ArrayList<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<String> serverNames = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void createCertificates() throws Exception {
        issuerSite = new LoopbackHttpServer();
        Keytool.generateKeyPair(directory, "root", "-ext bc:c");
        Keytool.generateKeyPair(directory, "intermediate", "-signer root -ext bc:c");
        keyStore = Keytool.generateKeyPair(
                directory,
                "server",
                "-signer intermediate -ext san=ip:127.0.0.1,dns:*.feeds.invalid -ext aia=caIssuers:uri:http://"
                        + issuerSite.getHost() + "/issuer");

        byte[] intermediate = keyStore.getCertificate("intermediate").getEncoded();
        issuerSite.registerHandler("/issuer", exchange -> LoopbackHttpServer.sendResponse(exchange, 200, intermediate));
        Files.writeString(
                directory.resolve("root.pem"),
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(keyStore.getCertificate("root").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
    }

    @AfterAll
    static void closeIssuerSite() {
        issuerSite.close();
    }

    @BeforeEach
    void trustPrivateCa() {
        settings =
                settings.with(Setting.CERTIFICATE, directory.resolve("root.pem").toString());
    }

    @AfterEach
    void closeServers() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP11", "H2"})
    void pollsSourcesAndPostsWebhook(HttpProtocol protocol) throws Exception {
        String origin = "https://127.0.0.1:" + startServer(protocol, "server", "intermediate");
        List<Location> locations = IntStream.range(0, 12)
                .mapToObj(index -> addSource(origin + "/" + index, ""))
                .toList();
        assertThat(locations.stream().map(this::refreshSource).toList())
                .allSatisfy(result ->
                        assertThat(getNewTitles(result.join().orElseThrow())).containsExactly("A"));
        assertThat(postWebhook(origin + "/hook")).isEqualTo(200);
        assertThat(requests).hasSize(13).endsWith("POST /hook payload");
    }

    @Test
    void rejectsUnknownCa() throws Exception {
        settings = settings.with(Setting.CERTIFICATE, "").with(Setting.ALLOW_PRIVATE, issuerSite.getHost());
        String url = "https://127.0.0.1:" + startServer(HttpProtocol.HTTP11, "server") + "/f";
        assertThat(pollSource(url).state().error()).isEqualTo(UNTRUSTED);
        assertThatThrownBy(() -> postWebhook(url)).hasMessageContaining(UNTRUSTED);
        assertThat(requests).isEmpty();
    }

    @Test
    void downloadsMissingIntermediateCertificateOnce() throws Exception {
        settings = settings.with(Setting.ALLOW_PRIVATE, issuerSite.getHost());
        int downloadCount = issuerSite.getRequestHeaders("/issuer").size();
        assertThat(getNewTitles(pollSource("https://127.0.0.1:" + startServer(HttpProtocol.HTTP11, "server"))))
                .containsExactly("A");
        assertThat(postWebhook("https://127.0.0.1:" + startServer(HttpProtocol.H2, "server")))
                .isEqualTo(200);
        assertThat(issuerSite.getRequestHeaders("/issuer")).hasSize(downloadCount + 1);
    }

    @Test
    void doesNotDownloadIntermediateCertificateFromPrivateAddress() throws Exception {
        int downloadCount = issuerSite.getRequestHeaders("/issuer").size();
        assertThat(pollSource("https://127.0.0.1:" + startServer(HttpProtocol.HTTP11, "server"))
                        .state()
                        .error())
                .isEqualTo(UNTRUSTED);
        assertThat(issuerSite.getRequestHeaders("/issuer")).hasSize(downloadCount);
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP11, www.feeds.invalid, true",
        "H2, www.feeds.invalid, true",
        "HTTP11, www.other.invalid, false",
        "H2, a.www.feeds.invalid, false"
    })
    void verifiesHostNameThroughTunnel(HttpProtocol protocol, String hostName, boolean expectedTrusted)
            throws Exception {
        int proxyPort = startProxy(startServer(protocol, "server", "intermediate"));
        settings = settings.with(Setting.PROXY, "http://127.0.0.1:" + proxyPort);
        assertThat(pollSource("https://" + hostName + "/f").state().error())
                .isEqualTo(expectedTrusted ? "" : UNTRUSTED);
        assertThat(requests).startsWith("CONNECT " + hostName + ":443 HTTP/1.1").hasSize(expectedTrusted ? 2 : 1);
        assertThat(serverNames).hasSize(expectedTrusted ? 1 : 0).allMatch(hostName::equals);
    }

    @Test
    void rejectsInvalidCertificateFileAtStartup() throws IOException {
        addSource(site.serveDocument("/f", createRss("A")), "");
        Path file = Files.writeString(directory.resolve("invalid.pem"), "text");
        assertThatThrownBy(() -> new Fetcher(settings.with(Setting.CERTIFICATE, file.toString()), Map.of(), clock))
                .hasMessage("fetch.certificate: " + file + ": the file does not consist of PEM certificates");
    }

    private int postWebhook(String url) {
        var request = new WebClient.ClientRequest(
                Location.Remote.parse(url).orElseThrow(),
                true,
                Map.of(),
                Optional.of(ByteBuffer.wrap("payload".getBytes(UTF_8))));
        return poller.getFetcher().sendRequest(request).join().status();
    }

    /** Starts a server that speaks only {@code protocol} and presents the given certificates. Returns its port. */
    private int startServer(HttpProtocol protocol, String... aliases) throws Exception {
        PrivateKey key = (PrivateKey) keyStore.getKey("server", Keytool.PASSWORD.toCharArray());
        X509Certificate[] chain = new X509Certificate[aliases.length];
        for (int index = 0; index < chain.length; index++) {
            chain[index] = (X509Certificate) keyStore.getCertificate(aliases[index]);
        }
        SslContext context = protocol == HttpProtocol.H2
                ? Http2SslContextSpec.forServer(key, chain).sslContext()
                : Http11SslContextSpec.forServer(key, chain).sslContext();
        DisposableServer server = HttpServer.create()
                .host("127.0.0.1")
                .protocol(protocol)
                .secure(spec -> spec.sslContext(context))
                .handle((request, response) -> {
                    request.withConnection(connection -> recordServerNames(
                            (protocol == HttpProtocol.H2 ? connection.channel().parent() : connection.channel())
                                    .pipeline()
                                    .get(SslHandler.class)));
                    return request.receive()
                            .aggregate()
                            .asString()
                            .defaultIfEmpty("")
                            .doOnNext(body -> requests.add(request.method() + " " + request.uri() + " " + body))
                            .then(response.header("X-Padding", "x".repeat(20_000))
                                    .sendString(Mono.just(createRss("A")))
                                    .then());
                })
                .bindNow();
        resources.add(server::disposeNow);
        return server.port();
    }

    private void recordServerNames(SslHandler handler) {
        ((ExtendedSSLSession) handler.engine().getSession())
                .getRequestedServerNames()
                .forEach(name -> serverNames.add(new String(name.getEncoded(), UTF_8)));
    }

    /** Starts a proxy that tunnels one connection to {@code serverPort}, whichever host is requested. */
    private int startProxy(int serverPort) throws IOException {
        ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        resources.add(proxy);
        Thread.startVirtualThread(() -> {
            try (Socket client = proxy.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
                requests.add(new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList()
                        .getFirst());
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
                Thread.startVirtualThread(() -> forwardBytes(server, client));
                forwardBytes(client, server);
            } catch (IOException failure) {
                requests.add(failure.toString());
            }
        });
        return proxy.getLocalPort();
    }

    private static void forwardBytes(Socket from, Socket to) {
        try {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // One side has closed the tunnel.
        }
    }
}
