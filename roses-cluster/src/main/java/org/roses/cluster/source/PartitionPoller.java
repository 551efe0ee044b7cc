package org.roses.cluster.source;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.roses.acquisition.polling.StalePollException;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceTable;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.EngineContext;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.source.AcquisitionService;
import org.roses.engine.source.InitialPollTracker;
import org.roses.evaluation.normalization.StandingQuery;

/** Polls the sources of the partitions that are assigned to this node, and handles the requests for them. Thread-safe. */
public final class PartitionPoller {
    private final Map<Integer, AssignedPartition> assignedPartitions = new ConcurrentHashMap<>();
    private final Map<Location, Source> registeredSources = new ConcurrentHashMap<>();
    private final SourceAssignments assignments = new SourceAssignments();
    private final InitialPollTracker initialPolls = new InitialPollTracker();
    private final Queue<SourceMessage.RefreshRequest> initialPollRequests = new ConcurrentLinkedQueue<>();
    private final Set<Long> runningLookupIds = ConcurrentHashMap.newKeySet();
    private final MessageSender kafka;
    private final FilterStage filterStage;
    private final SourceTable sources;
    private final ConfinedExecutor catalogExecutor;
    private final AcquisitionService acquisition;
    private final boolean isWebSubEnabled;

    public PartitionPoller(
            MessageSender kafka,
            CatalogState catalog,
            FilterStage filterStage,
            EngineContext context,
            MeterRegistry meters) {
        this.kafka = kafka;
        this.filterStage = filterStage;
        this.sources = catalog.getSourceTable();
        this.catalogExecutor = catalog.getExecutor();
        this.isWebSubEnabled = !context.getBaseUrl().isEmpty();
        this.acquisition = new AcquisitionService(
                catalog,
                new PollSender(kafka, filterStage, assignments, initialPolls, context.logger()),
                new KafkaLookupBackend(kafka, filterStage, assignments),
                initialPolls,
                context,
                meters);
        Gauge.builder("roses.cluster.partitions", assignedPartitions, Map::size)
                .description("Source partitions assigned to this node")
                .register(meters);
    }

    public void start() {
        initialPolls.addListener(this::respondToInitialPollRequests);
        acquisition.start();
        catalogExecutor.scheduleRepeating(
                Duration.ofSeconds(5), new SchedulePublisher(kafka, acquisition.getPoller(), sources));
    }

    public AcquisitionService getAcquisition() {
        return acquisition;
    }

    /**
     * Runs on the catalog thread, after the filter stage has applied {@code change}.
     *
     * @param isNewSource tests the key of a source: whether it has never been in the catalog before
     */
    public void applyChange(CatalogChange change, Predicate<String> isNewSource, boolean isStartup) {
        Set<Identifier> newFeeds = isStartup
                ? Set.of()
                : change.feeds().added().stream().map(StandingQuery::name).collect(Collectors.toSet());
        acquisition.applyChange(change, _ -> SourceState.INITIAL, newFeeds::contains, () -> {
            change.removedSources().forEach(registeredSources::remove);
            change.removedSources().forEach(this::stopPolling);
            for (Source source : change.presentSources()) {
                registeredSources.put(source.location(), source);
                Optional.ofNullable(assignedPartitions.get(kafka.getLayout().getPartition(source.location())))
                        .ifPresent(partition -> startPolling(source, partition, false));
            }
        });
        // Every node sends this message, because the partition may be unassigned at this moment.
        change.addedToLists().stream()
                .filter(source -> !isNewSource.test(source.key()))
                .forEach(source -> sendToPartition(
                        source, new SourceMessage.AddedToList(getVersion(), sources.getSourceId(source))));
        assignedPartitions.values().forEach(this::sendVersionBarrier);
    }

    void addPartition(AssignedPartition partition) {
        assignedPartitions.put(partition.getPartition(), partition);
        catalogExecutor.tryExecute(() -> {
            sendVersionBarrier(partition);
            registeredSources.values().stream()
                    .filter(source -> kafka.getLayout().getPartition(source.location()) == partition.getPartition())
                    .forEach(source -> startPolling(source, partition, true));
        });
    }

    /** Removes the sources from the poller before their polls fail, so that it does not repeat them. */
    synchronized void removePartition(AssignedPartition partition) {
        assignments.getSources(partition).forEach(this::stopPolling);
        assignedPartitions.remove(partition.getPartition(), partition);
        partition.markRevoked();
    }

    boolean isRegistered(int sourceId) {
        return registeredSources.containsKey(getLocation(sourceId));
    }

    /** If the source moves to another node first, the request gets no response and its sender repeats it. */
    void handleRefreshRequest(SourceMessage.RefreshRequest request) {
        catalogExecutor.tryExecute(() -> {
            if (request.refresh()) {
                var _ = acquisition
                        .getPoller()
                        .refreshSource(getLocation(request.sourceId()))
                        .thenAccept(poll -> sendRefreshResponse(request.requestId(), request.sourceId(), poll));
            } else {
                initialPollRequests.add(request);
                respondToInitialPollRequests();
            }
        });
    }

