package org.roses.acquisition.polling;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.roses.acquisition.fetch.FetchRequest;
import org.roses.acquisition.fetch.FetchResult;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.search.SearchEndpoint;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.text.Fingerprint;

/** One request to a search source, fetched page by page. */
final class PagedSearchRequest {
    private static final int MAX_NEWEST_KEYS = 20;
    private static final int MAX_EMPTY_PAGE_RETRIES = 3;

    private final PollExecutor pollExecutor;
    private final Source source;
    private final SearchEndpoint endpoint;
    private final SearchRequest request;
    private final Optional<SearchRequestState> previousState;
    private final ToLongFunction<ParsedEntry> keyExtractor;
    private final List<ParsedEntry> entries = new ArrayList<>();
    private final Set<Long> seenKeys = new LinkedHashSet<>();
    private DocumentSnapshot.CacheValidators validators = DocumentSnapshot.CacheValidators.NONE;
    private long firstPageHash;
    private int fullPageSize;
    private int pageCount;
    private int totalResults;
    private int emptyPageRetryCount;
    private long byteCount;

    /**
     * The result of the request.
     *
     * @param requestState empty if any page failed, not necessarily the first
     * @param hasGap whether paging stopped before reaching an item of the previous response
     */
    record Result(
            List<ParsedEntry> entries,
            long byteCount,
            Optional<SearchRequestState> requestState,
            boolean hasGap,
            Optional<FetchResult.Failed> failure) {}

    /** {@code previousState} is empty for a new request. */
    PagedSearchRequest(
            PollExecutor pollExecutor,
            Source source,
            SearchRequest request,
            Optional<SearchRequestState> previousState,
            ToLongFunction<ParsedEntry> keyExtractor) {
        this.pollExecutor = pollExecutor;
        this.source = source;
        this.endpoint = source.options().capabilities().orElseThrow().getEndpoint();
        this.request = request;
        this.previousState = previousState;
        this.keyExtractor = keyExtractor;
        this.fullPageSize = endpoint.pageSize();
    }

    CompletableFuture<Result> start() {
        return fetchNextPage()
                .exceptionally(failure ->
                        createFailureResult(new FetchResult.Failed(pollExecutor.reportFailure(source, failure))));
    }

    private CompletableFuture<Result> fetchNextPage() {
        Location.Remote url = endpoint.buildPageUrl(request, pageCount, entries.size());
        Optional<DocumentSnapshot.CacheValidators> previousValidators = previousState
                .filter(state -> pageCount == 0 && !state.isUnconditionalRequestDue(pollExecutor.getCurrentMillis()))
                .map(SearchRequestState::validators);
        return pollExecutor
                .acquireHostPermit(url.host(), endpoint.minRequestInterval())
                .thenCompose(permit -> pollExecutor.fetchDocument(
                        new FetchRequest(source, url, previousValidators),
                        fetchResult -> handleResponse(url, fetchResult)));
    }

    private CompletableFuture<Result> handleResponse(Location.Remote url, FetchResult fetchResult) {
        if (fetchResult instanceof FetchResult.Failed failure) {
            // Some sites return 404 for the page after the last one.
            return CompletableFuture.completedFuture(
                    failure.status() == 404 && (pageCount > 0 || endpoint.notFoundIsEmpty())
                            ? createSuccessResult(true)
                            : createFailureResult(failure));
        }
        if (fetchResult instanceof FetchResult.Unchanged unchangedResult) {
            return createUnchangedResult(
                    previousState.orElseThrow().validators().mergeWith(unchangedResult.validators()));
        }
        FetchResult.Document document = (FetchResult.Document) fetchResult;
        byteCount += document.bytes().length;
        if (pageCount == 0) {
            validators = document.validators();
            firstPageHash = new Fingerprint()
                    .add(source.options().getParseOptionsDigest())
                    .add(document.bytes())
                    .toLong();
            if (previousState.filter(state -> state.bodyHash() == firstPageHash).isPresent()) {
                return createUnchangedResult(validators);
            }
        }
        FeedDocument feed = DocumentReader.read(
                document.bytes(),
                document.contentType(),
                source.options().encoding(),
                LongSet.of(),
                url,
                document.finalLocation());
        if (feed.entries().stream().anyMatch(entry -> endpoint.isErrorId(entry.id()))) {
            return CompletableFuture.completedFuture(createFailureResult(new FetchResult.Failed(
                    "the search source returned an error entry", Duration.ZERO, 400, false, false)));
        }
        totalResults = Math.max(totalResults, feed.fetchHints().totalResults());
        if (feed.entries().isEmpty() && entries.size() < totalResults) {
            return retryEmptyPage();
        }
        pageCount++;
        emptyPageRetryCount = 0;
        return processPage(feed.entries());
    }

