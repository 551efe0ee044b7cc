package org.roses.dissemination.push;

import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.HubSubscription;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Hmac;
import org.roses.core.web.HttpHandler;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerRequest;
import org.roses.core.web.WebClient;
import org.roses.dissemination.dispatch.DeliveryRejectedException;
import org.roses.dissemination.dispatch.Dispatcher;
import org.roses.dissemination.dispatch.Recipient;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.dissemination.serve.FeedPageFactory;
import org.roses.dissemination.serve.FeedReader;

/**
 * Manages the WebSub subscriptions to served feeds, and distributes new items to each (WebSub, section 7). Thread-safe.
 */
public final class WebSubHub {
    private final Map<List<String>, HubRecipient> recipients = new ConcurrentHashMap<>();
    private final FeedPageFactory pageFactory;
    private final HubSubscriptionRepository repository;
    private final Dispatcher dispatcher;
    private final WebClient httpClient;
    private final Clock clock;
    private final int capacity;

    public WebSubHub(
            FeedPageFactory pageFactory,
            HubSubscriptionRepository repository,
            Dispatcher dispatcher,
            WebClient httpClient,
            Clock clock,
            int capacity) {
        this.pageFactory = pageFactory;
        this.repository = repository;
        this.dispatcher = dispatcher;
        this.httpClient = httpClient;
        this.clock = clock;
        this.capacity = capacity;
    }

    /** Loads the stored subscriptions. Must be called after the feeds are served. */
    public void resumeSubscriptions() {
        if (capacity > 0) {
            repository.findAll().forEach(this::addRecipient);
        }
    }

    public int size() {
        return recipients.size();
    }

    /** Creates the route for subscription requests. */
    public Route createRoute() {
        HttpHandler handler = new HubRequestHandler(this, pageFactory, httpClient, clock);
        return new Route("POST", FeedPageFactory.HUB_PATH, Access.FEED_KEY, handler);
    }

    boolean hasCapacityFor(HubSubscription requested) {
        return recipients.containsKey(requested.getIdentityKey())
                || (recipients.size() < capacity
                        && recipients.values().stream()
                                        .filter(recipient ->
                                                recipient.subscription.feed().equals(requested.feed()))
                                        .count()
                                < Math.max(1, capacity / 10));
    }

    /** Adds or renews a subscription. A renewal keeps the existing cursor. */
    synchronized CompletableFuture<Void> addSubscription(HubSubscription requested) {
        if (!hasCapacityFor(requested)) {
            return CompletableFuture.completedFuture(null);
        }
        HubRecipient existing = recipients.get(requested.getIdentityKey());
        HubSubscription subscription =
                existing == null ? requested : requested.withCursor(existing.subscription.cursor());
        addRecipient(subscription);
        return repository.put(subscription);
    }

    synchronized CompletableFuture<Void> removeSubscription(HubSubscription subscription) {
        removeRecipient(subscription);
        return repository.remove(subscription);
    }

    /** Adds or updates a subscription that another process has stored. */
    public synchronized void applyRemoteSubscription(HubSubscription subscription) {
        HubRecipient existing = recipients.get(subscription.getIdentityKey());
        if (existing == null) {
            addRecipient(subscription);
        } else {
            existing.subscription =
                    subscription.withCursor(StreamPosition.max(subscription.cursor(), existing.subscription.cursor()));
            dispatcher.onRecipientChanged(subscription.getIdentityKey());
        }
    }

    /** Stops delivering to a subscription that has ended. */
    public synchronized void removeRecipient(HubSubscription subscription) {
        recipients.remove(subscription.getIdentityKey());
        dispatcher.remove(subscription.getIdentityKey());
    }

    private void addRecipient(HubSubscription subscription) {
        HubRecipient recipient = new HubRecipient(subscription);
        recipients.put(subscription.getIdentityKey(), recipient);
        dispatcher.put(subscription.getIdentityKey(), recipient);
    }

    private synchronized CompletableFuture<Void> advanceCursor(HubSubscription subscription, StreamPosition cursor) {
        HubRecipient current = recipients.get(subscription.getIdentityKey());
        if (current == null) {
            return CompletableFuture.completedFuture(null);
        }
        current.subscription = current.subscription.withCursor(cursor);
        return repository.put(current.subscription);
    }

    private final class HubRecipient implements Recipient {
        volatile HubSubscription subscription;
        private volatile List<Integer> sentVersion = List.of();
        private volatile long deliveryBytes;

        HubRecipient(HubSubscription subscription) {
            this.subscription = subscription;
        }

        @Override
        public String getChannel() {
            return "websub";
        }

