package org.roses.acquisition.polling;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.roses.acquisition.fetch.FetchRequest;
import org.roses.acquisition.fetch.FetchResult;
import org.roses.acquisition.identity.ItemChangeDetector;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDiscovery;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.acquisition.reading.FeedParseException;
import org.roses.acquisition.reading.OpmlReader;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.text.Fingerprint;
import org.roses.core.text.Urls;

/**
 * One poll of one source. It may send several requests: for the feed that a web page links to, or for older pages after
 * a gap.
 */
final class PollTask {
    private static final long UNCONDITIONAL_INTERVAL_MILLIS = Duration.ofDays(7).toMillis();

    private final PollExecutor pollExecutor;
    private final Source source;
    private final SourceState state;
    private final Optional<DocumentSnapshot> previousValidators;
    private ResolvedLocation resolvedLocation;

    PollTask(PollExecutor pollExecutor, Source source, SourceState state) {
        this.pollExecutor = pollExecutor;
        this.source = source;
        this.state = state;
        this.previousValidators =
                state.snapshot().filter(snapshot -> snapshot.parseOptionsDigest() == source.getParseDigest());
        this.resolvedLocation = state.resolvedLocation();
    }

    CompletableFuture<PollResult> start() {
        // Validators apply only to the URL that returned them.
        Optional<DocumentSnapshot.CacheValidators> validators = previousValidators
                .map(DocumentSnapshot::validators)
                .filter(_ -> !state.resolvedLocation().isDiscoveryAllowed() && !isUnconditionalRequestDue());
        return pollExecutor.fetchDocument(
                new FetchRequest(source, resolvedLocation.getEffectiveLocation(source), validators),
                this::handleFetchResult);
    }

    /**
     * Some servers answer 304 even after a change, so validators are omitted once after each full week since the last
     * new item. A failed poll does not count as that request.
     */
    private boolean isUnconditionalRequestDue() {
        long lastSuccessTime =
                Math.min(state.lastPollTime(), state.publishRate().lastPollTime());
        return (pollExecutor.getCurrentMillis() - state.lastNewItemTime()) / UNCONDITIONAL_INTERVAL_MILLIS
                > Math.max(0, lastSuccessTime - state.lastNewItemTime()) / UNCONDITIONAL_INTERVAL_MILLIS;
    }

    private CompletableFuture<PollResult> handleFetchResult(FetchResult fetchResult) {
        long now = pollExecutor.getCurrentMillis();
        if (fetchResult instanceof FetchResult.Failed failed) {
            // The web page may link to a different feed by now.
            boolean canRediscover = state.resolvedLocation().discovered()
                    && !state.resolvedLocation().isDiscoveryAllowed();
            return createResultWithoutItems(
                    failed.gone() && !canRediscover
                            ? state.afterGone(failed.cause() + ", so it is no longer polled", now)
                            : state.afterFailure(
                                    failed.cause(),
                                    now,
                                    failed.retryAfter().isZero()
                                            ? 0
                                            : now + failed.retryAfter().toMillis()));
        }
        if (fetchResult instanceof FetchResult.Unchanged unchanged) {
            return createUnchangedResult(
                    previousValidators.orElseThrow().validators().mergeWith(unchanged.validators()),
                    unchanged.movedTo());
        }
        FetchResult.Document document = (FetchResult.Document) fetchResult;
        long bodyHash = new Fingerprint()
                .add(document.contentType())
                .add(document.bytes())
                .toLong();
        if (previousValidators.isPresent() && previousValidators.get().bodyHash() == bodyHash) {
            return createUnchangedResult(document.validators(), document.movedTo());
        }
        try {
            return source.isList() ? readList(document, bodyHash) : readFeed(document, bodyHash);
        } catch (FeedParseException parseException) {
            if (source.isList()
                    || !resolvedLocation.isDiscoveryAllowed()
                    || !(document.finalLocation() instanceof Location.Remote page)) {
                throw parseException;
            }
            resolvedLocation = ResolvedLocation.ofDiscoveredFeed(
                    FeedDiscovery.findFeedUrl(document.bytes(), page).orElseThrow(() -> parseException));
            return start();
        }
    }

    private CompletableFuture<PollResult> createUnchangedResult(
            DocumentSnapshot.CacheValidators validators, Optional<Location.Remote> movedTo) {
        PublishRateEstimate publishRate = state.publishRate()
                .afterPoll(
                        pollExecutor.getCurrentMillis(), 0, state.publishRate().documentSize(), false);
        return createResultWithoutItems(state.afterSuccess(
                previousValidators.orElseThrow().withValidators(validators),
                resolvedLocation.afterSuccess(movedTo),
                publishRate,
                false));
    }

