package org.roses.dissemination.deliver;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.roses.core.feed.OutboxCommand;

/**
 * Selects the pending items of each delivery so as to isolate the items that a target rejects. A rejected batch is
 * halved. After a single item is rejected, the items behind it are tried one at a time. Once one is accepted, the
 * rejected items are sent again, because the target may have recovered; those rejected again become dead letters.
 *
 * <p>Attempts form rounds, which the backoff separates. The state is not stored: a restart repeats the search.
 * Not thread-safe.
 */
final class BatchSelector {
    /** Limits the requests that a target receives without delay if it rejects everything. */
    static final int MAX_REJECTIONS_PER_ROUND = 24;

    // The items that were rejected alone since the last success. They are the oldest pending items.
    private final Set<Long> rejectedIds = new HashSet<>();
    // The items that were rejected alone before a later item was accepted.
    private final Set<Long> bypassedIds = new HashSet<>();
    private int sizeLimit = Integer.MAX_VALUE;
    private int roundRejectionCount;
    private int probeCount;
    private NextStep nextStep = NextStep.BACK_OFF;

    private enum NextStep {
        /** Wait for the backoff, then start a round with the oldest item. */
        BACK_OFF,
        /** Send a smaller batch, or the oldest item if an item was rejected alone. */
        CONTINUE,
        /** Send an item behind the oldest, even if it was rejected in an earlier round. */
        PROBE_ANY,
        /** Send an item that was never rejected, if there is one. */
        PROBE_UNTRIED
    }

    /** Returns whether the other methods use their {@code pendingCount} parameter. */
    boolean needsPendingCount() {
        return !rejectedIds.isEmpty();
    }

    /** Returns whether the next batch follows a rejection. It is then a part of the last batch, or a single item. */
    boolean isInRound() {
        return nextStep != NextStep.BACK_OFF;
    }

    /** Returns whether the next batch may be sent without waiting for the backoff. */
    boolean canSkipBackoff(long pendingCount) {
        return switch (nextStep) {
            case BACK_OFF -> false;
            case CONTINUE -> true;
            case PROBE_ANY -> pendingCount > 1;
            case PROBE_UNTRIED -> pendingCount > rejectedIds.size();
        };
    }

    OutboxCommand.Claim selectBatch(long pendingCount, int maxItems) {
        if (!canSkipBackoff(pendingCount)) {
            roundRejectionCount = 0;
            nextStep = NextStep.CONTINUE;
        }
        if (nextStep != NextStep.CONTINUE) {
            return new OutboxCommand.Claim(
                    pendingCount > rejectedIds.size()
                            ? rejectedIds.size()
                            : 1 + probeCount++ % (int) (pendingCount - 1),
                    1);
        }
        int size = !rejectedIds.isEmpty() ? 1 : bypassedIds.isEmpty() ? maxItems : bypassedIds.size();
        return new OutboxCommand.Claim(0, Math.min(size, Math.min(sizeLimit, maxItems)));
    }

    /** Records that the batch {@code itemIds} was accepted. An empty batch resets the search. */
    void recordSuccess(OutboxCommand.Claim claim, List<Long> itemIds) {
        if (claim.offset() > 0 && !itemIds.isEmpty()) {
            bypassedIds.addAll(rejectedIds);
        } else if (itemIds.stream().noneMatch(bypassedIds::contains)) {
            // The oldest items include no bypassed item, so another process has handled those.
            bypassedIds.clear();
        }
        itemIds.forEach(bypassedIds::remove);
        resetSearch();
    }

    /** Records that the content of the batch {@code itemIds} was rejected. Returns whether it is a dead letter. */
    boolean recordRejection(OutboxCommand.Claim claim, List<Long> itemIds) {
        if (itemIds.size() > 1) {
            sizeLimit = (itemIds.size() + 1) / 2;
            nextStep = NextStep.CONTINUE;
        } else if (bypassedIds.remove(itemIds.getFirst())) {
            resetSearch();
            return true;
        } else {
            rejectedIds.add(itemIds.getFirst());
            nextStep = claim.offset() == 0 ? NextStep.PROBE_ANY : NextStep.PROBE_UNTRIED;
        }
        if (++roundRejectionCount >= MAX_REJECTIONS_PER_ROUND) {
            endRound();
        }
        return false;
    }

    /** Restarts the search without a backoff if rejected items have left the outbox, as when an edit withdraws one. */
    void checkPendingCount(long pendingCount) {
        if (pendingCount < rejectedIds.size()) {
            resetSearch();
            nextStep = NextStep.CONTINUE;
        }
    }

    /** Follows a rejection that was costly. A round has at most three of those, which suffice to isolate an item. */
    void shortenRound() {
        roundRejectionCount += MAX_REJECTIONS_PER_ROUND / 3;
        if (roundRejectionCount >= MAX_REJECTIONS_PER_ROUND) {
            endRound();
        }
    }

    /** Makes the next attempt wait for the backoff. */
    void endRound() {
        nextStep = NextStep.BACK_OFF;
    }

    private void resetSearch() {
        rejectedIds.clear();
        sizeLimit = Integer.MAX_VALUE;
        endRound();
    }
}
