package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.ExternalProcesses;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/** Runs examples/deploy/nginx.conf in front of a server. Only its ports and certificate paths are replaced. */
@Tag("slow")
class NginxExampleTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final String DOCUMENT = "<rss><channel><item><title>%s</title></item></channel></rss>";

    @TempDir
    Path directory;

    @Test
    void proxiesOverTlsAndLogsNoKey() throws Exception {
        ExternalProcesses.requireCommand("nginx", "-v");
        ExternalProcesses.requireCommand("openssl", "version");
        int port = findFreePort();
        String baseUrl = "https://127.0.0.1:" + port;
        Path source = Files.writeString(directory.resolve("a.xml"), DOCUMENT.formatted("First"));
        Path script =
                Files.writeString(directory.resolve("main.roses"), "register feed 'a.xml' as a; create feed f from a");
        Settings settings = Settings.defaults()
                .with(Setting.PORT, "0")
                .with(Setting.BASE_URL, baseUrl)
                .with(Setting.DATA_DIRECTORY, directory.resolve("data").toString());
        Process nginx = null;
        try (HttpClient client =
                HttpClient.newBuilder().sslContext(createCertificate()).build()) {
            String feedUrl;
            try (Roses roses = Roses.builder()
                    .settings(settings)
                    .environment(Map.of())
                    .scripts(script)
                    .start()) {
                nginx = startNginx(port, roses.port());
                roses.refresh("a");
                feedUrl = roses.url("f");
                assertThat(feedUrl).startsWith(baseUrl + "/feeds/f.atom?key=");
                await().atMost(TIMEOUT)
                        .ignoreException(ConnectException.class)
                        .untilAsserted(() -> assertThat(sendRequest(client, createRequest(feedUrl))
                                        .body())
                                .contains("First", feedUrl));

                // The default body limit of nginx is 1 MB.
                HttpRequest.Builder largeScript = createRequest(baseUrl + "/api/statements")
                        .header("Authorization", "Bearer " + roses.access().getToken())
                        .POST(HttpRequest.BodyPublishers.ofString("create feed g from a -- " + "x".repeat(2 << 20)));
                assertThat(sendRequest(client, largeScript).statusCode()).isEqualTo(200);

                HttpRequest eventRequest =
                        createRequest(feedUrl.replace(".atom", "/events")).build();
                try (Stream<String> lines = client.send(eventRequest, HttpResponse.BodyHandlers.ofLines())
                        .body()) {
                    Files.writeString(source, DOCUMENT.formatted("Second"));
                    roses.refresh("a");
                    assertThat(CompletableFuture.supplyAsync(() -> lines.anyMatch(line -> line.contains("Second"))))
                            .succeedsWithin(TIMEOUT)
                            .isEqualTo(true);
                }
            }
            // nginx quotes the request line in the entry about an unreachable upstream server.
            assertThat(sendRequest(client, createRequest(feedUrl)).statusCode()).isEqualTo(502);
        } finally {
            if (nginx != null) {
                nginx.destroy();
                nginx.waitFor();
            }
        }
        for (String log : List.of("access.log", "error.log", "output.log")) {
            assertThat(directory.resolve(log)).content().doesNotContain("key=");
        }
    }

    private static HttpRequest.Builder createRequest(String url) {
        return HttpRequest.newBuilder(URI.create(url)).timeout(TIMEOUT);
    }

    private static HttpResponse<String> sendRequest(HttpClient client, HttpRequest.Builder request)
            throws IOException, InterruptedException {
        return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static int findFreePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Writes a self-signed certificate with its key, and returns a context that trusts only that certificate. */
    private SSLContext createCertificate() throws IOException, GeneralSecurityException {
        ExternalProcesses.runCommand(
                directory,
                ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
                                + " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem")
                        .split(" ", -1));
        KeyStore trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
        trustStore.load(null, null);
        try (InputStream in = Files.newInputStream(directory.resolve("fullchain.pem"))) {
            trustStore.setCertificateEntry(
                    "nginx", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trustManagers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trustManagers.init(trustStore);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trustManagers.getTrustManagers(), null);
        return context;
    }

    /** The main configuration has an access log and an error log, like that of a distribution. */
    private Process startNginx(int port, int upstreamPort) throws IOException {
        String example = Files.readString(Path.of("../examples/deploy/nginx.conf"));
        assertThat(example).contains("listen 443 ", "127.0.0.1:8080");
        Path config = Files.writeString(directory.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; error_log error.log info;
                events {}
                http {
                access_log access.log;
                client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
                uwsgi_temp_path uwsgi; scgi_temp_path scgi;
                %s
                }
                """.formatted(
                        example.replace("127.0.0.1:8080", "127.0.0.1:" + upstreamPort)
                                .replace("listen 443 ", "listen 127.0.0.1:" + port + " ")
                                .replace("/etc/letsencrypt/live/feeds.example.org", directory.toString())));
        return new ProcessBuilder("nginx", "-p", directory.toString(), "-e", "stderr", "-c", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output.log").toFile())
                .start();
    }
}
