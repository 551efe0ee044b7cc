package org.roses.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.syntax.Script;
import org.roses.core.text.Fingerprint;
import org.roses.store.Store;

class StoredDeliveriesTest extends LocalRuntimeTestBase {
    private static final Identifier SUBSCRIPTION = Identifier.ofSubscription("s");
    private static final Pattern TITLE = Pattern.compile("\"title\":\\s*\"(t\\d+)\"");

    /** The source is declared over HTTP, so that items are evaluated while the script is being loaded. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void scriptEmptiedAndRestoredWhileItemsFlowDeliversEachItemOnce(boolean editFeed) {
        Map<String, List<String>> titlesByFeed = new HashMap<>();
        StringBuilder subscriptions = new StringBuilder();
        for (String feed : List.of("a", "filtered", "unique")) {
            List<String> titles = titlesByFeed.computeIfAbsent(feed, _ -> new CopyOnWriteArrayList<>());
            String url = site.registerHandler("/" + feed + "-hook", exchange -> {
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                TITLE.matcher(body).results().forEach(match -> titles.add(match.group(1)));
                LoopbackHttpServer.sendResponse(exchange, 200, new byte[0]);
            });
            subscriptions.append("subscribe to " + feed + " output webhook '" + url + "';");
        }
        String template = "create feed filtered from a where title <> 'x%d';"
                + " create feed unique from filtered distinct on title;";
        registerSource();
        loadScript(template.formatted(0) + subscriptions);

        AtomicInteger itemCount = new AtomicInteger();
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<Void> publisher = CompletableFuture.runAsync(
                () -> {
                    while (!stopped.get()) {
                        publishItems("t" + itemCount.incrementAndGet());
                    }
                },
                task -> Thread.ofPlatform().start(task));
        try {
            for (int cycle = 1; cycle <= 16; cycle++) {
                loadScript("");
                loadScript(template.formatted(editFeed ? cycle : 0) + subscriptions);
            }
        } finally {
            stopped.set(true);
        }
        publisher.join();

        await().until(() -> engine.getSubscriptions(Identifier.ofSubscription(""), _ -> true)
                .allMatch(status -> status.pendingCount() == 0));
        List<String> expectedTitles = IntStream.rangeClosed(1, itemCount.get())
                .mapToObj(index -> "t" + index)
                .toList();
        titlesByFeed.forEach(
                (feed, titles) -> assertThat(titles).as(feed).containsExactlyInAnyOrderElementsOf(expectedTitles));
    }

    @Test
    void retentionKeepsDeadLetterUntilItIsDiscarded() {
        registerSource();
        String subscribe =
                "subscribe to a %s output webhook '" + site.serveStatus("/hook", 400) + "' every 1 year as s";
        engine.executeStatements(subscribe.formatted("")).join();
        publishItems("t1");
        Store store = runtime.getEngine().getState().store();
        submitCommand(new OutboxCommand.Claim(0, 1));
        long itemId = store.findClaimedBatch(SUBSCRIPTION, DeliveryBatch.MAX_BYTES)
                .orElseThrow()
                .items()
                .getFirst()
                .position()
                .itemId();
        submitCommand(new OutboxCommand.MoveToDeadLetters(itemId, clock.millis(), "error"));
        engine.executeStatements(subscribe.formatted("where title = 'none'")).join();
        publishItems("t2");

        runRetention();
        assertThat(engine.getDeliveryService().getSubscriptions().readDeadLetters(SUBSCRIPTION, 0, 10))
                .extracting(letter -> letter.streamItem().item().title())
                .containsExactly("t1");
        submitCommand(new OutboxCommand.DiscardDeadLetters(OptionalLong.empty()));
        runRetention();
        assertThat(store.readLatestItems(10)).noneMatch(item -> item.position().itemId() == itemId);
    }

    @Test
    void withdrawnDeadLetterIsEnqueuedWhenItMatchesAgain() {
        registerSource();
        engine.executeStatements("subscribe to a where title <> 'filled' output webhook '"
                        + site.serveStatus("/hook", 400) + "' every 1 year as s")
                .join();
        publishItems("t1");
        Store store = runtime.getEngine().getState().store();
        submitCommand(new OutboxCommand.Claim(0, 1));
        long itemId = store.findClaimedBatch(SUBSCRIPTION, DeliveryBatch.MAX_BYTES)
                .orElseThrow()
                .items()
                .getFirst()
                .position()
                .itemId();
        submitCommand(new OutboxCommand.MoveToDeadLetters(itemId, clock.millis(), "error"));

        site.serveDocument("/a", LoopbackHttpServer.createRss("t1").replace("<title>t1<", "<title>filled<"));
        refreshSource("a");
        submitCommand(new OutboxCommand.ReplayDeadLetters(OptionalLong.empty(), clock.millis()));
        assertThat(store.countPendingItems(SUBSCRIPTION)).isZero();

        publishItems("t1");
        assertThat(store.countPendingItems(SUBSCRIPTION)).isEqualTo(1);
    }

    @Test
    void retryOfClaimedBatchOmitsWithdrawnItemAndKeepsItsKey() {
        DeliveryBatch firstAttempt = claimBatchAndWithdrawItem();
        submitCommand(new OutboxCommand.Claim(0, 10));
        DeliveryBatch retry = getStore()
                .findClaimedBatch(SUBSCRIPTION, DeliveryBatch.MAX_BYTES)
                .orElseThrow();
        assertThat(retry.items()).map(item -> item.item().title()).containsExactly("t1");
        assertThat(retry.idempotencyKey()).isEqualTo(firstAttempt.idempotencyKey());

        submitCommand(new OutboxCommand.Acknowledge(
                retry.items().getFirst().position().itemId(), clock.millis(), true));
        publishItems("t2", "t1");
        assertThat(getStore().countPendingItems(SUBSCRIPTION)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itemWithdrawnDuringSuccessfulAttemptIsNotDeliveredAgain(boolean returnsDuringAttempt) {
        DeliveryBatch attempt = claimBatchAndWithdrawItem();
        if (returnsDuringAttempt) {
            publishItems("t2", "t1");
        }
        submitCommand(new OutboxCommand.Acknowledge(
                attempt.items().getFirst().position().itemId(), clock.millis(), true));
        publishItems("t2", "t1");
        assertThat(getStore().countPendingItems(SUBSCRIPTION)).isZero();
    }

    /** Claims a batch of t1 and t2, and then edits t2 so that it fails the filter. */
    private DeliveryBatch claimBatchAndWithdrawItem() {
        registerSource();
        String url = site.serveStatus("/hook", 500);
        engine.executeStatements("subscribe to a where title <> 'filled' output webhook '" + url + "' as s")
                .join();
        // The dispatcher makes no attempts of its own for a disabled subscription.
        submitCommand(new OutboxCommand.Disable(Fingerprint.of(url)));
        publishItems("t2", "t1");
        submitCommand(new OutboxCommand.Claim(0, 10));
        DeliveryBatch batch = getStore()
                .findClaimedBatch(SUBSCRIPTION, DeliveryBatch.MAX_BYTES)
                .orElseThrow();
        site.serveDocument("/a", LoopbackHttpServer.createRss("t2", "t1").replace("<title>t2<", "<title>filled<"));
        refreshSource("a");
        return batch;
    }

    private Store getStore() {
        return runtime.getEngine().getState().store();
    }

    private void runRetention() {
        clock.advance(Duration.ofDays(60));
        publishItems("t2");
        runtime.getEngine().getState().catalog().getExecutor().run(() -> {
            boolean hasMore = true;
            while (hasMore) {
                hasMore = runtime.getEngine().runRetentionStep();
            }
        });
    }

    private void submitCommand(OutboxCommand command) {
        engine.getDeliveryService()
                .getSubscriptions()
                .submitCommand(SUBSCRIPTION, command)
                .join();
    }

    private void registerSource() {
        engine.executeStatements("register feed " + site.serveDocument("/a", LoopbackHttpServer.createRss()) + " as a")
                .join();
        publishItems();
    }

    private void loadScript(String text) {
        runtime.reloadScripts(List.of(new Script("a.roses", text, directory, Script.Owner.FILE)))
                .join();
    }

    private void publishItems(String... titles) {
        site.serveDocument("/a", LoopbackHttpServer.createRss(titles));
        refreshSource("a");
    }
}
