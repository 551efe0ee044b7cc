package org.roses.engine.catalog;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.Secrets;
import org.roses.core.text.Fingerprint;
import org.roses.store.FeedDao;
import org.roses.store.OutboxDao;
import org.roses.store.Transaction;

/**
 * The generated name of a subscription changes with its target. A subscription that is added in place of such a
 * subscription, with the same feed and {@code where} clause, therefore takes over its stored state.
 */
public final class SubscriptionTransfer {
    // The groups are the start of the feed's name and the channel.
    private static final Pattern GENERATED_KEY = Pattern.compile("S:(.+)_([a-z]+)_[0-9a-f]{10}");

    private SubscriptionTransfer() {}

    /** A removed subscription. */
    private record Candidate(
            Identifier name, String feedPrefix, String channel, long digest, OutboxDao.Selection selection) {
        /** A subscription that an earlier format stored has no selection hash, and is identified by its digest. */
        PairingKey getPairingKey(String requiredChannel) {
            return selection.hash() == 0
                    ? new PairingKey(requiredChannel, digest, feedPrefix)
                    : new PairingKey(requiredChannel, selection.hash(), "");
        }
    }

    /** {@code channel} is empty if any channel matches, and {@code feedPrefix} if {@code hash} is a selection hash. */
    private record PairingKey(String channel, long hash, String feedPrefix) {}

    /** Hashes what selects the items of {@code subscription}: the name of its feed and its {@code where} clause. */
    static long computeSelectionHash(Definition subscription) {
        return new Fingerprint()
                .add(getSubscription(subscription).feed().getKey())
                .add(
                        subscription.declaration().expression() instanceof PlanNode.Filter filter
                                ? filter.predicate().toString()
                                : "")
                .toLong();
    }

    /**
     * Renames the stored subscriptions that {@code diff} replaces. Call it before any other write for {@code diff}.
     *
     * @param isStartup whether {@code diff} has all declarations, so that every other stored subscription was removed
     * @return the old names by new name
     */
    public static Map<Identifier, Identifier> transferSubscriptions(
            CatalogDiff diff, boolean isStartup, Transaction transaction) {
        List<Definition> added = diff.definitions().stream()
                .filter(definition -> definition.getName().isSubscription()
                        && getSubscription(definition).getOutputFile().isEmpty()
                        && transaction.feeds().find(definition.getName()).isEmpty())
                .toList();
        Map<Identifier, Identifier> oldNames = new HashMap<>();
        List<Candidate> candidates = added.isEmpty() ? List.of() : findCandidates(diff, isStartup, added, transaction);
        Set<Candidate> remaining = new LinkedHashSet<>(candidates);
        // Subscriptions of the same channel are paired first, in the order of their creation.
        for (boolean requireSameChannel : List.of(true, false)) {
            Map<PairingKey, Queue<Candidate>> candidatesByKey = remaining.stream()
                    .collect(Collectors.groupingBy(
                            candidate -> candidate.getPairingKey(requireSameChannel ? candidate.channel() : ""),
                            Collectors.toCollection(ArrayDeque::new)));
            for (Definition successor : added) {
                if (remaining.isEmpty() || oldNames.containsKey(successor.getName())) {
                    continue;
                }
                streamPairingKeys(successor, requireSameChannel)
                        .map(candidatesByKey::get)
                        .filter(queue -> queue != null && !queue.isEmpty())
                        .min(Comparator.comparingLong(
                                queue -> queue.element().selection().subscriptionId()))
                        .map(Queue::remove)
                        .ifPresent(candidate -> {
                            remaining.remove(candidate);
                            oldNames.put(successor.getName(), candidate.name());
                        });
            }
        }
        oldNames.forEach((newName, oldName) ->
                transaction.feeds().renameSubscription(oldName, newName, Secrets.generateSecret()));
        return oldNames;
    }

    /** A subscription that was removed earlier counts only if it was removed with its feed, which now returns. */
    private static List<Candidate> findCandidates(
            CatalogDiff diff, boolean isStartup, List<Definition> added, Transaction transaction) {
        Set<Identifier> names = new HashSet<>(Lists.map(diff.getRemovedDeclarations(), Declaration::name));
        if (isStartup) {
            transaction.feeds().findAll().forEach((name, row) -> {
                if (!row.softDeleted()) {
                    names.add(name);
                }
            });
        }
        added.stream()
                .map(successor -> getSubscription(successor).feed())
                .distinct()
                .forEach(feed -> names.addAll(transaction.feeds().findSubscriptionsSoftDeletedSince(feed)));
        diff.definitions().forEach(definition -> names.remove(definition.getName()));
        List<Candidate> candidates = new ArrayList<>();
        for (Identifier name : names) {
            Matcher matcher = GENERATED_KEY.matcher(name.getKey());
            if (matcher.matches()) {
                long digest =
                        transaction.feeds().find(name).map(FeedDao.Row::digest).orElse(0L);
                transaction
                        .outbox()
                        .findSelection(name)
                        .map(selection -> new Candidate(name, matcher.group(1), matcher.group(2), digest, selection))
                        .ifPresent(candidates::add);
            }
        }
        candidates.sort(
                Comparator.comparingLong(candidate -> candidate.selection().subscriptionId()));
        return candidates;
    }

    /** Returns the keys of the candidates that {@code successor} can replace. */
    private static Stream<PairingKey> streamPairingKeys(Definition successor, boolean requireSameChannel) {
        Subscription subscription = getSubscription(successor);
        String channel = requireSameChannel ? subscription.target().getChannel() : "";
        String feedKey = subscription.feed().getKey();
        return Stream.concat(
                Stream.of(new PairingKey(channel, computeSelectionHash(successor), "")),
                IntStream.rangeClosed(1, feedKey.length())
                        .mapToObj(length -> new PairingKey(channel, successor.digest(), feedKey.substring(0, length))));
    }

    private static Subscription getSubscription(Definition definition) {
        return definition.declaration().subscription().orElseThrow();
    }
}
