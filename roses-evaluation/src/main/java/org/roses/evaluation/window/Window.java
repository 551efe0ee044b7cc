package org.roses.evaluation.window;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.WindowSize;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;

/**
 * The recent items of one stream. For each batch, the caller adds the batch's items, probes the main items, and then
 * calls {@link #evictExpired}. Until that call, the {@link WindowSource} must exclude the batch's items. Not
 * thread-safe.
 */
public final class Window {
    private static final long WORK_PER_INSERT = 2_000;

    private final WindowSize windowSize;
    private final Set<Field> retainedFields = new HashSet<>();
    private final LargeItemPolicy largeItemPolicy;
    private @Nullable WindowBuffer recentBuffer;

    // Used only within a batch: a buffer for a range before {@code recentBuffer}, the position up to which it is
    // complete, and the batch's items that precede {@code recentBuffer}.
    private @Nullable WindowBuffer pastBuffer;
    private StreamPosition pastEndPosition = StreamPosition.START;
    private final NavigableMap<StreamPosition, AnalysedItem> lateItems = new TreeMap<>();

    /** {@code item} is null if it exceeded the budget, and must be read again. */
    private record PendingItem(
            StreamPosition position, @Nullable AnalysedItem item) {}

    /** @param maxBytes the budget for large items */
    public Window(WindowSize windowSize, long maxBytes) {
        this.windowSize = windowSize;
        this.largeItemPolicy = new LargeItemPolicy(retainedFields, maxBytes);
    }

    WindowSize getWindowSize() {
        return windowSize;
    }

    /** Returns the fields that the window retains of each item. */
    public Set<Field> getRetainedFields() {
        return Set.copyOf(retainedFields);
    }

    /** Adds {@code fields} to the retained fields. If any is new, the window reloads its items. */
    public void retainFields(Collection<Field> fields) {
        if (retainedFields.addAll(fields)) {
            unloadItems();
        }
    }

    public boolean isLoaded() {
        return recentBuffer != null;
    }

    /**
     * Starts with an empty buffer instead of loading. The caller must add every item of the stream from
     * {@code startPosition} on.
     */
    public void initializeAt(StreamPosition startPosition) {
        recentBuffer = new WindowBuffer(startPosition, largeItemPolicy);
    }

    /** Reads the items from {@code windowSource}, unless they are in memory. */
    public void loadItems(WindowSource windowSource) {
        ensureLoaded(windowSource);
    }

    public void unloadItems() {
        recentBuffer = null;
        pastBuffer = null;
        lateItems.clear();
    }

    /** Returns the number of items in memory. */
    public int size() {
        return recentBuffer == null ? 0 : recentBuffer.size();
    }

    /** Returns the number of words and values in the indexes. */
    public int getKeyCount() {
        return recentBuffer == null ? 0 : recentBuffer.getKeyCount();
    }

    /** Returns the range that the window covers for a main item at {@code timestamp}. */
    public PositionRange getRangeAt(long timestamp) {
        StreamPosition endPosition = StreamPosition.startOf(timestamp + 1);
        return switch (windowSize) {
            case WindowSize.Time(Duration duration) ->
                new PositionRange(
                        StreamPosition.startOf(timestamp - duration.toMillis() + 1), endPosition, Integer.MAX_VALUE);
            case WindowSize.Count(int itemCount) -> PositionRange.ofNewest(itemCount, endPosition);
        };
    }

    /** Returns whether all items in {@code range} are in memory. */
    public boolean coversRange(PositionRange range) {
        return recentBuffer != null && recentBuffer.getMissingRange(range).isEmpty();
    }

    /** Returns the positions of the items of a count window, if they are all in memory. */
    public Optional<List<StreamPosition>> findCountedPositions() {
        if (recentBuffer == null || !(windowSize instanceof WindowSize.Count(int itemCount))) {
            return Optional.empty();
        }
        PositionRange range = PositionRange.ofNewest(itemCount, StreamPosition.END);
        return coversRange(range) ? Optional.of(recentBuffer.getPositions(range)) : Optional.empty();
    }

    /** Returns whether an item at or after {@code position} may be in memory. */
    public boolean mayHaveItemsFrom(StreamPosition position) {
        return recentBuffer != null && recentBuffer.getNewestPosition().compareTo(position) >= 0;
    }

