package org.roses.dissemination.deliver;

import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.dissemination.dispatch.DeliveryDeferredException;
import org.roses.dissemination.serve.FeedReader;

/**
 * Keeps a file synchronized with its feed. Items from an initial poll are written immediately, regardless of
 * {@code every}.
 */
final class FileSubscriptionWorker extends SubscriptionWorker {
    private static final Duration EXISTENCE_CHECK_INTERVAL = Duration.ofMinutes(1);

    private final Clock clock;
    private volatile WriteState lastWrite = new WriteState(OptionalInt.empty(), 0, StreamPosition.START);
    private volatile boolean fileMissing;
    private long lastCheckTime;
    private int checkedRevision;
    private long dueTime = IMMEDIATELY;

    /** {@code cursor} is after all items that had arrived at the time of the write. */
    private record WriteState(OptionalInt revision, long timestamp, StreamPosition cursor) {}

    FileSubscriptionWorker(ServedFeed feed, FeedReader feedReader, SubscriptionRegistry.Dependencies dependencies) {
        super(feed, feedReader, dependencies);
        this.clock = dependencies.clock();
    }

    @Override
    public String getHost() {
        return "";
    }

    @Override
    long getLastDeliveryTime() {
        return lastWrite.timestamp;
    }

    @Override
    public synchronized long getDueTime() {
        checkFileExistence();
        int revision = feedReader.watchRevision(feed);
        WriteState previousWrite = lastWrite;
        if (!feed.backfilled() || (previousWrite.revision.equals(OptionalInt.of(revision)) && !fileMissing)) {
            return NEVER;
        }
        if (previousWrite.revision.isEmpty()
                || fileMissing
                || subscription.interval().isEmpty()) {
            return IMMEDIATELY;
        }
        if (revision != checkedRevision) {
            boolean hasInitialItems = readNewestItems().stream()
                    .anyMatch(streamItem -> streamItem.isFromInitialPoll()
                            && streamItem.acquiredAt() >= previousWrite.cursor.timestamp());
            dueTime = hasInitialItems
                    ? IMMEDIATELY
                    : Math.min(previousWrite.timestamp, clock.millis())
                            + subscription.interval().get().toMillis();
            checkedRevision = revision;
        }
        return dueTime;
    }

    @Override
    public CompletableFuture<Void> sendNextDelivery() {
        WriteState currentWrite = new WriteState(
                OptionalInt.of(feedReader.getRevision(feed)), clock.millis(), feedReader.getCurrentCursor());
        List<StreamItem> items = readNewestItems();
        // Without a stylesheet, the items are read and written one at a time.
        if (subscription.stylesheet().isPresent()) {
            long byteCount = ItemBatches.estimateBytes(items);
            if (!updateReservation(byteCount, 2 * byteCount)) {
                throw new DeliveryDeferredException();
            }
        }
        FeedFileRenderer.writeFile(createPage(items), subscription, renderer);
        lastWrite = currentWrite;
        fileMissing = false;
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public synchronized long getNextCheckTime() {
        return lastCheckTime + EXISTENCE_CHECK_INTERVAL.toMillis();
    }

    private void checkFileExistence() {
        if (Math.abs(clock.millis() - lastCheckTime) >= EXISTENCE_CHECK_INTERVAL.toMillis()) {
            lastCheckTime = clock.millis();
            fileMissing =
                    !Files.exists(subscription.getOutputFile().orElseThrow().path());
        }
    }

    private List<StreamItem> readNewestItems() {
        return feedReader.readPage(feed, StreamPosition.END, FeedFileRenderer.getItemLimit(subscription));
    }
}
