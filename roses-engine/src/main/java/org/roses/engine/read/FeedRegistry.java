package org.roses.engine.read;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.feed.FeedEvent;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.PublicFeedRedactor;
import org.roses.core.text.Fingerprint;
import org.roses.dissemination.serve.FeedReader;
import org.roses.engine.EngineContext;
import org.roses.engine.catalog.CatalogState;
import org.roses.store.FeedDao;
import org.roses.store.Store;

/**
 * The feeds that are currently served, and the streams of the subscriptions. Only the catalog thread modifies the
 * registry.
 */
public final class FeedRegistry implements FeedReader {
    private final Store store;
    private final CatalogState catalog;
    private final EngineContext context;
    private final Map<Identifier, Set<String>> warningsByFeed = new ConcurrentHashMap<>();
    private final ConcurrentNavigableMap<Identifier, ServedFeed> feeds = new ConcurrentSkipListMap<>();
    // A hash index of the same feeds, because a lookup in a skip list of a million names has a cache miss at every
    // step.
    private final Map<Identifier, ServedFeed> feedsByName = new ConcurrentHashMap<>();
    private final Map<Identifier, PlanNode> sources = new ConcurrentHashMap<>();
    private final List<Runnable> changeListeners = new CopyOnWriteArrayList<>();
    private BiConsumer<Identifier, Optional<ServedFeed>> subscriptionListener = (name, stream) -> {};
    private volatile Consumer<Identifier> watchListener = _ -> {};

    public FeedRegistry(Store store, CatalogState catalog, EngineContext context, MeterRegistry meters) {
        this.context = context;
        this.store = store;
        this.catalog = catalog;
        Gauge.builder("roses.feeds", feeds, Map::size)
                .description("Feeds being served")
                .register(meters);
        List<Runnable> listeners = changeListeners;
        store.setChangeListener(() -> listeners.forEach(Runnable::run));
    }

    /** Sets the listener that is notified when a subscription is added, replaced or removed. */
    public void setSubscriptionListener(BiConsumer<Identifier, Optional<ServedFeed>> listener) {
        subscriptionListener = listener;
    }

    /**
     * Sets the listener that receives the name of each feed that is added, replaced or removed, or whose
     * {@link #watchRevision watched revision} changes. The listener must not block.
     */
    public void setWatchListener(Consumer<Identifier> listener) {
        watchListener = listener;
        addChangeListener(() -> store.takeChangedWatches().forEach(listener));
    }

    public void put(ServedFeed feed) {
        updateFeed(feed.getName(), Optional.of(feed));
    }

    /**
     * Removes the declarations that {@code diff} removes and records its sources. {@code feedRegistrar} receives each
     * feed of the diff and must add it to this registry.
     */
    public void applyDiff(CatalogDiff diff, Consumer<Declaration.OfFeed> feedRegistrar) {
        // A feed that is dropped and redeclared in the same diff stays registered throughout.
        Set<Identifier> removedNames = diff.getRemovedDeclarations().stream()
                .map(Declaration::name)
                .collect(Collectors.toCollection(HashSet::new));
        diff.definitions().stream()
                .filter(Definition::isFeed)
                .map(Definition::getName)
                .forEach(removedNames::remove);
        removedNames.forEach(this::remove);
        for (Definition definition : diff.definitions()) {
            switch (definition.declaration()) {
                case Declaration.OfSource source -> sources.put(source.name(), source.expression());
                case Declaration.OfFeed feed -> feedRegistrar.accept(feed);
            }
        }
    }

    /**
     * Registers a feed whose result set is being backfilled, oldest first, and must not be read yet. The feed serves
     * its previous result set, unless that would expose the results to new readers.
     */
    public void putBackfilling(Declaration.OfFeed feed, String key) {
        int resultSetId = findFeed(feed.name())
                .filter(previous ->
                        previous.key().equals(key) && (previous.declaration().isPublic() || !feed.isPublic()))
                .map(ServedFeed::resultSetId)
                .orElse(FeedDao.EMPTY_RESULT_SET_ID);
        put(new ServedFeed(feed, key, resultSetId, false));
    }

