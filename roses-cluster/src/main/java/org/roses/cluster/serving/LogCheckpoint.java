package org.roses.cluster.serving;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.RosesException;
import org.roses.store.Store;
import org.roses.store.Transaction;

/**
 * The applied offset of the result log, and each partition's watermarks at that offset. Persisted in the store. Not
 * thread-safe.
 */
final class LogCheckpoint {
    private static final String PREFIX = "progress:";
    private static final String OFFSET_KEY = "offset";

    private final int partitionCount;
    private final Map<String, Long> values = new HashMap<>();
    private final Set<String> dirtyKeys = new HashSet<>();
    private final List<Waiter> waiters = new ArrayList<>();

    private record Waiter(CompletableFuture<Void> future, Map<String, Long> minValues) {}

    LogCheckpoint(int partitionCount) {
        this.partitionCount = partitionCount;
    }

    /** Resets the checkpoint to its committed state. */
    void loadValues(Store store) {
        values.clear();
        dirtyKeys.clear();
        store.read(transaction -> transaction.metadata().findByPrefix(PREFIX))
                .forEach((key, bytes) -> values.put(key, MessageSerde.deserialize(bytes, Long.class)));
    }

    /** Must be the last call in each transaction. */
    void saveOffset(long offset, Transaction transaction) {
        advanceValue(OFFSET_KEY, offset);
        dirtyKeys.forEach(key -> transaction.metadata().put(PREFIX + key, MessageSerde.serialize(getValue(key))));
        dirtyKeys.clear();
    }

    long getOffset() {
        return getValue(OFFSET_KEY);
    }

    void applyRecord(ResultLogRecord.ProgressRecord message) {
        switch (message) {
            case ResultLogRecord.Watermark(int partition, long timestamp, int resultSetCount) -> {
                advanceValue("lists " + partition, resultSetCount);
                advanceValue("marked " + partition, timestamp);
            }
            case ResultLogRecord.FilterResults filterResults ->
                filterResults
                        .targetPartitions()
                        .forEach(targetPartition -> recordRoute(
                                filterResults.partition() + " " + targetPartition, filterResults.timestamp()));
            case ResultLogRecord.OperatorResults operatorResults ->
                operatorResults
                        .processedUntil()
                        .forEach((sourcePartition, timestamp) -> advanceValue(
                                "decided " + sourcePartition + " " + operatorResults.partition(), timestamp));
            case ResultLogRecord.RetentionCompleted(int partition, long time) ->
                advanceValue("swept " + partition, time);
        }
    }

    /**
     * Every result set with an id below the returned value receives all later items, and all earlier items are in the
     * store.
     */
    long getResultSetWatermark() {
        return getMinimum("lists ");
    }

    long getRetentionTime() {
        return getMinimum("swept ");
    }

    /**
     * Completes once the operators have processed all items that were routed, before this call, from the partitions in
     * {@code sourceFilter} to those in {@code targetFilter}.
     */
    CompletableFuture<Void> awaitOperators(IntPredicate sourceFilter, IntPredicate targetFilter) {
        return awaitValues(streamOutstandingRoutes(sourceFilter, targetFilter)
                .collect(Collectors.toMap(route -> "decided " + route, route -> getValue("routed " + route))));
    }

    /**
     * Returns a time before all items that the operators of {@code targetPartition} have not processed yet, or empty if
     * there are none.
     */
    OptionalLong findTimeBeforeUnprocessed(int targetPartition) {
        return streamOutstandingRoutes(_ -> true, partition -> partition == targetPartition)
                .mapToLong(route -> Math.max(getValue("idle " + route), getValue("decided " + route)))
                .min();
    }

    /** Like {@link #findTimeBeforeUnprocessed(int)}, for all partitions of the cluster that wrote {@code store}. */
    static OptionalLong findTimeBeforeUnprocessed(Store store) {
        int partitionCount = store.read(snapshot -> snapshot.metadata().findByPrefix(PREFIX + "marked "))
                .size();
        LogCheckpoint checkpoint = new LogCheckpoint(partitionCount);
        checkpoint.loadValues(store);
        return IntStream.range(0, partitionCount)
                .mapToObj(checkpoint::findTimeBeforeUnprocessed)
                .flatMapToLong(OptionalLong::stream)
                .min();
    }

    /**
     * Completes once every partition has sent a watermark after this call, with a time up to which all items are in the
     * store.
     */
    CompletableFuture<Long> awaitWatermarks() {
        return awaitValues(IntStream.range(0, partitionCount)
                        .mapToObj(partition -> "marked " + partition)
                        .collect(Collectors.toMap(key -> key, key -> getValue(key) + 1)))
                .thenApply(_ -> getMinimum("marked "));
    }

    /** Must be called after each batch is committed. */
    void completeWaiters() {
        waiters.forEach(
                waiter -> waiter.minValues.entrySet().removeIf(min -> getValue(min.getKey()) >= min.getValue()));
        List<Waiter> completed =
                waiters.stream().filter(waiter -> waiter.minValues.isEmpty()).toList();
        waiters.removeIf(waiter -> waiter.minValues.isEmpty());
        completed.forEach(waiter -> waiter.future.complete(null));
    }

    /** Must be called after the catalog thread has stopped. */
    void failWaiters() {
        waiters.forEach(waiter -> waiter.future.completeExceptionally(new RosesException("the node is stopping")));
    }

    /** {@code minValues} has only values that are not reached yet. */
    private CompletableFuture<Void> awaitValues(Map<String, Long> minValues) {
        if (minValues.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        waiters.add(new Waiter(new CompletableFuture<>(), minValues));
        return waiters.getLast().future;
    }

    private Stream<String> streamOutstandingRoutes(IntPredicate sourceFilter, IntPredicate targetFilter) {
        return IntStream.range(0, partitionCount)
                .filter(sourceFilter)
                .boxed()
                .flatMap(source -> IntStream.range(0, partitionCount)
                        .filter(targetFilter)
                        .mapToObj(target -> source + " " + target))
                .filter(this::isOutstanding);
    }

    private void recordRoute(String route, long timestamp) {
        if (!isOutstanding(route)) {
            advanceValue("idle " + route, timestamp - 1);
        }
        advanceValue("routed " + route, timestamp);
    }

    private boolean isOutstanding(String route) {
        return getValue("routed " + route) > getValue("decided " + route);
    }

    private long getMinimum(String keyPrefix) {
        return IntStream.range(0, partitionCount)
                .mapToLong(partition -> getValue(keyPrefix + partition))
                .min()
                .orElseThrow();
    }

    private long getValue(String key) {
        return values.getOrDefault(key, 0L);
    }

    private void advanceValue(String key, long value) {
        if (value > getValue(key)) {
            values.put(key, value);
            dirtyKeys.add(key);
        }
    }
}
