package org.roses.acquisition.polling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.settings.Setting;

/**
 * The proxies run on the loopback interface. Host names under .invalid never resolve, and are sent only to those
 * proxies.
 */
class ProxyTest extends PollerTestBase {
    /**
     * Accepts one connection, replies with each of {@code responses} in order, and returns the data received from the
     * client.
     */
    private CompletableFuture<String> serveConnection(ServerSocket proxy, byte[]... responses) {
        return CompletableFuture.supplyAsync(() -> {
            try (proxy;
                    Socket client = proxy.accept()) {
                StringBuilder received = new StringBuilder();
                for (byte[] response : responses) {
                    byte[] buffer = new byte[4_096];
                    received.append(
                            new String(buffer, 0, client.getInputStream().read(buffer), ISO_8859_1));
                    client.getOutputStream().write(response);
                }
                return received.toString();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    private static ServerSocket openServerSocket() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static byte[] createOkResponse(String body) {
        return ("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body).getBytes(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http_proxy", "HTTP_PROXY", "all_proxy"})
    void sendsPlainHttpToProxyInAbsoluteForm(String variableName) throws IOException {
        ServerSocket proxy = openServerSocket();
        environment = Map.of(variableName, "me:p%40ss@127.0.0.1:" + proxy.getLocalPort());
        CompletableFuture<String> received = serveConnection(proxy, createOkResponse(createRss("A")));
        assertThat(getNewTitles(pollSource("http://feeds.invalid/f?a=b"))).containsExactly("A");
        assertThat(received.join())
                .startsWith("GET http://feeds.invalid/f?a=b HTTP/1.1")
                .containsIgnoringCase("host: feeds.invalid\r\n")
                .containsIgnoringCase("proxy-authorization: Basic bWU6cEBzcw==");
    }

    @Test
    void requestsTunnelForHttps() throws IOException {
        ServerSocket proxy = openServerSocket();
        environment = Map.of("https_proxy", "http://127.0.0.1:" + proxy.getLocalPort() + "/");
        CompletableFuture<String> received =
                serveConnection(proxy, "HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
        assertThat(pollSource("https://feeds.invalid/s3cret").state().error())
                .isEqualTo("the proxy rejected the connection or could not connect to the host");
        assertThat(received.join()).startsWith("CONNECT feeds.invalid:443 ").doesNotContain("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void reportsThatProxyRequiresAuthentication(String scheme) throws IOException {
        ServerSocket proxy = openServerSocket();
        settings = settings.with(Setting.PROXY, "http://127.0.0.1:" + proxy.getLocalPort());
        var _ = serveConnection(proxy, "HTTP/1.1 407 s3cret\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
        assertThat(pollSource(scheme + "://feeds.invalid/f").state().error())
                .isEqualTo("the proxy returned 407 Proxy Authentication Required");
    }

    @ParameterizedTest
    @CsvSource({
        "faß.invalid, xn--fa-hia.invalid",
        "a_b.Faß.invalid, a_b.xn--fa-hia.invalid",
        "bücher.invalid, xn--bcher-kva.invalid"
    })
    void encodesHostNameAsBrowsersDo(String hostName, String expectedHostName) {
        settings = settings.with(Setting.PROXY, "http://" + site.getHost());
        site.serveDocument("/f", createRss("A"));
        assertThat(getNewTitles(pollSource("http://" + hostName + "/f"))).containsExactly("A");
        assertThat(site.getRequestHeaders("/f").getFirst().getFirst("Host")).isEqualTo(expectedHostName);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\nContent-Type: text/xml\nContent-Length: %1$d\n\n%2$s",
                "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n%1$x\n%2$s\n0\n\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 7\r\nTransfer-Encoding: chunked\r\n\r\n%1$x\r\n%2$s\r\n0\r\n\r\n"
            })
    void readsBareLineFeedsAndContentLengthWithChunkedEncoding(String template) throws IOException {
        ServerSocket server = openServerSocket();
        String body = createRss("A");
        var _ = serveConnection(server, template.formatted(body.length(), body).getBytes(UTF_8));
        assertThat(getNewTitles(pollSource("http://127.0.0.1:" + server.getLocalPort() + "/f")))
                .containsExactly("A");
    }

    @Test
    void delegatesNameResolutionToSocksProxy() throws IOException {
        ServerSocket proxy = openServerSocket();
        settings = settings.with(Setting.PROXY, "socks5://127.0.0.1:" + proxy.getLocalPort());
        CompletableFuture<String> received = serveConnection(
                proxy, new byte[] {5, 0}, new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0}, createOkResponse(createRss("A")));
        assertThat(getNewTitles(pollSource("http://my_rs.invalid/f"))).containsExactly("A");
        assertThat(received.join()).contains("\u0003\rmy_rs.invalid", "GET /f HTTP/1.1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1               | 0
            example.org, 127.0.0.0/8 | 0
            *                       | 0
            27.0.0.1, .example.org  | 1
            127.0.0.1:1             | 1
            """)
    void connectsDirectlyToNoProxyHosts(String noProxyValue, int expectedProxiedCount) {
        environment = Map.of("http_proxy", "http://" + otherSite.getHost(), "no_proxy", noProxyValue);
        pollSource(site.serveDocument("/f", createRss("A")));
        assertThat(otherSite.getRequestHeaders("/f")).hasSize(expectedProxiedCount);
        assertThat(site.getRequestHeaders("/f")).hasSize(1 - expectedProxiedCount);
    }

    @Test
    void rejectsRedirectToPrivateAddressBehindProxy() {
        settings = settings.with(Setting.PROXY, "http://" + site.getHost());
        site.serveStatus("/f", 302, "Location", otherSite.serveDocument("/inner", createRss("A")));
        assertThat(pollSource("http://feeds.invalid/f").state().error()).contains("private address");
        assertThat(site.getRequestHeaders("/inner")).isEmpty();
    }

    @Test
    void failsInsteadOfBypassingInvalidProxy() {
        environment = Map.of("http_proxy", "ftp://me:s3cret@proxy");
        assertThat(pollSource(site.serveDocument("/f", createRss("A"))).state().error())
                .startsWith("the proxy is not a URL")
                .doesNotContain("s3cret");
        assertThat(site.getRequestHeaders("/f")).isEmpty();
    }
}
