package org.roses.querybuilder;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.core.web.HttpException;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.DayCount;
import org.roses.querybuilder.ApiBodies.Definition;
import org.roses.querybuilder.ApiBodies.Page;
import org.roses.querybuilder.ApiBodies.SourceActivity;
import org.roses.querybuilder.ApiBodies.SourceDetails;
import org.roses.querybuilder.ApiBodies.SourceRefresh;
import org.roses.querybuilder.ApiBodies.SourceSummary;

/** Handles {@code /api/sources}. */
record SourcesApi(EngineService engine, Clock clock) {
    private static final int ACTIVITY_DAYS = 30;

    Page<SourceSummary> listSources(ApiRequest request) {
        String after = request.getParameter("after").orElse("");
        var searchFilter = request.createSearchFilter();
        Optional<List<String>> states = request.getParameter("state").map(value -> List.of(value.split(",")));
        Optional<Set<Location>> list = request.getParameter("list")
                .map(nameOrId -> Set.of(findSource(nameOrId).source().location()));
        boolean namedOnly = request.getParameter("named").isPresent();
        // Only one page and the first entry of the next page are kept sorted.
        NavigableMap<String, SourceStatus> page = new TreeMap<>();
        int maxEntries = request.getLimit() + 1;
        engine.getSources().stream()
                .filter(status -> (!namedOnly || !status.source().names().isEmpty())
                        && (states.isEmpty() || states.get().contains(status.getHealth())))
                .filter(status -> list.isEmpty()
                        || (!status.source().isList() && status.source().isIncludedIn(list.get())))
                .filter(status -> searchFilter.test(Stream.concat(
                        status.source().names().stream().map(Identifier::getKey),
                        Stream.of(
                                status.source().currentLocation().toString(),
                                status.state()
                                        .snapshot()
                                        .map(DocumentSnapshot::title)
                                        .orElse("")))))
                .forEach(status -> {
                    String cursor = getCursor(status.source());
                    if (cursor.compareTo(after) > 0
                            && (page.size() < maxEntries || cursor.compareTo(page.lastKey()) < 0)) {
                        page.put(cursor, status);
                        if (page.size() > maxEntries) {
                            page.pollLastEntry();
                        }
                    }
                });
        Map<String, Long> hostBackoffs = getHostBackoffs();
        return request.createPage(
                page.entrySet().stream(), Map.Entry::getKey, entry -> toBody(entry.getValue(), hostBackoffs));
    }

    SourceDetails getSource(ApiRequest request) {
        SourceStatus status = findSource(request.getName());
        return new SourceDetails(
                toBody(status, getHostBackoffs()),
                status.source().names().stream()
                        .findFirst()
                        .flatMap(engine.getCatalogReader()::findDeclaration)
                        .map(Definition::of)
                        .orElse(null));
    }