    /** A push that fails because its source has moved gets no response, so that its sender repeats it. */
    void handlePushRequest(SourceMessage.PushRequest request) {
        var _ = catalogExecutor
                .submitAsync(() -> acquisition.submitPush(
                        getLocation(request.sourceId()), request.document(), request.contentType()))
                .whenComplete((poll, failure) -> {
                    if (failure == null || !(RosesException.unwrapCause(failure) instanceof StalePollException)) {
                        sendRefreshResponse(
                                request.requestId(), request.sourceId(), failure == null ? poll : Optional.empty());
                    }
                });
    }

    /** A node without a base URL ignores leases, because their callbacks may have become unreachable. */
    void updatePushExpiry(Location source, long expiry) {
        if (isWebSubEnabled) {
            catalogExecutor.tryExecute(() -> {
                var _ = acquisition.getPoller().setPushExpiry(source, expiry);
            });
        }
    }

    void handleLookupRequest(SourceMessage.LookupRequest request) {
        Location search = getLocation(request.sourceId());
        if (runningLookupIds.add(request.requestId())) {
            var _ = catalogExecutor
                    .submitAsync(() -> acquisition.lookUpItems(search, Set.copyOf(request.feeds()), request.items()))
                    .whenComplete((_, failure) -> {
                        runningLookupIds.remove(request.requestId());
                        // This node is stopping or has lost the source, so the repeated request must reach the next
                        // owner.
                        Throwable cause = failure == null ? null : RosesException.unwrapCause(failure);
                        if (!(cause instanceof RejectedExecutionException || cause instanceof StalePollException)) {
                            sendResponse(
                                    search,
                                    new SourceMessage.LookupResponse(
                                            getVersion(), request.requestId(), request.replyPartition(), 0));
                        }
                    });
        }
    }

    void markPreviewed(List<Integer> sourceIds) {
        acquisition.markPreviewed(sourceIds.stream().map(this::getLocation).collect(Collectors.toSet()));
    }

    private void startPolling(Source source, AssignedPartition partition, boolean resumed) {
        Location location = source.location();
        if (source.isSearch() && !assignments.contains(location)) {
            readStoredState(location, partition).ifPresent(state -> acquisition.adoptSearchState(location, state));
        }
        synchronized (this) {
            readStoredState(location, partition).ifPresent(state -> {
                assignments.put(location, partition);
                var _ = acquisition.startPolling(
                        source,
                        state,
                        resumed && state.lastPollTime() != 0,
                        filterStage.getVersion().timestamp());
                if (state.lastPollTime() == 0) {
                    var _ = acquisition
                            .getPoller()
                            .awaitInitialPoll(location)
                            .thenRun(() -> reportSkippedPoll(location, partition));
                }
                if (isWebSubEnabled
                        && state.snapshot().flatMap(DocumentSnapshot::hub).isPresent()) {
                    var _ = acquisition
                            .getPoller()
                            .setPushExpiry(location, partition.withStore(store -> store.getPushExpiry(location)));
                }
            });
        }
    }

    /** If the host has requested a backoff, no poll tells the serving nodes that the initial poll has ended. */
    private void reportSkippedPoll(Location source, AssignedPartition partition) {
        if (acquisition
                        .findStatus(source)
                        .filter(status -> status.state().lastPollTime() == 0)
                        .isPresent()
                && !partition.isRevoked()) {
            sendToPartition(
                    source, new ResultLogRecord.RefreshResponse(0, sources.getSourceId(source), Optional.empty()));
        }
    }

    private synchronized Optional<SourceState> readStoredState(Location source, AssignedPartition partition) {
        return partition.isRevoked()
                ? Optional.empty()
                : Optional.of(partition.withStore(
                        store -> store.getRow(sources.getSourceId(source)).state()));
    }

    private synchronized void stopPolling(Location source) {
        var _ = acquisition.stopPolling(source);
        assignments.remove(source);
    }

    private void respondToInitialPollRequests() {
        initialPollRequests.removeIf(request -> {
            boolean ended =
                    initialPolls.getRequestTime(getLocation(request.sourceId())).isEmpty();
            if (ended) {
                sendRefreshResponse(request.requestId(), request.sourceId(), Optional.empty());
            }
            return ended;
        });
    }

    private void sendRefreshResponse(long requestId, int sourceId, Optional<PollResult> poll) {
        sendResponse(
                getLocation(sourceId),
                new ResultLogRecord.RefreshResponse(requestId, sourceId, poll.map(PollResult::toSummary)));
    }

    /** A response takes the route of the source's polls, so that it follows them. */
    private void sendResponse(Location source, MessageSerde.Message response) {
        if (assignments.contains(source) || !registeredSources.containsKey(source)) {
            sendToPartition(source, response);
        }
    }

    private void sendToPartition(Location source, MessageSerde.Message message) {
        kafka.sendAndForget(Topic.POLLS, kafka.getLayout().getPartition(source), message);
    }

    private void sendVersionBarrier(AssignedPartition partition) {
        kafka.sendAndForget(Topic.POLLS, partition.getPartition(), new VersionBarrier(getVersion()));
    }

    private long getVersion() {
        return filterStage.getVersion().number();
    }

    private Location getLocation(int sourceId) {
        return sources.get(sourceId).location();
    }
}
