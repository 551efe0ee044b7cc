package org.roses.evaluation.pull;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.LookupOutcome;
import org.roses.core.search.SearchRequest;
import org.roses.evaluation.capability.DistributiveRewriter;
import org.roses.evaluation.capability.SourcePlan;

/** Requests that are sent once, in addition to the polls. */
public final class OneOffRequests {
    private final SharedRequestOptimizer optimizer;
    private final List<SearchRequest> requests;
    private final List<Lookup> lookups;

    /**
     * The join candidates of one main item.
     *
     * @param conditions the planned condition, then broader ones to send if the source rejects it
     */
    record Lookup(List<SearchCondition> conditions, Set<String> fields) {}

    OneOffRequests(SharedRequestOptimizer optimizer, List<SearchRequest> requests, List<Lookup> lookups) {
        this.optimizer = optimizer;
        this.requests = requests;
        this.lookups = lookups;
    }

    public List<SearchRequest> getRequests() {
        return requests;
    }

    /**
     * Sends the requests. Requirements that shared a truncated or rejected request are then sent separately, and a
     * lookup that is still rejected is sent with broader conditions.
     *
     * @param sender sends requests, and returns those that were truncated or rejected
     * @param acceptanceWaiter given rejected requests, completes when the source accepts any request
     * @return whether the source answered every lookup that it supports
     */
    public CompletableFuture<Boolean> run(
            Function<List<SearchRequest>, CompletableFuture<LookupOutcome>> sender,
            Function<List<SearchRequest>, CompletableFuture<?>> acceptanceWaiter,
            Consumer<String> warnings) {
        long unsupportedCount =
                lookups.stream().filter(lookup -> planLookup(lookup).isEmpty()).count();
        if (unsupportedCount > 0) {
            warnings.accept("the source supports no request for the join values of some items (" + unsupportedCount
                    + "), which are joined without a lookup");
        }
        Execution execution = new Execution(sender);
        return execution
                .sendPlannedRequests(warnings)
                .thenCompose(rejected -> execution.sendAlternatives(rejected, 0))
                .thenCompose(unanswered -> execution.confirmRejections(unanswered, acceptanceWaiter))
                .thenApply(unanswered -> {
                    if (!unanswered.isEmpty()) {
                        warnings.accept("the source rejected the requests for some values (" + unanswered.size()
                                + "), whole and in parts, although it accepts other requests. Their items are joined"
                                + " with the stored items only");
                    }
                    return unanswered.isEmpty();
                });
    }

    private Optional<List<SearchRequest>> planLookup(Lookup lookup) {
        return planCondition(lookup.conditions.getFirst(), lookup.fields);
    }

    private Optional<List<SearchRequest>> planCondition(SearchCondition condition, Set<String> fields) {
        return optimizer
                .findUnsharedPlan(condition, fields)
                .map(plan -> plan.streamQueries().map(SourcePlan.Query::request).toList());
    }

    /** Plans each disjunct of a condition separately, so that one rejected term does not affect the others. */
    private Optional<List<SearchRequest>> planAlternative(Lookup lookup, int index) {
        if (index >= lookup.conditions.size()) {
            return Optional.empty();
        }
        SearchCondition condition = lookup.conditions.get(index);
        List<Optional<List<SearchRequest>>> plans = Lists.map(
                DistributiveRewriter.toNormalForm(condition, SearchCondition.Kind.ANY)
                        .orElse(condition)
                        .getOperands(SearchCondition.Kind.ANY),
                disjunct -> planCondition(disjunct, lookup.fields));
        return plans.contains(Optional.<List<SearchRequest>>empty())
                ? planCondition(condition, lookup.fields)
                : Optional.of(plans.stream()
                        .flatMap(plan -> plan.orElseThrow().stream())
                        .toList());
    }

    /** The responses of one run. Its steps run one after another. */
    private final class Execution {
        private final Function<List<SearchRequest>, CompletableFuture<LookupOutcome>> sender;
        private final SequencedSet<SearchRequest> sentRequests = new LinkedHashSet<>();
        private final Set<SearchRequest> rejectedRequests = new HashSet<>();
        private final Set<SearchRequest> truncatedRequests = new HashSet<>();

        Execution(Function<List<SearchRequest>, CompletableFuture<LookupOutcome>> sender) {
            this.sender = sender;
        }

        /** Returns the lookups whose own requests were rejected. */
        CompletableFuture<List<Lookup>> sendPlannedRequests(Consumer<String> warnings) {
            return sendNewRequests(requests).thenCompose(outcome -> {
                Set<SearchRequest> incompleteRequests = outcome.getIncompleteRequests();
                List<SearchRequest> narrowerRequests = incompleteRequests.isEmpty()
                        ? List.of()
                        : optimizer.findNarrowerRequests(requests, incompleteRequests);
                return sendNewRequests(narrowerRequests).thenApply(narrowerOutcome -> {
                    if (!(narrowerRequests.isEmpty() ? outcome : narrowerOutcome)
                                    .truncatedRequests()
                                    .isEmpty()
                            && !optimizer.getCapabilities().getEndpoint().newestFirst()) {
                        warnings.accept(
                                "items may be missing, since a lookup result exceeds the source's paging limit");
                    }
                    return lookups.stream()
                            .filter(lookup -> planLookup(lookup).orElse(List.of()).stream()
                                    .anyMatch(rejectedRequests::contains))
                            .toList();
                });
            });
        }

        /** Sends the conditions from {@code index} on, and returns the lookups for which none had a full response. */
        CompletableFuture<List<Lookup>> sendAlternatives(List<Lookup> unanswered, int index) {
            if (unanswered.stream().allMatch(lookup -> index >= lookup.conditions.size())) {
                return CompletableFuture.completedFuture(unanswered);
            }
            return sendNewRequests(unanswered.stream()
                            .flatMap(lookup -> planAlternative(lookup, index).orElse(List.of()).stream())
                            .toList())
                    .thenCompose(_ -> sendAlternatives(
                            unanswered.stream()
                                    .filter(lookup -> planAlternative(lookup, index)
                                            .filter(this::areComplete)
                                            .isEmpty())
                                    .toList(),
                            index + 1));
        }

        /** A rejection is final only if it is repeated after the source has accepted a request. */
        CompletableFuture<List<Lookup>> confirmRejections(
                List<Lookup> unanswered, Function<List<SearchRequest>, CompletableFuture<?>> acceptanceWaiter) {
            if (unanswered.isEmpty()) {
                return CompletableFuture.completedFuture(unanswered);
            }
            // The last requests are the shortest.
            List<SearchRequest> probes = sentRequests.reversed().stream()
                    .filter(rejectedRequests::contains)
                    .toList();
            sentRequests.removeAll(rejectedRequests);
            rejectedRequests.clear();
            return acceptanceWaiter.apply(probes).thenCompose(_ -> sendAlternatives(unanswered, 0));
        }

        private boolean areComplete(List<SearchRequest> plannedRequests) {
            return plannedRequests.stream()
                    .noneMatch(request -> rejectedRequests.contains(request) || truncatedRequests.contains(request));
        }

        private CompletableFuture<LookupOutcome> sendNewRequests(List<SearchRequest> candidates) {
            List<SearchRequest> newRequests = candidates.stream()
                    .filter(request -> !sentRequests.contains(request))
                    .distinct()
                    .toList();
            sentRequests.addAll(newRequests);
            return sender.apply(newRequests).thenApply(outcome -> {
                rejectedRequests.addAll(outcome.rejectedRequests());
                truncatedRequests.addAll(outcome.truncatedRequests());
                return outcome;
            });
        }
    }
}
