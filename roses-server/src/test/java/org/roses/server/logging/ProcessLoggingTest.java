package org.roses.server.logging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.server.FakeWebhookServer;
import org.roses.server.JavaProcess;
import org.roses.server.Roses;
import org.roses.server.TestClient;
import org.roses.server.cli.Main;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Tests what only the process-wide log receives: the events of libraries, and uncaught exceptions. */
@Tag("slow")
class ProcessLoggingTest {
    private static final String TOKEN = "s3cret-api-token-0123456789";

    @AutoClose
    private final LoopbackHttpServer site = new LoopbackHttpServer();

    @AutoClose("stop")
    private final GreenMail mailServer = new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());

    @TempDir
    Path directory;

    /** Throws on three kinds of thread, and then logs through both library APIs at each {@code log.level}. */
    static final class EventGenerator {
        static void main() throws InterruptedException {
            Logging logging = Logging.installGlobal(new PrintWriter(System.err, true, UTF_8), new ManualClock());
            Runnable failingTask = () -> {
                throw new IllegalStateException("bug at https://example.org/s3cret");
            };
            Thread.ofPlatform().name("platform").start(failingTask).join();
            Thread.ofVirtual().name("virtual").start(failingTask).join();
            EventLoopGroup eventLoops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
            eventLoops.execute(failingTask);
            eventLoops.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
            for (String level : List.of("info", "debug", "trace")) {
                logging.configureForServer(Settings.defaults().with(Setting.LOG_LEVEL, level));
                String suffix = " at " + level + " https://example.org/s3cret";
                LoggerFactory.getLogger("org.apache.kafka.A").error("reconnect" + suffix);
                LoggerFactory.getLogger("org.apache.kafka.A").debug("detail" + suffix);
                LoggerFactory.getLogger("reactor.netty.http.A").debug("wire" + suffix);
                java.util.logging.Logger.getLogger("jakarta.mail.A").warning("retry" + suffix);
                java.util.logging.Logger.getLogger("jakarta.mail.A").fine("detail" + suffix);
                java.util.logging.Logger.getLogger("jakarta.mail.A").finest("wire" + suffix);
            }
        }
    }

    @Test
    void logsUncaughtExceptionsAlwaysAndLibrariesByLevel() throws IOException {
        try (JavaProcess process = new JavaProcess(directory, Map.of(), EventGenerator.class)) {
            assertThat(process.awaitExitCode()).as(process.readStderr()).isZero();
            String log = process.readStderr().replace("2026-12-15T12:00:00.000Z ", "");
            assertThat(log)
                    .startsWith("ERROR Uncaught exception in thread 'platform': internal error")
                    .contains("\nERROR Uncaught exception in thread 'virtual'", "\nWARN  [io.netty.util.concurrent.")
                    .doesNotContain("s3cret");
            assertThat(Pattern.compile("\tjava.lang.IllegalStateException: bug at https://example.org\n\t\tat ")
                            .matcher(log)
                            .results())
                    .hasSize(3);
            assertThat(log.lines().filter(line -> line.contains(".A] ")))
                    .containsExactly(
                            "ERROR [org.apache.kafka.A] reconnect at debug https://example.org",
                            "WARN  [jakarta.mail.A] retry at debug https://example.org",
                            "ERROR [org.apache.kafka.A] reconnect at trace https://example.org",
                            "DEBUG [org.apache.kafka.A] detail at trace https://example.org",
                            "WARN  [jakarta.mail.A] retry at trace https://example.org",
                            "DEBUG [jakarta.mail.A] detail at trace https://example.org");
            assertThat(process.readStdout()).isEmpty();
        }
    }

    /** Embeds ROSES with the default log destination and a provider that discards everything. */
    static final class EmbeddingProgram {
        static void main() {
            try (Roses roses = Roses.builder()
                    .settings(Settings.defaults().with(Setting.PORT, "0"))
                    .start()) {
                roses.execute("register feed 'none.xml' as missing; create feed news from missing");
                roses.refresh("missing");
            }
        }
    }

    @Test
    void embeddedEngineWritesItsMessagesToStandardErrorByDefault() throws IOException {
        try (JavaProcess process = new JavaProcess(directory, Map.of(), EmbeddingProgram.class)) {
            assertThat(process.awaitExitCode()).as(process.readStderr()).isZero();
            assertThat(process.readStderr().lines())
                    .containsExactly("missing (files/none.xml): no such file or directory");
        }
    }

    @Test
    void serverAtTraceLevelLogsNoSecret() throws IOException {
        mailServer.start();
        mailServer.setUser("roses@example.org", "roses", "s3cret-mail-password");
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/s3cret-webhook");
        site.serveDocument("/s3cret-target", LoopbackHttpServer.createRss("Old"));
        site.serveStatus("/s3cret-path", 302, "Location", "/s3cret-target", "Set-Cookie", "id=s3cret");
        site.registerHandler("/s3cret-reset", exchange -> exchange.close());
        Files.writeString(directory.resolve("main.roses"), """
                register feed 'http://user:s3cret@%1$s/s3cret-path?id=s3cret' as world header 'X-Api' = 's3cret';
                register feed 'http://%1$s/s3cret-reset' as broken;
                create feed news from world | broken;
                subscribe to news output webhook '%2$s' as hook;
                subscribe to news output mail 'me@example.org' as letter;
                """.formatted(site.getHost(), webhook.url));
        Map<String, String> environment = Map.of(
                "ROSES_LOG_LEVEL", "trace",
                "ROSES_LOG_FORMAT", "json",
                "ROSES_TOKEN", TOKEN,
                "ROSES_FETCH_PROXY", "none",
                "ROSES_MAIL_HOST", "127.0.0.1",
                "ROSES_MAIL_PORT", Integer.toString(mailServer.getSmtp().getPort()),
                "ROSES_MAIL_SECURITY", "none",
                "ROSES_MAIL_FROM", "roses@example.org",
                "ROSES_MAIL_USER", "roses",
                "ROSES_MAIL_PASSWORD", "s3cret-mail-password");
        try (JavaProcess process =
                new JavaProcess(directory, environment, Main.class, "serve", "main.roses", "--port", "0")) {
            process.awaitStderr("/feeds/news.atom\n");
            MatchResult feedUrl = Pattern.compile("(?m)^  (http://[^/]+)/feeds/news.atom$")
                    .matcher(process.readStderr())
                    .results()
                    .findFirst()
                    .orElseThrow();
            TestClient client = new TestClient(feedUrl.group(1), TOKEN);
            String keyedUrl =
                    client.requestJson("GET", "/api/feeds/news", "").get("url").asString();
            assertThat(keyedUrl).startsWith(feedUrl.group().strip() + "?key=");
            client.refreshSource("world");
            site.serveDocument("/s3cret-target", LoopbackHttpServer.createRss("New", "Old"));
            client.refreshSource("world");
            client.refreshSource("broken");
            assertThat(client.getTitles(keyedUrl)).containsExactly("New", "Old");
            process.awaitStderr("Delivery to subscription hook (" + site.getHost() + ") succeeded");
            process.awaitStderr("Delivery to subscription letter (me@example.org) succeeded");
            process.close();

            List<JsonNode> events = process.readStderr()
                    .lines()
                    .filter(line -> line.startsWith("{"))
                    .map(TestClient::parseJson)
                    .toList();
            assertThat(events)
                    .extracting(event -> event.get("logger").asString().replaceFirst("(\\w+\\.\\w+).*", "$1"))
                    .contains("org.roses", "io.netty", "reactor.netty", "org.eclipse");
            assertThat(events)
                    .extracting(event -> event.get("message").asString())
                    .anyMatch(message -> message.matches("Polled world .* ms: changed, 1 new items, 0 edited items"))
                    .anyMatch(message -> message.startsWith("GET /feeds/news.atom returned 200"))
                    .contains("broken (" + site.getHost()
                            + "): the connection was closed before the response was complete");
            assertThat(process.readStderr()).doesNotContain(keyedUrl.substring(keyedUrl.indexOf('=') + 1));
            // "czNjcmV0" starts the Base64 encoding of the mail password, and the other string is "user:s3cret".
            assertThat(process.readStderr()).doesNotContain("s3cret", "czNjcmV0", "dXNlcjpzM2NyZXQ");
            assertThat(process.readStdout()).isEmpty();
        }
    }
}
