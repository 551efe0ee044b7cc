package org.roses.acquisition.polling;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.roses.acquisition.fetch.FetchRequest;
import org.roses.acquisition.fetch.FetchResult;
import org.roses.acquisition.identity.ItemChangeDetector;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.algebra.Location;
import org.roses.core.source.Source;

/**
 * Fetches the older pages of a feed (RFC 5005) to recover the items that entered and left its document between two
 * polls.
 */
final class ArchivePageFetcher {
    private static final int MAX_PAGE_COUNT = 20;

    /** Paging ends after this many consecutive pages without a recent entry. Fewer may be backdated items. */
    private static final int MAX_OLD_PAGE_COUNT = 3;
    /** Publishers' dates are inexact. */
    private static final Duration DATE_TOLERANCE = Duration.ofDays(1);

    private final PollExecutor pollExecutor;
    private final Source source;
    private final ItemChangeDetector detector;
    private final Function<FetchResult.Document, FeedDocument> parser;
    private final Instant minPublishedTime;
    private final Set<Location> visitedUrls = new HashSet<>();
    private final List<ParsedEntry> missedEntries = new ArrayList<>();
    private long byteCount;
    private int oldPageCount;

    /** The missed entries, newest first. {@code warning} explains why more may be missing, or is empty. */
    record MissedEntries(List<ParsedEntry> entries, String warning) {}

    /** @param hasGap whether the document has no known item, so that an entry of any date may have been missed */
    ArchivePageFetcher(
            PollExecutor pollExecutor,
            Source source,
            ItemChangeDetector detector,
            long lastReadMillis,
            boolean hasGap,
            Function<FetchResult.Document, FeedDocument> parser) {
        this.pollExecutor = pollExecutor;
        this.source = source;
        this.detector = detector;
        this.parser = parser;
        this.minPublishedTime =
                hasGap ? Instant.MIN : Instant.ofEpochMilli(lastReadMillis).minus(DATE_TOLERANCE);
    }

    CompletableFuture<MissedEntries> fetchNextPage(Location pageLocation, FeedDocument page) {
        Optional<Location.Remote> nextUrl = page.fetchHints()
                .findOlderPageUrl()
                .flatMap(link ->
                        pageLocation instanceof Location.Remote remote ? remote.resolve(link) : Optional.empty());
        if (nextUrl.isEmpty() || !visitedUrls.add(nextUrl.get())) {
            return CompletableFuture.completedFuture(createResultFromRecentEntries(""));
        }
        if (visitedUrls.size() > MAX_PAGE_COUNT || byteCount > pollExecutor.getMaxDocumentSize()) {
            return CompletableFuture.completedFuture(createFailureResult(
                    "a poll reads at most " + MAX_PAGE_COUNT + " older pages, up to fetch.max-size"));
        }
        return pollExecutor
                .fetchDocument(new FetchRequest(source, nextUrl.get(), Optional.empty()), this::handlePage)
                .exceptionally(failure -> createFailureResult(pollExecutor.reportFailure(source, failure)));
    }

    private CompletableFuture<MissedEntries> handlePage(FetchResult result) {
        if (!(result instanceof FetchResult.Document document)) {
            return CompletableFuture.completedFuture(createFailureResult(((FetchResult.Failed) result).cause()));
        }
        byteCount += document.bytes().length;
        FeedDocument page = parser.apply(document);
        List<ParsedEntry> unknownEntries = detector.takeUntilKnown(page.getEntriesNewestFirst());
        missedEntries.addAll(unknownEntries);
        if (unknownEntries.size() < page.size()) {
            return CompletableFuture.completedFuture(new MissedEntries(missedEntries, ""));
        }
        oldPageCount = unknownEntries.stream().anyMatch(this::isRecent) ? 0 : oldPageCount + 1;
        return !unknownEntries.isEmpty() && oldPageCount < MAX_OLD_PAGE_COUNT
                ? fetchNextPage(document.finalLocation(), page)
                : CompletableFuture.completedFuture(createResultFromRecentEntries(""));
    }

    private MissedEntries createFailureResult(String cause) {
        return createResultFromRecentEntries("items may be missing, since an older page could not be read: " + cause);
    }

    /** If no known item was reached, only dates distinguish the missed entries from the older archive. */
    private MissedEntries createResultFromRecentEntries(String warning) {
        return new MissedEntries(missedEntries.stream().filter(this::isRecent).toList(), warning);
    }

    private boolean isRecent(ParsedEntry entry) {
        return entry.published().map(minPublishedTime::isBefore).orElse(true);
    }
}
