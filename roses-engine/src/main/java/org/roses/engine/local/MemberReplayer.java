package org.roses.engine.local;

import java.nio.ByteBuffer;
import java.util.List;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.Source;
import org.roses.core.source.SourceTable;
import org.roses.engine.api.EngineState;

/** Gives the feeds of an OPML list the stored items of the sources that join it. Runs on the catalog thread. */
record MemberReplayer(EngineState state, IngestQueue ingestQueue, LocalFeedRunner feedRunner) {
    /** Must precede the commit of {@code encodedMembers}, so that a restart can repeat an unfinished replay. */
    void recordJoiningMembers(Location list, ByteBuffer encodedMembers) {
        Catalog catalog = state.catalog().getCatalog();
        SourceTable sources = state.catalog().getSourceTable();
        List<Location> members = OpmlMembers.decodeLocations(list, encodedMembers).stream()
                .map(catalog.getSourceBindings()::getSourceId)
                .filter(member -> sources.getSourceIds(member)
                        .anyMatch(sourceId ->
                                !sources.get(sourceId).getInputLocations().contains(list)))
                .toList();
        if (!members.isEmpty()) {
            state.store()
                    .update(transaction -> members.forEach(member -> transaction
                            .joiningMembers()
                            .addMember(sources.getSourceId(list), sources.getSourceId(member))));
        }
    }

    /** Blocks until the live feeds have evaluated the stored items of {@code members}, and reloads their windows. */
    void replayMembers(Location list, List<Location> members) {
        ingestQueue.replayMembers(list, members);
        int listId = state.catalog().getSourceTable().getSourceId(list);
        state.store().update(transaction -> transaction.joiningMembers().removeMembers(listId));
        // A running backfill may have selected its items before the members joined, and misses the replay.
        if (!members.isEmpty() && !feedRunner.isIdle()) {
            var _ = feedRunner
                    .awaitRunningBackfills()
                    .thenRunAsync(
                            () -> ingestQueue.replayMembers(list, members),
                            state.catalog().getExecutor());
        }
    }

    /** Repeats the replays that did not finish before the last stop. */
    void resumeReplays() {
        SourceTable sources = state.catalog().getSourceTable();
        state.store()
                .read(snapshot -> snapshot.joiningMembers().findSourceIdsByList())
                .forEach((listId, sourceIds) -> {
                    Location list = sources.get(listId).location();
                    List<Location> members = sourceIds.stream()
                            .map(sources::get)
                            .filter(source -> source.getInputLocations().contains(list))
                            .map(Source::location)
                            .toList();
                    if (sources.contains(listId) && !members.isEmpty()) {
                        replayMembers(list, members);
                    }
                });
    }
}