    private CompletableFuture<PollResult> readList(FetchResult.Document document, long bodyHash) {
        List<OpmlMembers.Outline> outlines =
                OpmlReader.read(
                                document.bytes(),
                                document.contentType(),
                                source.options().encoding())
                        .stream()
                        .map(outline -> new OpmlMembers.Outline(
                                OpmlMembers.toStoredUrl(source.location(), document.finalLocation(), outline.url()),
                                outline.titles()))
                        .toList();
        long invalidCount = outlines.stream()
                .filter(outline -> OpmlMembers.resolveMember(source.location(), outline.url())
                        .isEmpty())
                .count();
        String warning = invalidCount == 0
                ? ""
                : invalidCount + " of its " + outlines.size() + " URLs are invalid or not allowed, and are skipped";
        DocumentSnapshot cacheValidators = new DocumentSnapshot(
                document.validators(), bodyHash, source.getParseDigest(), "", warning, Duration.ZERO, Optional.empty());
        return CompletableFuture.completedFuture(new PollResult(
                source,
                state.afterSuccess(
                        cacheValidators,
                        resolvedLocation.afterSuccess(document.movedTo()),
                        PublishRateEstimate.fromInitialPoll(pollExecutor.getCurrentMillis(), List.of()),
                        false),
                Optional.of(new PollResult.ItemChanges(
                        Set.of(), List.of(), List.of(), 0, OpmlMembers.encodeOutlines(outlines)))));
    }

    private CompletableFuture<PollResult> readFeed(FetchResult.Document fetchResult, long bodyHash) {
        ItemChangeDetector detector = pollExecutor.createChangeDetector(source);
        FeedDocument document =
                parseDocument(fetchResult, previousValidators.isPresent() ? detector.getKnownHashes() : LongSet.of());
        boolean initialPoll = state.snapshot().isEmpty();
        PollResult.ItemChanges changes = detector.detectChanges(document, initialPoll, false);
        boolean hasGap = state.publishRate().documentSize() > 0
                && !changes.newItems().isEmpty()
                && changes.knownItemCount() == 0;
        ResolvedLocation updatedLocation = resolvedLocation.afterSuccess(fetchResult.movedTo());
        DocumentSnapshot.CacheValidators validators = fetchResult.validators();
        Optional<DocumentSnapshot.Hub> hub = findHub(fetchResult, document);
        Function<ArchivePageFetcher.MissedEntries, PollResult> resultFactory = missed -> {
            PollResult.ItemChanges allChanges = missed.entries().isEmpty()
                    ? changes
                    : detector.detectChanges(document.withOlderEntries(missed.entries()), false, false);
            DocumentSnapshot cacheValidators = new DocumentSnapshot(
                    validators,
                    bodyHash,
                    source.getParseDigest(),
                    document.origin().title(),
                    missed.warning().isEmpty() ? document.warning() : missed.warning(),
                    document.fetchHints().ttl(),
                    hub);
            PublishRateEstimate publishRate = initialPoll
                    ? PublishRateEstimate.fromInitialPoll(pollExecutor.getCurrentMillis(), allChanges.newItems())
                    : state.publishRate()
                            .afterPoll(
                                    pollExecutor.getCurrentMillis(),
                                    allChanges.newItems().size(),
                                    document.size(),
                                    hasGap);
            return new PollResult(
                    source,
                    state.afterSuccess(
                            cacheValidators,
                            updatedLocation,
                            publishRate,
                            !allChanges.newItems().isEmpty()),
                    Optional.of(allChanges.withMetadata(document.metadata())));
        };
        // A few known items do not rule out a gap: they may be pinned or have been pushed.
        return state.publishRate().documentSize() > 0
                        && changes.newItems().size() >= Math.max(1, changes.knownItemCount())
                ? new ArchivePageFetcher(
                                pollExecutor,
                                source,
                                detector,
                                state.publishRate().lastPollTime(),
                                hasGap,
                                page -> parseDocument(page, LongSet.of()))
                        .fetchNextPage(fetchResult.finalLocation(), document)
                        .thenApply(resultFactory)
                : CompletableFuture.completedFuture(
                        resultFactory.apply(new ArchivePageFetcher.MissedEntries(List.of(), "")));
    }

    private FeedDocument parseDocument(FetchResult.Document fetchResult, LongSet knownHashes) {
        return DocumentReader.read(
                fetchResult.bytes(),
                fetchResult.contentType(),
                source.options().encoding(),
                knownHashes,
                source.currentLocation(),
                resolvedLocation.getEffectiveLocation(source),
                fetchResult.finalLocation());
    }

    /** Link headers take precedence over links in the document (WebSub, section 4). */
    private static Optional<DocumentSnapshot.Hub> findHub(FetchResult.Document fetchResult, FeedDocument document) {
        Function<String, Optional<String>> linkLookup =
                relation -> Optional.ofNullable(fetchResult.links().get(relation))
                        .or(() -> document.fetchHints().findLink(relation));
        return linkLookup
                .apply("hub")
                .flatMap(hub -> resolveLink(fetchResult.finalLocation(), hub))
                .flatMap(hub -> linkLookup
                        .apply("self")
                        .map(selfUrl -> new DocumentSnapshot.Hub(
                                hub.getUrl(),
                                Urls.resolve(
                                        ((Location.Remote) fetchResult.finalLocation()).withoutCredentials(),
                                        selfUrl))));
    }

    private static Optional<Location.Remote> resolveLink(Location baseLocation, String link) {
        return baseLocation instanceof Location.Remote remote ? remote.resolve(link) : Optional.empty();
    }

    private CompletableFuture<PollResult> createResultWithoutItems(SourceState newState) {
        return CompletableFuture.completedFuture(new PollResult(source, newState, Optional.empty()));
    }
}