    public void publishResultSet(Identifier name, int resultSetId) {
        findFeed(name).ifPresent(feed -> put(new ServedFeed(feed.declaration(), feed.key(), resultSetId, true)));
    }

    private void remove(Identifier name) {
        sources.remove(name);
        updateFeed(name, Optional.empty());
    }

    public NavigableMap<Identifier, ServedFeed> getFeeds() {
        return Collections.unmodifiableNavigableMap(feeds);
    }

    private void updateFeed(Identifier name, Optional<ServedFeed> feed) {
        catalog.getExecutor().checkThread();
        ServedFeed previous = feed.isPresent() ? feedsByName.put(name, feed.get()) : feedsByName.remove(name);
        warningsByFeed.remove(name);
        if (name.isSubscription()) {
            subscriptionListener.accept(name, feed);
        } else {
            feed.ifPresentOrElse(servedFeed -> feeds.put(name, servedFeed), () -> feeds.remove(name));
            watchListener.accept(name);
            if (previous != null) {
                changeListeners.forEach(Runnable::run);
            }
        }
    }

    @Override
    public Optional<ServedFeed> findFeed(Identifier name) {
        return Optional.ofNullable(feedsByName.get(name));
    }

    @Override
    public int getRevision(ServedFeed feed) {
        return store.getRevision(feed.resultSetId());
    }

    @Override
    public int watchRevision(ServedFeed feed) {
        return store.watchRevision(feed.resultSetId(), feed.getName());
    }

    @Override
    public List<StreamPosition> readPositions(ServedFeed feed, StreamPosition before, int limit) {
        return store.readPagePositions(feed.resultSetId(), before, limit);
    }

    @Override
    public FeedMetadata getMetadata(ServedFeed feed) {
        return feed.declaration()
                .expression()
                .findSingleSource(name -> findFeed(name)
                        .map(view -> view.declaration().expression())
                        .or(() -> Optional.ofNullable(sources.get(name))))
                .map(catalog.getSourceTable()::getSourceId)
                .map(sourceId -> {
                    FeedMetadata metadata = store.getFeedMetadata(sourceId, feed.resultSetId());
                    return isPublic(feed) ? createPublicRedactor(feed).redactMetadata(sourceId, metadata) : metadata;
                })
                .orElse(FeedMetadata.NONE);
    }

    @Override
    public List<FeedEvent> readEvents(ServedFeed feed, StreamPosition after, int limit) {
        return store.readEvents(feed.resultSetId(), after, limit);
    }

    @Override
    public List<StreamItem> readItems(ServedFeed feed, List<StreamPosition> positions, long maxBytes) {
        return store.readItems(feed.resultSetId(), positions, createRedactor(feed), maxBytes);
    }

    private UnaryOperator<StreamItem> createRedactor(ServedFeed feed) {
        return isPublic(feed) ? createPublicRedactor(feed) : UnaryOperator.identity();
    }

    private PublicFeedRedactor createPublicRedactor(ServedFeed feed) {
        return new PublicFeedRedactor(
                catalog.getSourceTable()::get, store.getSecrets(), context.settings(), warning -> {
                    if (warningsByFeed
                            .computeIfAbsent(feed.getName(), _ -> new ConcurrentSkipListSet<>())
                            .add(warning)) {
                        context.logger().warn("{} '{}': {}", feed.declaration().getKind(), feed.getName(), warning);
                    }
                });
    }

    /** Returns why enclosures of a public feed may not play, as far as its items have been read since the start. */
    public Optional<String> findWarning(Identifier name) {
        return warningsByFeed.getOrDefault(name, Set.of()).stream().findFirst();
    }

    private boolean isPublic(ServedFeed feed) {
        return feed.declaration().hasPublicOutput(name -> findFeed(name).map(ServedFeed::declaration));
    }

    @Override
    public StreamPosition getCurrentCursor() {
        return store.getCurrentCursor();
    }

    @Override
    public void addChangeListener(Runnable listener) {
        changeListeners.add(listener);
    }

    @Override
    public String getFeedUri(ServedFeed feed) {
        return new Fingerprint()
                .add(store.getInstallationId())
                .add(feed.getName().getKey())
                .toUrn();
    }
}
