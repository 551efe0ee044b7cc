package org.roses.acquisition.polling;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.RecordingLogger;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.Item;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;

/** Base class that provides a poller with a manual clock and two loopback servers. */
abstract class PollerTestBase implements PollResultSink {
    final ManualClock clock = new ManualClock();
    final RecordingLogger logger = new RecordingLogger();
    final LoopbackHttpServer site = new LoopbackHttpServer();
    final LoopbackHttpServer otherSite = new LoopbackHttpServer();
    final Map<Location, ByteBuffer> knownItems = new ConcurrentHashMap<>();
    final List<PollResult> acceptedResults = new CopyOnWriteArrayList<>();
    volatile boolean storeIsFull;
    volatile Function<PollResult, Optional<SourceState>> concurrentStateProvider = _ -> Optional.empty();
    Settings settings = Settings.defaults();
    Map<String, String> environment = Map.of();
    Poller poller;

    @Override
    public ByteBuffer loadKnownItems(Location location) {
        return knownItems.getOrDefault(location, ByteBuffer.allocate(0));
    }

    @Override
    public CompletableFuture<Void> accept(PollResult result, SourceState previousState) {
        Optional<SourceState> concurrentState = concurrentStateProvider.apply(result);
        if (concurrentState.isPresent()) {
            return CompletableFuture.failedFuture(new StalePollException(concurrentState));
        }
        if (storeIsFull) {
            return CompletableFuture.failedFuture(new RosesException("the disk is full"));
        }
        result.changes().ifPresent(changes -> knownItems.put(result.source().location(), changes.fingerprints()));
        acceptedResults.add(result);
        return CompletableFuture.completedFuture(null);
    }

    @AfterEach
    void closeResources() {
        poller.close();
        site.close();
        otherSite.close();
    }

    Location addSource(String url, String options) {
        if (poller == null) {
            poller = new Poller(settings, environment, clock, this, new SimpleMeterRegistry(), logger);
        }
        Source source = Scripts.loadScripts("register feed '" + url + "' as s " + options)
                .sources()
                .get(0);
        poller.addSource(source, SourceState.INITIAL, false).join();
        return source.location();
    }

    CompletableFuture<Optional<PollResult>> refreshSource(Location location) {
        return poller.refreshSource(location);
    }

    PollResult pollSource(Location location) {
        return refreshSource(location).join().orElseThrow();
    }

    PollResult pollSource(String url) {
        return pollSource(addSource(url, ""));
    }

    static List<String> getNewTitles(PollResult result) {
        return result.changes().orElseThrow().newItems().stream()
                .map(Item::title)
                .toList();
    }

    Duration getTimeUntilDue(Location location) {
        return Duration.ofMillis(poller.findStatus(location).orElseThrow().nextPollTime() - clock.millis());
    }

    String serveBytes(String path, byte[] body, String... headers) {
        return site.registerHandler(path, exchange -> LoopbackHttpServer.sendResponse(exchange, 200, body, headers));
    }
}
