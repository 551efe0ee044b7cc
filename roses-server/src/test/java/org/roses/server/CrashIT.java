package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import tools.jackson.databind.JsonNode;

/**
 * Runs the same workload twice, once while the process is killed at random times. {@code -Dkills=200} raises the number
 * of kills.
 */
@Tag("slow")
class CrashIT {
    private static final int KILL_COUNT = Integer.getInteger("kills", 5);
    private static final int STEPS_PER_KILL = 6;
    private static final List<String> SOURCES = List.of("a", "b");

    private final ScheduledExecutorService killExecutor = Executors.newSingleThreadScheduledExecutor();

    @TempDir
    Path directory;

    /**
     * One run of the workload. Its result is each feed's ordered items with their annotations, which are also checked
     * against the webhook deliveries.
     */
    private final class WorkloadRun {
        private final Random workloadRandom = new Random(1);
        private final Random killTimeRandom = new Random(Integer.getInteger("seed", 2));
        private final LoopbackHttpServer site = new LoopbackHttpServer();
        private final Map<String, FakeWebhookServer> webhooks = Map.of(
                "everything", new FakeWebhookServer(site, "/everything"), "talk", new FakeWebhookServer(site, "/talk"));
        private final Map<String, List<String>> itemsBySource = Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
        private final Path workingDirectory;
        private final JarProcess jar;
        private int remainingKills;

        WorkloadRun(String name, int killCount) throws IOException {
            workingDirectory = Files.createDirectory(directory.resolve(name));
            Files.writeString(workingDirectory.resolve("main.roses"), createScript(site.getHost()));
            jar = new JarProcess(workingDirectory);
            remainingKills = killCount;
        }

        Map<String, List<String>> runSteps() throws IOException {
            try (site;
                    jar) {
                SOURCES.forEach(source -> site.serveDocument("/" + source, LoopbackHttpServer.createRss()));
                jar.startServer();
                SOURCES.forEach(jar.getClient()::refreshSource);
                for (int step = 0; step < KILL_COUNT * STEPS_PER_KILL; step++) {
                    Consumer<TestClient> action = generateAction(step);
                    if (step % STEPS_PER_KILL == STEPS_PER_KILL - 3 && remainingKills > 0) {
                        scheduleKill(killTimeRandom.nextInt(120));
                    }
                    retryAcrossRestarts(action);
                }
                await().until(() -> remainingKills == 0 || !jar.getProcess().isAlive());
                retryAcrossRestarts(client -> await().atMost(Duration.ofMinutes(2))
                        .until(() ->
                                client.requestJson("GET", "/api/subscriptions", "").findValues("nextAttempt").stream()
                                        .allMatch(JsonNode::isNull)));
                return collectResults();
            }
        }

        private Consumer<TestClient> generateAction(int step) {
            String feed = "extra" + workloadRandom.nextInt(3);
            int choice = workloadRandom.nextInt(8);
            if (choice == 0) {
                return client -> client.sendWithToken("DELETE", "/api/feeds/" + feed, "");
            }
            if (choice == 1) {
                String statement = "create or replace public feed " + feed
                        + " from b left join last 5 items on a with [category = window.category] where title contains 'w"
                        + workloadRandom.nextInt(8) + "'";
                return client -> client.requestJson("POST", "/api/statements", statement);
            }
            String source = SOURCES.get(workloadRandom.nextInt(2));
            List<String> sourceItems = itemsBySource.get(source);
            for (int item = workloadRandom.nextInt(8); item >= 0; item--) {
                sourceItems.add(
                        0,
                        "<item><guid>urn:%d:%d</guid><title>w%d w%d</title><category>c%d</category></item>"
                                .formatted(
                                        step,
                                        item,
                                        workloadRandom.nextInt(8),
                                        workloadRandom.nextInt(8),
                                        workloadRandom.nextInt(4 * step + 4)));
            }
            site.serveDocument(
                    "/" + source,
                    "<rss><channel>" + String.join("", sourceItems.subList(0, Math.min(20, sourceItems.size())))
                            + "</channel></rss>");
            return client -> assertThat(
                            client.refreshSource(source).get("error").isNull())
                    .isTrue();
        }