    /**
     * Repeats a page that is empty although {@code totalResults} exceeds the number of received items. If it stays
     * empty, a newest-first request fails, because the next poll would otherwise stop paging before the missing items.
     */
    private CompletableFuture<Result> retryEmptyPage() {
        if (emptyPageRetryCount++ < MAX_EMPTY_PAGE_RETRIES) {
            return fetchNextPage();
        }
        return CompletableFuture.completedFuture(
                endpoint.newestFirst() || entries.isEmpty()
                        ? createFailureResult(new FetchResult.Failed("the search source returned an empty page after "
                                + entries.size() + " of " + totalResults + " items"))
                        : createSuccessResult(false));
    }

    private CompletableFuture<Result> processPage(List<ParsedEntry> page) {
        // A source that ignores the page number returns the same entries again.
        if (!seenKeys.addAll(Lists.map(page, keyExtractor::applyAsLong))) {
            return CompletableFuture.completedFuture(createSuccessResult(true));
        }
        entries.addAll(page);
        fullPageSize = fullPageSize == 0 && endpoint.isPaged() ? page.size() : fullPageSize;
        boolean hasMoreResults = endpoint.isPaged() && entries.size() < totalResults;
        if (!hasMoreResults && (fullPageSize == 0 || page.size() < fullPageSize)) {
            return CompletableFuture.completedFuture(createSuccessResult(true));
        }
        boolean isCatchingUp = endpoint.newestFirst() && previousState.isPresent();
        boolean hasNextPage = endpoint.isPaged()
                && pageCount < (isCatchingUp ? endpoint.maxCatchUpPages() : endpoint.maxPages())
                && byteCount <= pollExecutor.getMaxDocumentSize()
                && !hasReachedKnownItem();
        return hasNextPage ? fetchNextPage() : CompletableFuture.completedFuture(createSuccessResult(false));
    }

    private boolean hasReachedKnownItem() {
        return endpoint.newestFirst()
                && previousState
                        .filter(state -> state.newestItemHashes().stream().anyMatch(seenKeys::contains))
                        .isPresent();
    }

    /** After a gap the estimated result size is doubled, so that the planner splits the request if it can. */
    private Result createSuccessResult(boolean complete) {
        boolean caughtUp = !complete && hasReachedKnownItem();
        boolean hasGap = !complete && !caughtUp && previousState.isPresent() && endpoint.newestFirst();
        int previousSize = previousState.map(SearchRequestState::itemCount).orElse(0);
        int resultSize = complete
                ? seenKeys.size()
                : Math.max(seenKeys.size(), hasGap ? Math.min(1 << 29, 2 * previousSize) : previousSize);
        // An unchanged first page implies that the other pages are unchanged only if all new items appear on the first
        // page.
        boolean conditional = (pageCount == 1 && (complete || !endpoint.isPaged())) || endpoint.newestFirst();
        SearchRequestState requestState = new SearchRequestState(
                request,
                true,
                pollExecutor.getCurrentMillis(),
                conditional ? validators : DocumentSnapshot.CacheValidators.NONE,
                conditional ? firstPageHash : 0,
                resultSize,
                complete || (caughtUp && previousState.orElseThrow().complete()),
                seenKeys.stream().limit(MAX_NEWEST_KEYS).toList());
        return new Result(entries, byteCount, Optional.of(requestState), hasGap, Optional.empty());
    }

    private CompletableFuture<Result> createUnchangedResult(DocumentSnapshot.CacheValidators currentValidators) {
        return CompletableFuture.completedFuture(new Result(
                List.of(),
                0,
                previousState.map(
                        state -> state.withUnchangedResponse(pollExecutor.getCurrentMillis(), currentValidators)),
                false,
                Optional.empty()));
    }

    private Result createFailureResult(FetchResult.Failed failure) {
        return new Result(entries, byteCount, Optional.empty(), false, Optional.of(failure));
    }
}