        @Override
        public Identifier getFeedName() {
            return subscription.feed();
        }

        /** Only a JSON payload repeats the feed's older items. */
        @Override
        public long getReservedBytes() {
            return OutputFormat.ofExtension(subscription.format()).orElseThrow() == OutputFormat.JSON
                    ? DeliveryBatch.MAX_BYTES
                    : 0;
        }

        @Override
        public long getDeliveryBytes() {
            return deliveryBytes;
        }

        @Override
        public long getNextCheckTime() {
            return subscription.expiresAt();
        }

        @Override
        public String getHost() {
            return subscription.callback().host();
        }

        /** A subscription to a soft-deleted feed is not due until the feed is restored. */
        @Override
        public long getDueTime() {
            Optional<ServedFeed> feed = pageFactory.feedReader().findFeed(subscription.feed());
            if (isTerminated(feed)) {
                return IMMEDIATELY;
            }
            return feed.filter(servedFeed -> servedFeed.backfilled() && !sentVersion.equals(getFeedVersion(servedFeed)))
                            .isPresent()
                    ? IMMEDIATELY
                    : NEVER;
        }

        @Override
        public CompletableFuture<Void> sendNextDelivery() {
            Optional<ServedFeed> feed = pageFactory.feedReader().findFeed(subscription.feed());
            if (isTerminated(feed)) {
                return removeSubscription(subscription);
            }
            return feed.filter(ServedFeed::backfilled)
                    .map(this::sendNewItems)
                    .orElse(CompletableFuture.completedFuture(null));
        }

        private CompletableFuture<Void> sendNewItems(ServedFeed feed) {
            List<Integer> version = getFeedVersion(feed);
            FeedUpdate update = FeedUpdate.readAfter(subscription.cursor(), feed, pageFactory.feedReader());
            // The continuations must not retain the items.
            StreamPosition nextCursor = update.nextCursor();
            List<Integer> nextVersion = update.hasMore() ? List.of() : version;
            return (update.items().isEmpty() ? CompletableFuture.completedFuture(true) : postUpdate(feed, update))
                    .thenCompose(stillSubscribed -> !stillSubscribed
                            ? removeSubscription(subscription)
                            : advanceCursor(subscription, nextCursor).thenRun(() -> sentVersion = nextVersion));
        }

        /**
         * Posts {@code update}, and completes with whether the subscriber remains subscribed. Only Atom and RSS
         * payloads may be reduced to the new items.
         */
        private CompletableFuture<Boolean> postUpdate(ServedFeed feed, FeedUpdate update) {
            OutputFormat format =
                    OutputFormat.ofExtension(subscription.format()).orElseThrow();
            Map<StreamPosition, StreamItem> items = new TreeMap<>(Comparator.reverseOrder());
            if (format == OutputFormat.JSON) {
                FeedReader feedReader = pageFactory.feedReader();
                List<StreamPosition> positions =
                        feedReader.readPositions(feed, StreamPosition.END, ServerRequest.DEFAULT_LIMIT);
                feedReader
                        .readItems(feed, positions, DeliveryBatch.MAX_BYTES)
                        .forEach(streamItem -> items.put(streamItem.position(), streamItem));
            }
            update.items().values().forEach(streamItem -> items.put(streamItem.position(), streamItem));
            FeedPage page = pageFactory.createHubPage(feed, subscription.topic(), List.copyOf(items.values()));
            byte[] body = format.renderPage(page);
            deliveryBytes = body.length;
            Map<String, String> headers = new HashMap<>(Map.of(
                    "Content-Type", format.getContentType(), "Link", FeedPageFactory.formatLinkHeader(page.links())));
            if (!subscription.secret().isEmpty()) {
                headers.put(
                        "X-Hub-Signature",
                        "sha256=" + HexFormat.of().formatHex(Hmac.of(256, subscription.secret(), body)));
            }
            return httpClient
                    .sendRequest(new WebClient.ClientRequest(
                            subscription.callback(), false, headers, Optional.of(ByteBuffer.wrap(body))))
                    .thenApply(response -> {
                        if (response.status() != 410) {
                            DeliveryRejectedException.throwIfUnsuccessful(response, "");
                        }
                        return response.isSuccess();
                    });
        }

        private boolean isTerminated(Optional<ServedFeed> feed) {
            return clock.millis() >= subscription.expiresAt()
                    || feed.filter(servedFeed -> !servedFeed.isReadableWith(subscription.key()))
                            .isPresent();
        }

        private List<Integer> getFeedVersion(ServedFeed feed) {
            return List.of(feed.resultSetId(), pageFactory.feedReader().watchRevision(feed));
        }
    }
}