        private void scheduleKill(int delayMillis) {
            Process process = jar.getProcess();
            var _ = killExecutor.schedule(process::destroyForcibly, delayMillis, TimeUnit.MILLISECONDS);
        }

        /**
         * Retries {@code action} after each restart, as a client does that received no response. Occasionally also
         * kills the process during startup.
         */
        private void retryAcrossRestarts(Consumer<TestClient> action) throws IOException {
            for (Throwable failure; (failure = catchThrowable(() -> action.accept(jar.getClient()))) != null; ) {
                assertThat(failure).as(jar.readLog()).isInstanceOf(CompletionException.class);
                do {
                    await().until(() -> !jar.getProcess().isAlive());
                    remainingKills--;
                    jar.launchProcess();
                    boolean killDuringStartup = remainingKills > 0 && killTimeRandom.nextInt(8) == 0;
                    if (killDuringStartup) {
                        scheduleKill(killTimeRandom.nextInt(2_500));
                    } else {
                        assertThat(jar.awaitServing()).as(jar.readLog()).isTrue();
                        break;
                    }
                } while (true);
            }
        }

        private Map<String, List<String>> collectResults() throws IOException {
            Map<String, List<String>> results = new TreeMap<>();
            for (String feed :
                    jar.getClient().requestJson("GET", "/api/feeds", "").findValuesAsString("name")) {
                List<String> itemIds = new ArrayList<>();
                for (String nextUrl = "/feeds/" + feed + ".json"; !nextUrl.isEmpty(); ) {
                    JsonNode page = jar.getClient().requestJson("GET", nextUrl, "");
                    itemIds.addAll(getItemIds(page));
                    nextUrl = page.path("next_url").asString();
                }
                results.put(feed, itemIds);
            }
            assertThat(results.get("once"))
                    .startsWith(
                            getItemIds(TestClient.parseJson(Files.readString(workingDirectory.resolve("once.json"))))
                                    .toArray(String[]::new));
            webhooks.forEach((feed, webhook) -> {
                Map<String, List<String>> idsByIdempotencyKey = new LinkedHashMap<>();
                for (FakeWebhookServer.Post post : webhook.posts) {
                    List<String> ids = getItemIds(TestClient.parseJson(post.body()));
                    assertThat(idsByIdempotencyKey.computeIfAbsent(post.getHeader("Idempotency-Key"), key -> ids))
                            .isEqualTo(ids);
                }
                List<String> deliveredIds = new ArrayList<>();
                idsByIdempotencyKey.values().forEach(ids -> deliveredIds.addAll(0, ids));
                assertThat(deliveredIds).isNotEmpty().isEqualTo(results.get(feed));
                System.out.printf(
                        "%s: %d items in %d deliveries, and %d repeats%n",
                        feed,
                        deliveredIds.size(),
                        idsByIdempotencyKey.size(),
                        webhook.posts.size() - idsByIdempotencyKey.size());
            });
            return results;
        }

        private static List<String> getItemIds(JsonNode page) {
            return page.get("items")
                    .valueStream()
                    .map(item -> item.findValuesAsString("id").toString())
                    .toList();
        }
    }

    private static String createScript(String host) {
        return """
        register feed http://%1$s/a as a every 1 year;
        register feed http://%1$s/b as b every 1 year;
        create public feed everything from a | b;
        create public feed talk from a join last 15 items on b with [title similar window.title];
        create public feed lone from a anti join last 1 year on b with [category = window.category];
        create public feed once from everything distinct on category last 5 items;
        subscribe to everything output webhook "http://%1$s/everything" at most 3 items;
        subscribe to talk output webhook "http://%1$s/talk";
        subscribe to once output file "once.json" at most 1000 items;
        """.formatted(host);
    }

    @AfterEach
    void stopKillExecutor() {
        killExecutor.shutdownNow();
    }

    @Test
    void crashesLoseAndDuplicateNoItems() throws IOException {
        WorkloadRun runWithKills = new WorkloadRun("killed", KILL_COUNT);
        assertThat(runWithKills.runSteps()).isEqualTo(new WorkloadRun("baseline", 0).runSteps());
        assertThat(runWithKills.remainingKills).isZero();
    }
}
