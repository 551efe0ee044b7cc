package org.roses.server;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import tools.jackson.databind.JsonNode;

/**
 * A base class for tests that run a complete in-process engine with an ephemeral port, a manual clock, one script and a
 * loopback site to poll.
 */
abstract class AbstractEngineTest {
    final ManualClock clock = new ManualClock();
    final LoopbackHttpServer site = new LoopbackHttpServer();
    final List<String> messages = new CopyOnWriteArrayList<>();
    Settings settings = Settings.defaults().with(Setting.PORT, "0");
    Roses roses;
    TestClient client;

    @TempDir
    Path directory;

    @AfterEach
    void stopEngine() {
        if (roses != null) {
            roses.close();
        }
        site.close();
    }

    /** Starts or restarts the engine with {@code script} and the source "world", and polls that source once. */
    void startEngine(String script, String... worldTitles) throws IOException {
        if (roses != null) {
            roses.close();
        }
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss(worldTitles));
        roses = Roses.builder()
                .settings(settings.with(
                        Setting.DATA_DIRECTORY, directory.resolve("data").toString()))
                .scripts(writeScript(script))
                .environment(Map.of())
                .clock(clock)
                .messages(messages::add)
                .start();
        client = new TestClient(
                "http://127.0.0.1:" + roses.port(), roses.access().getToken());
        roses.refresh("world");
    }

    Path writeScript(String script) throws IOException {
        return Files.writeString(
                directory.resolve("main.roses"),
                "register feed http://" + site.getHost() + "/s3cret as world;\n" + script);
    }

    void publishItems(String... worldTitles) {
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss(worldTitles));
        roses.refresh("world");
    }

    JsonNode getSubscription(String name) {
        return client.requestJson("GET", "/api/subscriptions/" + name, "");
    }

    List<String> getTitles(String feed) {
        return client.getTitles(roses.url(feed));
    }

    /** Runs {@code action}, and advances the clock until it returns, so that rate limits and retry delays elapse. */
    void runWhileAdvancingClock(Runnable action) {
        CompletableFuture<Void> completion = CompletableFuture.runAsync(action, Thread.ofVirtual()::start);
        advanceClockUntil(completion::isDone);
        completion.join();
    }

    void advanceClockUntil(BooleanSupplier condition) {
        await().pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(60))
                .until(() -> {
                    clock.advance(Duration.ofSeconds(2));
                    return condition.getAsBoolean();
                });
    }
}
