package org.roses.engine.commit;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.Secret;
import org.roses.core.source.SecretFinder;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.source.SourceTable;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.read.SqliteItemReader;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.ExportDao;
import org.roses.store.SourceDao.FormerMember;
import org.roses.store.Store;
import org.roses.store.StoreException;
import org.roses.store.Transaction;
import org.slf4j.Logger;

/**
 * Records the sources that leave an OPML list, so that later backfills still find their items, and public feeds still
 * omit the credentials in those items. Runs on the catalog thread.
 */
public record FormerMemberRecorder(CatalogState catalog, Store store, SqliteItemReader itemReader) {
    /**
     * Records the members that {@code encodedMembers} lacks. Must precede the commit of those new members of {@code
     * list}, after which a restart no longer knows the old ones. It has no effect on a member that stays after all.
     */
    public void recordLeavingMembers(Location list, ByteBuffer encodedMembers) {
        SourceTable sources = catalog.getSourceTable();
        Set<Location> remaining = OpmlMembers.decodeLocations(list, encodedMembers).stream()
                .map(catalog.getCatalog().getSourceBindings()::getSourceId)
                .collect(Collectors.toSet());
        recordMembers(
                sources.getSourceIds(list)
                        .mapToObj(sources::get)
                        .filter(source -> !source.isList() && !remaining.contains(source.location()))
                        .toList(),
                (_, memberList) -> memberList.equals(list));
    }

    /** Records the former members of {@code change}, which may have acquired items since {@link #recordLeavingMembers}. */
    public void recordChange(CatalogChange change, boolean isStartup, Logger logger) {
        try {
            recordMembers(
                    change.formerMembers(),
                    (member, list) -> !member.getInputLocations().contains(list));
            if (isStartup && store.read(snapshot -> snapshot.sources().hasUnrecordedMembers())) {
                deriveUnrecordedMembers(
                        change.presentSources().stream().filter(Source::isList).toList());
            }
        } catch (StoreException failure) {
            logger.warn(
                    "Recording the former members of an OPML list failed: {}", RosesException.formatMessage(failure));
        }
    }

    /** {@code leavesList} tests the current version of each of {@code oldMembers} with each of its old lists. */
    private void recordMembers(List<Source> oldMembers, BiPredicate<Source, Location> leavesList) {
        SourceTable sources = catalog.getSourceTable();
        List<FormerMember> members = new ArrayList<>();
        Map<Integer, List<Secret>> secrets = new HashMap<>();
        for (Source member : oldMembers) {
            int sourceId = sources.getSourceId(member.location());
            secrets.put(sourceId, findStoredSecrets(sourceId, SecretFinder.findInSource(member)));
            for (StreamPosition newest : itemReader.findNewestPositions(Set.of(member.location()), 1)) {
                member.lists().stream()
                        .map(Source::location)
                        .filter(list -> leavesList.test(sources.get(sourceId), list))
                        .forEach(list -> members.add(new FormerMember(
                                sourceId, sources.getSourceId(list), newest.timestamp(), member.listTitles())));
            }
        }
        if (!secrets.isEmpty()) {
            store.update(transaction -> writeMembers(members, secrets, transaction));
        }
    }

    /**
     * An earlier format kept no record. If a feed has an item from none of its inputs, and exactly one of those is a
     * list, the item's source was a member of that list. Any source may have been a member of any list, as far as
     * credentials are concerned.
     */
    private void deriveUnrecordedMembers(List<Source> lists) {
        if (lists.isEmpty()) {
            return;
        }
        SourceTable sources = catalog.getSourceTable();
        Map<Integer, Set<Location>> inputsByFeedId = new HashMap<>();
        Map<Integer, Integer> listIdsByFeedId = new HashMap<>();
        for (StandingQuery feed : catalog.getQueries()) {
            Set<Location> inputs = catalog.getCatalog()
                    .findInputSources(feed.name())
                    .findFirst()
                    .orElseThrow();
            List<Location> inputLists =
                    inputs.stream().filter(Location.FeedList.class::isInstance).toList();
            if (inputLists.size() == 1) {
                inputsByFeedId.put(feed.getTargetId(), inputs);
                listIdsByFeedId.put(feed.getTargetId(), sources.getSourceId(inputLists.getFirst()));
            }
        }
        Map<List<Integer>, FormerMember> members = new HashMap<>();
        Consumer<FormerMember> addMember = member -> members.merge(
                List.of(member.sourceId(), member.listId()),
                member,
                BinaryOperator.maxBy(Comparator.comparingLong(FormerMember::maxTimestamp)));
        Map<String, Integer> sourceIds = store.read(snapshot -> {
            snapshot.sources().getFormerMembers().forEach(addMember);
            snapshot.results().forEachResult((position, feedId) -> {
                Set<Location> inputs = inputsByFeedId.get(feedId);
                if (inputs != null && !sources.get(position.sourceId()).isIncludedIn(inputs)) {
                    int listId = requireNonNull(listIdsByFeedId.get(feedId));
                    addMember.accept(new FormerMember(position.sourceId(), listId, position.timestamp(), List.of()));
                }
            });
            return new ExportDao(snapshot).getSourceIds();
        });
        Map<Location, List<Secret>> secretsByList = lists.stream()
                .collect(Collectors.toMap(
                        Source::location,
                        list -> SecretFinder.findInSource(list).toList()));
        Map<Integer, List<Secret>> secrets = new HashMap<>();
        sourceIds.forEach((key, sourceId) -> {
            Stream<Secret> ownSecrets = Location.Remote.parse(key).stream()
                    .filter(_ -> !sources.contains(sourceId))
                    .flatMap(url -> SecretFinder.findInSource(new Source(url, List.of(), SourceOptions.NONE)));
            Stream<Secret> listSecrets = secretsByList.entrySet().stream()
                    .filter(list -> !sources.get(sourceId).getInputLocations().contains(list.getKey()))
                    .flatMap(list -> list.getValue().stream());
            secrets.put(sourceId, findStoredSecrets(sourceId, Stream.concat(ownSecrets, listSecrets)));
        });
        store.update(transaction -> {
            writeMembers(members.values(), secrets, transaction);
            transaction.sources().markMembersRecorded();
        });
    }

    private List<Secret> findStoredSecrets(int sourceId, Stream<Secret> candidates) {
        return SecretRecorder.findStored(sourceId, candidates.toList(), Integer.MAX_VALUE, store, itemReader);
    }

    private static void writeMembers(
            Collection<FormerMember> members, Map<Integer, List<Secret>> secrets, Transaction transaction) {
        members.forEach(transaction.sources()::addFormerMember);
        secrets.forEach((sourceId, values) ->
                values.forEach(secret -> transaction.sources().addSecret(sourceId, secret)));
    }
}