    /** Returns the item count per day (UTC, by item timestamp) for the last {@code ACTIVITY_DAYS} days. */
    SourceActivity getActivity(ApiRequest request) {
        LocalDate firstDay =
                LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC).minusDays(ACTIVITY_DAYS - 1);
        long minTimestamp = firstDay.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
        int[] counts = new int[ACTIVITY_DAYS];
        engine.getCatalogReader()
                .getTimestamps(findSource(request.getName()).source(), minTimestamp)
                .forEach(timestamp -> counts[
                        (int) Math.min(
                                ACTIVITY_DAYS - 1,
                                Duration.ofMillis(timestamp - minTimestamp).toDays())]++);
        return new SourceActivity(IntStream.range(0, ACTIVITY_DAYS)
                .mapToObj(day -> new DayCount(firstDay.plusDays(day).toString(), counts[day]))
                .toList());
    }

    SourceRefresh refreshSource(ApiRequest request) {
        SourceStatus previousStatus = findSource(request.getName());
        EngineService.RefreshResult polls = request.awaitResult(engine.refreshSource(previousStatus.source()));
        List<PollResult.Summary> completedPolls = Stream.concat(
                        Stream.of(polls.sourcePoll()), polls.memberPolls().stream())
                .flatMap(Optional::stream)
                .toList();
        Map<String, Long> memberCounts = polls.memberPolls().stream()
                .collect(Collectors.groupingBy(SourcesApi::getOutcome, LinkedHashMap::new, Collectors.counting()));
        return new SourceRefresh(
                getOutcome(polls.sourcePoll()),
                completedPolls.stream()
                        .mapToInt(PollResult.Summary::newItemCount)
                        .sum(),
                completedPolls.stream()
                        .mapToInt(PollResult.Summary::editedItemCount)
                        .sum(),
                previousStatus.source().isList() ? memberCounts : null,
                toBody(
                        engine.findSource(request.getName()).orElse(previousStatus),
                        polls.sourcePoll().isPresent() ? Map.of() : getHostBackoffs()));
    }

    private static String getOutcome(Optional<PollResult.Summary> poll) {
        return poll.map(PollResult.Summary::outcome).orElse("postponed");
    }

    private SourceStatus findSource(String nameOrId) {
        return engine.findSource(nameOrId)
                .orElseThrow(() -> new HttpException(404, "No source is named '" + nameOrId + "'."));
    }

    private static String getCursor(Source source) {
        return source.names().isEmpty() ? source.getId() : source.names().get(0).getKey();
    }

    /** Returns the Retry-After deadline of each host that answered 429, in epoch milliseconds. */
    private Map<String, Long> getHostBackoffs() {
        long now = clock.millis();
        return engine.getSources().stream()
                .filter(status -> status.state().getHostRetryAfter() > now)
                .collect(Collectors.toMap(
                        SourcesApi::getHost, status -> status.state().retryAfter(), Math::max));
    }

    private static String getHost(SourceStatus status) {
        return status.state()
                .resolvedLocation()
                .getEffectiveLocation(status.source())
                .toString();
    }

    static SourceSummary toBody(SourceStatus status) {
        return toBody(status, Map.of());
    }

    private static SourceSummary toBody(SourceStatus status, Map<String, Long> hostBackoffs) {
        long backoffDeadline = hostBackoffs.getOrDefault(getHost(status), 0L);
        Source source = status.source();
        SourceState state = status.state();
        var resolved = state.resolvedLocation();
        return new SourceSummary(
                source.names().isEmpty() ? null : source.names().getFirst().toString(),
                source.getId(),
                source.currentLocation().toString(),
                state.snapshot()
                        .map(DocumentSnapshot::title)
                        .map(Json::emptyToNull)
                        .orElse(null),
                status.getHealth(),
                source.isList() ? "opml" : source.isSearch() ? "search" : "feed",
                Lists.map(source.lists(), list -> list.getDisplayName()),
                Json.formatTime(state.lastPollTime()),
                Json.formatTime(state.lastNewItemTime()),
                status.nextPollTime() == SourceStatus.NEVER
                        ? null
                        : Json.formatTime(Math.max(status.nextPollTime(), backoffDeadline)),
                state.snapshot().isEmpty() || source.isList()
                        ? null
                        : new BigDecimal(state.publishRate().getItemsPerDay(), new MathContext(3)).doubleValue(),
                state.publishRate().gapCount(),
                resolved.discovered() && !resolved.isDiscoveryAllowed(),
                status.pushEnabled(),
                resolved.url().isEmpty() ? null : getHost(status),
                Json.emptyToNull(state.error()),
                Json.emptyToNull(Stream.of(
                                backoffDeadline > state.retryAfter()
                                        ? getHost(status)
                                                + " returned 429 Too Many Requests, so its sources wait until "
                                                + Json.formatTime(backoffDeadline) + " (Retry-After)"
                                        : "",
                                state.snapshot().map(DocumentSnapshot::warning).orElse(""))
                        .filter(warning -> !warning.isEmpty())
                        .collect(Collectors.joining("; "))));
    }
}
