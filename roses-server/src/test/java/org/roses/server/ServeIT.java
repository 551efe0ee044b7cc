package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.ExternalProcesses;
import org.roses.core.fixtures.LoopbackHttpServer;
import tools.jackson.databind.JsonNode;

/** Tests the standalone jar in a separate process. */
class ServeIT {
    private final LoopbackHttpServer site = new LoopbackHttpServer();
    private JarProcess jar;

    @TempDir
    Path directory;

    @BeforeEach
    void createJarProcess() {
        jar = new JarProcess(directory);
    }

    @AfterEach
    void stopServers() {
        jar.close();
        site.close();
    }

    private void startServer(String options, String... titles) throws IOException {
        Files.writeString(
                directory.resolve("main.roses"),
                "register feed " + site.serveDocument("/world", LoopbackHttpServer.createRss(titles)) + " as world "
                        + options + "; create feed lava from world where title contains 'lava'");
        jar.startServer();
    }

    private void assertEveryFormatHas(String key, String... titles) {
        for (String format : List.of("atom", "rss", "json")) {
            await().untilAsserted(() -> assertThat(jar.getClient().getTitles("/feeds/lava." + format + key))
                    .containsExactly(titles));
        }
    }

    private String getKeyQuery() throws IOException {
        assertThat(jar.readLog())
                .contains("/feeds/lava.atom")
                .doesNotContain("key=", jar.getClient().token());
        return jar.getClient()
                .requestJson("GET", "/api/feeds/lava", "")
                .get("url")
                .asString()
                .replaceFirst(".*\\?", "?");
    }

    @Test
    void servesPolledItemsExactlyOnceAcrossRestart() throws Exception {
        startServer("every 1 second", "B rain", "A Łava");
        String key = getKeyQuery();
        assertEveryFormatHas(key, "A Łava");
        site.serveDocument("/world", LoopbackHttpServer.createRss("C lava", "B rain", "A Łava"));
        assertEveryFormatHas(key, "C lava", "A Łava");
        jar.getClient()
                .requestJson(
                        "POST", "/api/statements", "create public feed rain from world where title contains 'rain'");
        assertThat(jar.runCommand(2, "serve", "--port", "0")).hasLineCount(1).contains("in use by another ROSES");

        jar.close();
        site.serveDocument("/world", LoopbackHttpServer.createRss("D lava", "C lava", "A Łava"));
        jar.startServer();
        jar.getClient().refreshSource("world");
        assertEveryFormatHas(key, "D lava", "C lava", "A Łava");
        assertThat(jar.getClient().getTitles("/feeds/rain.atom")).containsExactly("B rain");
    }

