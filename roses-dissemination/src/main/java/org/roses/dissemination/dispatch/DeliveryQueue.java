package org.roses.dissemination.dispatch;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;

/**
 * The due deliveries of one group, which wait for permits. Concurrency keys are served round-robin, and the deliveries
 * of one key in FIFO order.
 *
 * <p>A key is stalled if all its permits are in use and none of its requests gets a response. Its limit then doubles,
 * so that a responsive recipient behind n unresponsive ones on the same host waits for log n stall timeouts. A host
 * that keeps responding keeps its limit. Not thread-safe.
 */
final class DeliveryQueue<T> {
    /** Limits threads, and the memory of the deliveries without a reservation. */
    private static final int MAX_PREPARING_COUNT = 32;

    private static final long MAX_RESPONSE_TIME_MILLIS = 1_000;

    private final ConcurrencyLimits limits;
    private final Map<String, KeyState> statesByKey = new HashMap<>();
    // The keys with waiting deliveries, by whether they are below their limits.
    private final SequencedSet<KeyState> readyKeys = new LinkedHashSet<>();
    private final Set<KeyState> blockedKeys = new LinkedHashSet<>();
    private int totalPreparingCount;
    private int totalWeight;

    /** Exists while a key has deliveries that are waiting or in flight. */
    private final class KeyState {
        private final String key;
        private final Queue<T> waiting = new ArrayDeque<>(1);
        private int preparingCount;
        private int inFlightCount;
        private int weight;
        // Estimates the weight of a delivery while it is prepared.
        private int lastWeight = 1;
        // The deliveries in flight that started before the last stall.
        private int stalledCount;
        private int stallNumber;
        private long lastProgressTime;
        // 0 until a delivery has succeeded.
        private long minResponseMillis;

        KeyState(String key) {
            this.key = key;
        }

        boolean isBelowLimit() {
            int limit = stalledCount + Math.max(limits.limitPerKey(), stalledCount);
            return inFlightCount < limit && weight < limits.totalLimit() / 2 && preparingCount < limits.threadsPerKey();
        }

        boolean isStalled(long now) {
            long timeoutMillis = Math.max(limits.stallTimeout().toMillis(), 2 * minResponseMillis);
            return preparingCount == 0 && Math.abs(now - lastProgressTime) >= timeoutMillis;
        }
    }

    /** The permit of one delivery. Its holder calls {@link #markSent} and then {@link #release}. */
    final class Permit {
        private final KeyState state;
        private final T element;
        private final int stallNumber;
        private long sentTime;
        private int weight;

        private Permit(KeyState state, T element) {
            this.state = state;
            this.element = element;
            this.stallNumber = state.stallNumber;
        }

        T getElement() {
            return element;
        }

        /** Counts the delivery as at least {@code byteCount} until it is sent. */
        void reserveBytes(long byteCount) {
            setWeight(Math.max(weight, ConcurrencyLimits.computeWeight(byteCount)));
            classifyKey(state);
        }

        /** Records that the delivery no longer occupies a thread, and holds {@code byteCount} until it ends. */
        void markSent(long byteCount, long now) {
            state.lastWeight = ConcurrencyLimits.computeWeight(byteCount);
            setWeight(state.lastWeight);
            sentTime = now;
            state.lastProgressTime = now;
            state.preparingCount--;
            totalPreparingCount--;
            classifyKey(state);
        }

        private void setWeight(int newWeight) {
            state.weight += newWeight - weight;
            totalWeight += newWeight - weight;
            weight = newWeight;
        }

        void release(boolean succeeded, long now) {
            if (succeeded) {
                long responseMillis = Math.clamp(now - sentTime, 1, MAX_RESPONSE_TIME_MILLIS);
                if (state.minResponseMillis == 0 || responseMillis < state.minResponseMillis) {
                    state.minResponseMillis = responseMillis;
                }
            }
            if (stallNumber != state.stallNumber) {
                state.stalledCount--;
            }
            state.lastProgressTime = now;
            state.inFlightCount--;
            setWeight(0);
            classifyKey(state);
        }
    }

    DeliveryQueue(ConcurrencyLimits limits) {
        this.limits = limits;
    }

    void add(String key, T element) {
        KeyState state = statesByKey.computeIfAbsent(key, KeyState::new);
        state.waiting.add(element);
        classifyKey(state);
    }

    /** Takes the next delivery that the limits allow. */
    Optional<Permit> tryAcquirePermit() {
        if (readyKeys.isEmpty() || totalPreparingCount >= MAX_PREPARING_COUNT || totalWeight >= limits.totalLimit()) {
            return Optional.empty();
        }
        KeyState state = readyKeys.removeFirst();
        Permit permit = new Permit(state, state.waiting.remove());
        state.preparingCount++;
        state.inFlightCount++;
        totalPreparingCount++;
        permit.setWeight(state.lastWeight);
        classifyKey(state);
        return Optional.of(permit);
    }

    /** Raises the limits of the stalled keys. Only keys that are at their limits are examined. */
    void raiseStalledLimits(long now) {
        for (KeyState state : List.copyOf(blockedKeys)) {
            if (state.isStalled(now)) {
                state.stalledCount = state.inFlightCount;
                state.stallNumber++;
                classifyKey(state);
            }
        }
    }

    private void classifyKey(KeyState state) {
        if (state.waiting.isEmpty()) {
            if (state.inFlightCount == 0) {
                statesByKey.remove(state.key);
            }
        } else if (state.isBelowLimit()) {
            blockedKeys.remove(state);
            readyKeys.add(state);
        } else {
            readyKeys.remove(state);
            blockedKeys.add(state);
        }
    }
}
