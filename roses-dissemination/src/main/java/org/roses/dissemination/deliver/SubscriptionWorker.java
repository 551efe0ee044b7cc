package org.roses.dissemination.deliver;

import java.util.List;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamItem;
import org.roses.dissemination.dispatch.ConcurrencyLimits;
import org.roses.dissemination.dispatch.Recipient;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.serve.FeedReader;
import org.slf4j.Logger;

/** The {@link Recipient} that delivers one subscription. */
abstract class SubscriptionWorker implements Recipient {
    final ServedFeed feed;
    final Subscription subscription;
    final FeedReader feedReader;
    final Logger logger;
    final PayloadRenderer renderer;
    private volatile long reservedBytes;

    SubscriptionWorker(ServedFeed feed, FeedReader feedReader, SubscriptionRegistry.Dependencies dependencies) {
        this.feed = feed;
        this.subscription = feed.declaration().subscription().orElseThrow();
        this.feedReader = feedReader;
        this.logger = dependencies.logger();
        this.renderer = new PayloadRenderer(subscription, dependencies.settings());
    }

    /** Returns the time of the last delivery, or 0 if there was none. May block. */
    abstract long getLastDeliveryTime();

    /** Returns whether the target has responded with 410, so that nothing is sent to it. May block. */
    boolean isDisabled() {
        return false;
    }

    @Override
    public String getChannel() {
        return subscription.target().getChannel();
    }

    ConcurrencyLimits getChannelLimits() {
        return ConcurrencyLimits.ofGroup(getChannel());
    }

    /** A stylesheet blocks its thread, so it must not share a limit with other subscriptions. */
    @Override
    public ConcurrencyLimits getConcurrencyLimits() {
        return subscription.stylesheet().isPresent() ? getChannelLimits().toSlowRenderingLimits() : getChannelLimits();
    }

    @Override
    public String getConcurrencyKey() {
        return subscription.stylesheet().map(Location::key).orElseGet(this::getHost);
    }

    @Override
    public long getReservedBytes() {
        return reservedBytes;
    }

    /**
     * Makes the next delivery reserve {@code maxBytes} if this one, of {@code byteCount}, is large. Returns whether this
     * one may proceed.
     */
    boolean updateReservation(long byteCount, long maxBytes) {
        boolean isSmall = byteCount < MAX_UNRESERVED_BYTES;
        boolean wasReserved = reservedBytes >= Math.min(byteCount, maxBytes);
        reservedBytes = isSmall ? 0 : maxBytes;
        return isSmall || wasReserved;
    }

    @Override
    public Identifier getFeedName() {
        return feed.getName();
    }

    @Override
    public void cancelRendering() {
        renderer.cancelStylesheet();
    }

    @Override
    public String getLabel() {
        return "subscription " + feed.getName() + " (" + subscription.target() + ")";
    }

    @Override
    public void reportStatus(String errorMessage) {
        if (errorMessage.isEmpty()) {
            logger.info("{}: delivery recovered", getLabel());
        } else {
            logger.warn("{}: {}", getLabel(), errorMessage);
        }
    }

    /** Creates a page without links, because a URL would disclose the feed's key. */
    FeedPage createPage(List<StreamItem> items) {
        String title = feedReader
                .findFeed(subscription.feed())
                .map(sourceFeed -> sourceFeed.declaration().title())
                .orElse(subscription.feed().toString());
        return new FeedPage(
                feedReader.getFeedUri(feed),
                subscription.feed().toString(),
                title,
                FeedPage.Links.NONE,
                feedReader.getMetadata(feed),
                items);
    }
}