    @Test
    @Tag("slow")
    void runsStylesheetInChildProcessThatEndsWithKilledParent() throws Exception {
        // For the item "Endless", the template makes 2^60 calls.
        Files.writeString(directory.resolve("s.xsl"), """
                <x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'>
                <x:output method='text'/>
                <x:template match='/' name='t'><x:param name='n' select='60 * contains(., "Endless")'/>
                <x:if test='$n'>
                <x:call-template name='t'><x:with-param name='n' select='$n - 1'/></x:call-template>
                <x:call-template name='t'><x:with-param name='n' select='$n - 1'/></x:call-template>
                </x:if><x:if test='not(contains(., "Endless"))'>transformed</x:if>
                </x:template></x:stylesheet>""");
        startServer("; subscribe to world apply 's.xsl' output file 'out.txt'", "A lava");
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(directory.resolve("out.txt")).hasContent("transformed"));
        ProcessHandle child = jar.getProcess().children().findFirst().orElseThrow();
        try {
            Duration busyCpuTime = child.info().totalCpuDuration().orElseThrow().plusMillis(300);
            site.serveDocument("/world", LoopbackHttpServer.createRss("Endless", "A lava"));
            jar.getClient().refreshSource("world");
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> child.info().totalCpuDuration().orElseThrow().compareTo(busyCpuTime) > 0);
            jar.close();
            // A process that has exited has no command, even if no parent has reaped it yet.
            await().until(() -> child.info().command().isEmpty());
        } finally {
            child.destroyForcibly();
        }
    }

    @Test
    @Tag("slow")
    void completesInFlightRequestOnSigterm() throws Exception {
        startServer("", "A lava");
        jar.getClient().refreshSource("world");
        CountDownLatch requestReceived = new CountDownLatch(1);
        CountDownLatch responseLatch = new CountDownLatch(1);
        site.registerHandler("/world", exchange -> {
            requestReceived.countDown();
            LoopbackHttpServer.awaitLatch(responseLatch);
            LoopbackHttpServer.sendResponse(
                    exchange, 200, LoopbackHttpServer.createRss("B lava").getBytes(UTF_8));
        });
        CompletableFuture<JsonNode> refreshFuture =
                CompletableFuture.supplyAsync(() -> jar.getClient().refreshSource("world"));
        requestReceived.await();
        jar.getProcess().destroy();
        await().until(() -> catchThrowable(() -> new Socket(
                                InetAddress.getLoopbackAddress(),
                                URI.create(jar.getClient().baseUrl()).getPort())
                        .close())
                != null);
        responseLatch.countDown();
        assertThat(refreshFuture.join().get("newItems").asInt()).isEqualTo(1);
        jar.getProcess().waitFor();
        assertThat(jar.readLog()).doesNotContain("Exception", "WARN", "error");
        assertThat(directory.resolve("roses-data/roses.db-wal")).doesNotExist();
    }

    /** A file size limit makes writes fail as on a full disk, and can be removed while the process runs. */
    @Test
    @Tag("slow")
    void keepsServingDuringWriteFailuresAndRecovers() throws Exception {
        ExternalProcesses.requireCommand("prlimit", "--version");
        startServer("every 1 day", "A lava");
        String key = getKeyQuery();
        assertEveryFormatHas(key, "A lava");
        String pidOption = "--pid=" + jar.getProcess().pid();
        ExternalProcesses.runCommand(directory, "prlimit", pidOption, "--fsize=4096:");
        site.serveDocument("/world", LoopbackHttpServer.createRss("B lava", "A lava"));
        assertThat(jar.getClient().refreshSource("world").get("outcome").asString())
                .isEqualTo("failed");
        assertThat(jar.getClient().sendGet("/health").statusCode()).isEqualTo(503);
        assertThat(jar.readLog()).contains("New items cannot be stored");
        assertEveryFormatHas(key, "A lava");

        ExternalProcesses.runCommand(directory, "prlimit", pidOption, "--fsize=unlimited:");
        await().atMost(Duration.ofSeconds(30))
                .until(() -> jar.getClient().sendGet("/health").statusCode() == 200);
        assertEveryFormatHas(key, "B lava", "A lava");
    }

    /** The limit leaves room for the log, but not for SQLite's library, its WAL index or the startup's commit. */
    @Test
    @Tag("slow")
    void startsOnFullDiskWithEditedScriptAndResumes() throws Exception {
        ExternalProcesses.requireCommand("prlimit", "--version");
        startServer("every 1 day", "A lava");
        String key = getKeyQuery();
        assertEveryFormatHas(key, "A lava");
        jar.getProcess().destroy();
        jar.getProcess().waitFor();
        Files.writeString(
                directory.resolve("main.roses"),
                "; register feed " + site.serveDocument("/other", LoopbackHttpServer.createRss("Other"))
                        + " as other; create feed added from world | other; subscribe to lava output webhook '"
                        + site.serveStatus("/hook", 200) + "'",
                StandardOpenOption.APPEND);
        jar.setCommandPrefix("prlimit", "--fsize=12000:");
        jar.startServer();
        assertEveryFormatHas(key, "A lava");
        String addedUrl = getFeedPath("added");
        assertThat(jar.getClient().sendGet("/health").statusCode()).isEqualTo(503);
        assertThat(jar.getClient()
                        .sendWithToken("POST", "/api/statements", "create feed rejected from world")
                        .body())
                .contains("disk is full");
        site.serveDocument("/world", LoopbackHttpServer.createRss("B lava", "A lava"));
        jar.getClient().refreshSource("world");

        ExternalProcesses.runCommand(
                directory, "prlimit", "--pid=" + jar.getProcess().pid(), "--fsize=unlimited:");
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(jar.getClient().getTitles(addedUrl))
                        .containsExactlyInAnyOrder("A lava", "B lava", "Other"));
        jar.setCommandPrefix();
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        directory.resolve("roses-data/roses.db-shm").toFile().length() >= 32_768);
        assertThat(jar.runCommand(0, "verify")).contains("is intact");
        assertThat(jar.readLog()).doesNotContain("internal error");
        jar.close();
        jar.startServer();
        assertThat(jar.getClient().getTitles(addedUrl)).hasSize(3);
        assertThat(getFeedPath("added")).isEqualTo(addedUrl);
    }

    private String getFeedPath(String feed) {
        return jar.getClient()
                .requestJson("GET", "/api/feeds/" + feed, "")
                .get("url")
                .asString()
                .replaceFirst(".*/feeds/", "/feeds/");
    }

    @Test
    @Tag("slow")
    void onlineBackupCanBeRestored() throws Exception {
        startServer("", "A lava");
        String key = getKeyQuery();
        String token = jar.getClient().token();
        Files.writeString(directory.resolve("roses-data/files/own.xml"), LoopbackHttpServer.createRss("Own"));
        jar.getClient()
                .requestJson(
                        "POST", "/api/statements", "register feed 'own.xml' as own; create public feed mine from own");
        jar.getClient().refreshSource("world");
        jar.runCommand(0, "backup", "copy");
        assertThat(jar.runCommand(2, "backup", "copy")).contains("exists already");
        jar.close();

        Files.move(directory.resolve("roses-data"), directory.resolve("lost"));
        Files.move(directory.resolve("copy"), directory.resolve("roses-data"));
        site.serveDocument("/world", LoopbackHttpServer.createRss("B lava"));
        jar.startServer();
        assertThat(jar.getClient().token()).isEqualTo(token);
        assertThat(jar.getClient().refreshSource("own").get("error").isNull()).isTrue();
        jar.getClient().refreshSource("world");
        assertEveryFormatHas(key, "B lava", "A lava");
        assertThat(jar.getClient().getTitles("/feeds/mine.atom")).containsExactly("Own");
    }
}
