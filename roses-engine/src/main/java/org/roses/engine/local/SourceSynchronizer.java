package org.roses.engine.local;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.engine.api.Engine;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.source.AcquisitionService;
import org.roses.engine.source.CommitHook;
import org.roses.store.SourceDao;
import org.roses.store.Store;
import org.roses.store.Transaction;

/** Makes the poller poll every source of the catalog, including the members that OPML lists have at their last poll. */
record SourceSynchronizer(
        Engine engine, AcquisitionService acquisition, IngestQueue ingestQueue, MemberReplayer replayer, Clock clock)
        implements CommitHook, CatalogVersion.SourceDirectory {
    /** Blocks until the poller has applied {@code change}. Runs on the catalog thread. */
    void updatePoller(CatalogChange change, boolean isStartup) {
        Map<Location, SourceDao.Row> rows = new HashMap<>();
        change.presentSources()
                .forEach(source -> rows.put(source.location(), getStore().getSource(source.location())));
        if (isStartup || !change.removedSources().isEmpty()) {
            Consumer<Transaction> write = transaction -> {
                Set<String> removedKeys = isStartup
                        ? transaction.sources().getRegisteredKeys()
                        : new HashSet<>(Lists.map(change.removedSources(), Location::key));
                rows.keySet().forEach(source -> removedKeys.remove(source.key()));
                removedKeys.forEach(transaction.sources()::markUnregistered);
            };
            if (isStartup) {
                getStore().createStartupWriter().updateOrDefer(write);
            } else {
                getStore().update(write);
            }
        }
        acquisition.applyChange(
                change,
                source -> requireNonNull(rows.get(source.location())).state(),
                feed -> !change.version().getAssignment(feed).backfilled(),
                () -> {
                    List<CompletableFuture<Void>> updates =
                            new ArrayList<>(Lists.map(change.removedSources(), acquisition::stopPolling));
                    for (Source source : change.presentSources()) {
                        SourceDao.Row row = requireNonNull(rows.get(source.location()));
                        updates.add(acquisition.startPolling(
                                source,
                                row.state(),
                                isStartup && !row.unregistered(),
                                change.version().timestamp()));
                    }
                    updates.forEach(CompletableFuture::join);
                });
    }

    @Override
    public CompletableFuture<PollResult> beforeCommit(PollResult poll) {
        return poll.source().isList() && poll.changes().isPresent()
                ? CompletableFuture.supplyAsync(
                        () -> {
                            ByteBuffer encodedMembers = poll.changes().get().fingerprints();
                            engine.getMemberRecorder()
                                    .recordLeavingMembers(poll.source().location(), encodedMembers);
                            replayer.recordJoiningMembers(poll.source().location(), encodedMembers);
                            return poll;
                        },
                        engine.getState().catalog().getExecutor())
                : CompletableFuture.completedFuture(poll);
    }

    @Override
    public CompletableFuture<Void> afterCommit(PollResult poll) {
        return poll.source().isList() && poll.changes().isPresent()
                ? CompletableFuture.runAsync(
                        () -> updateMembers(poll.source().location()),
                        engine.getState().catalog().getExecutor())
                : CompletableFuture.completedFuture(null);
    }

    @Override
    public int getSourceId(Location source) {
        return getStore().getSource(source).sourceId();
    }

    @Override
    public Map<Location, List<String>> getMembers(Location list) {
        return OpmlMembers.decodeMembers(list, getStore().getFingerprints(list));
    }

    private void updateMembers(Location list) {
        CatalogVersion version = new CatalogVersion(CatalogDiff.EMPTY, Map.of(), List.of(list), this, clock.millis());
        engine.applyVersion(version, false, change -> {
            List<Location> polledMembers = ingestQueue.findPolledSources(change.addedToLists());
            updatePoller(change, false);
            if (!change.presentSources().isEmpty() || !change.removedSources().isEmpty()) {
                replayer.replayMembers(list, polledMembers);
            }
        });
    }

    private Store getStore() {
        return engine.getState().store();
    }
}
