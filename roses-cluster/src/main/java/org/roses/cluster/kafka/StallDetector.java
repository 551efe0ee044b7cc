package org.roses.cluster.kafka;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;

/** Reports partitions that have pending work but keep the same position for a timeout. One thread updates it. */
final class StallDetector {
    private final Duration timeout;
    private final LongSupplier nanoClock;
    private final Logger logger;
    private Map<Key, Wait> waits = Map.of();
    private volatile Map<TopicPartition, String> stalls = Map.of();

    /** Root causes come first, because only the first stall is reported for a partition and by {@link #getError}. */
    enum Kind {
        NO_LEADER,
        HANGING_TRANSACTION,
        LAST_STABLE_OFFSET,
        RESTORATION,
        INPUT,
        BUFFER
    }

    /** @param confirmation a costly check that the work was really pending, which runs only after the timeout */
    record PendingWork(
            Kind kind, TopicPartition partition, long position, String description, BooleanSupplier confirmation) {
        PendingWork(Kind kind, TopicPartition partition, long position, String description) {
            this(kind, partition, position, description, () -> true);
        }
    }

    private record Key(Kind kind, TopicPartition partition) {}

    private record Wait(PendingWork firstSample, long startNanos) {}

    /** {@code nanoClock} must be monotonic. */
    StallDetector(Duration timeout, LongSupplier nanoClock, Logger logger) {
        this.timeout = timeout;
        this.nanoClock = nanoClock;
        this.logger = logger;
    }

    /** {@code samples} is all the work that is pending now. */
    void updateProgress(List<PendingWork> samples) {
        long nowNanos = nanoClock.getAsLong();
        Map<Key, Wait> newWaits = new HashMap<>();
        Map<TopicPartition, String> newStalls = new LinkedHashMap<>();
        for (PendingWork sample :
                samples.stream().sorted(Comparator.comparing(PendingWork::kind)).toList()) {
            Key key = new Key(sample.kind, sample.partition);
            Wait wait = waits.get(key);
            if (wait == null || wait.firstSample.position != sample.position) {
                wait = new Wait(sample, nowNanos);
            } else if (nowNanos - wait.startNanos >= timeout.toNanos()) {
                if (wait.firstSample.confirmation.getAsBoolean()) {
                    newStalls.putIfAbsent(
                            sample.partition,
                            TopicLayout.formatPartition(sample.partition) + " has not advanced for "
                                    + timeout.toSeconds() + " s: " + sample.description);
                } else {
                    wait = new Wait(sample, nowNanos);
                }
            }
            newWaits.putIfAbsent(key, wait);
        }
        newStalls.forEach((partition, message) -> {
            if (!message.equals(stalls.get(partition))) {
                logger.warn("Stalled: {}", message);
            }
        });
        stalls.keySet().stream()
                .filter(partition -> !newStalls.containsKey(partition))
                .forEach(partition -> logger.info("No longer stalled: {}", TopicLayout.formatPartition(partition)));
        waits = newWaits;
        stalls = newStalls;
    }

    int countStalledPartitions() {
        return stalls.size();
    }

    Optional<String> getError() {
        return stalls.values().stream().findFirst();
    }
}