    /** Adds {@code item}, or replaces its previous version. */
    public void put(AnalysedItem item, WindowSource windowSource) {
        WorkMeter.charge(WORK_PER_INSERT);
        WindowBuffer buffer = ensureLoaded(windowSource);
        StreamPosition position = item.getStreamItem().position();
        AnalysedItem reducedItem = item.projectFields(retainedFields);
        if (position.compareTo(buffer.getStartPosition()) >= 0) {
            buffer.put(reducedItem);
            return;
        }
        lateItems.put(position, reducedItem);
        if (pastBuffer != null
                && position.compareTo(pastBuffer.getStartPosition()) >= 0
                && position.compareTo(pastEndPosition) < 0) {
            pastBuffer.put(reducedItem);
        }
    }

    /** Removes an edited item. Must be called before any item of the batch is added. */
    public void remove(StreamPosition position) {
        if (recentBuffer != null) {
            recentBuffer.remove(position);
        }
    }

    /** Ends a batch, and evicts the items that no main item at or after {@code timestamp} can match. */
    public void evictExpired(long timestamp) {
        largeItemPolicy.setSource(null);
        pastBuffer = null;
        lateItems.clear();
        if (recentBuffer != null) {
            recentBuffer.evictBefore(getRangeAt(timestamp));
            recentBuffer = recentBuffer.isNearSlotOverflow() ? null : recentBuffer;
        }
    }

    void searchRange(PositionRange range, ProbeContext probeContext, WindowSource windowSource) {
        WindowBuffer buffer = ensureLoaded(windowSource);
        buffer.searchRange(range, probeContext);
        PositionRange missingRange = buffer.getMissingRange(range);
        if (!missingRange.isEmpty() && !probeContext.isComplete()) {
            getPastBuffer(missingRange, windowSource).searchRange(missingRange, probeContext);
        }
    }

    WindowBuffer ensureLoaded(WindowSource windowSource) {
        largeItemPolicy.setSource(windowSource);
        if (recentBuffer == null) {
            PositionRange currentRange = getRangeAt(windowSource.getCurrentTimeMillis());
            recentBuffer = loadBuffer(
                    new PositionRange(currentRange.from(), StreamPosition.END, currentRange.limit()), windowSource);
        }
        return recentBuffer;
    }

    /** Late main items usually arrive oldest first, so the buffer slides forward with them. */
    private WindowBuffer getPastBuffer(PositionRange range, WindowSource windowSource) {
        WindowBuffer buffer = pastBuffer;
        if (buffer != null && range.before().compareTo(pastEndPosition) > 0) {
            PositionRange newerRange = range.withLowerBound(pastEndPosition);
            List<PendingItem> items = readItems(newerRange, windowSource);
            if (range.from().compareTo(pastEndPosition) > 0 || items.size() == range.limit()) {
                buffer = createBuffer(items, newerRange);
            } else {
                putItems(items, buffer);
            }
            pastEndPosition = range.before();
        }
        if (buffer == null || !buffer.getMissingRange(range).isEmpty()) {
            buffer = loadBuffer(range, windowSource);
            pastEndPosition = range.before();
        }
        buffer.evictBefore(range);
        pastBuffer = buffer;
        return buffer;
    }

    private WindowBuffer loadBuffer(PositionRange range, WindowSource windowSource) {
        return createBuffer(readItems(range, windowSource), range);
    }

    private WindowBuffer createBuffer(List<PendingItem> items, PositionRange range) {
        WindowBuffer buffer = new WindowBuffer(
                items.size() == range.limit() ? items.get(0).position() : range.from(), largeItemPolicy);
        putItems(items, buffer);
        return buffer;
    }

    private void putItems(List<PendingItem> items, WindowBuffer buffer) {
        for (PendingItem pendingItem : items) {
            Optional.ofNullable(pendingItem.item())
                    .or(() -> largeItemPolicy.reloadItem(pendingItem.position()))
                    .ifPresent(buffer::put);
        }
    }

    /** Returns the items in {@code range}, oldest first. */
    private List<PendingItem> readItems(PositionRange range, WindowSource windowSource) {
        List<PendingItem> items = new ArrayList<>();
        long[] largeItemBytes = {0};
        windowSource.readItems(range).limit(range.limit()).forEachOrdered(fullItem -> {
            AnalysedItem item = fullItem.projectFields(retainedFields);
            StreamPosition position = item.getStreamItem().position();
            long byteCount = largeItemPolicy.estimateBytes(item);
            largeItemBytes[0] += byteCount;
            boolean isDeferred = byteCount > 0
                    && largeItemPolicy.exceedsBudget(largeItemBytes[0])
                    && largeItemPolicy.canReload(position);
            items.add(new PendingItem(position, isDeferred ? null : item));
        });
        lateItems
                .subMap(range.from(), range.before())
                .forEach((position, item) -> items.add(new PendingItem(position, item)));
        items.sort(Comparator.comparing(PendingItem::position));
        return items.subList(Math.max(0, items.size() - range.limit()), items.size());
    }
}
