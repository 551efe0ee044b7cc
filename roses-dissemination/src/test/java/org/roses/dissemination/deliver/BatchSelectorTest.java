package org.roses.dissemination.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.roses.core.feed.OutboxCommand;

class BatchSelectorTest {
    /** Simulates a target that rejects the batches that contain a poisoned item or exceed a size limit. */
    @Test
    void roundEndsAfterThreeCostlyRejections() {
        BatchSelector costlySelector = new BatchSelector();
        for (long itemId = 0; itemId < 3; itemId++) {
            costlySelector.recordRejection(costlySelector.selectBatch(100, 1), List.of(itemId));
            costlySelector.shortenRound();
            assertThat(costlySelector.canSkipBackoff(100)).isEqualTo(itemId < 2);
        }
    }

    @Test
    void deliversEveryAcceptableItemInOrderAndDeadLettersOnlyRejectedItems() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            List<Long> items =
                    LongStream.range(0, 1 + random.nextInt(120)).boxed().toList();
            double poisonRate = List.of(0.02, 0.3, 0.95, 1.0).get(seed % 4);
            Set<Long> poisoned =
                    items.stream().filter(_ -> random.nextDouble() < poisonRate).collect(Collectors.toSet());
            int maxAcceptedSize = 1 + random.nextInt(100);

            BatchSelector selector = new BatchSelector();
            List<Long> pending = new ArrayList<>(items);
            List<Long> accepted = new ArrayList<>();
            List<Long> deadLetters = new ArrayList<>();
            int roundSize = 0;
            for (int attempt = 0; attempt < 3_000 && !pending.isEmpty(); attempt++) {
                roundSize = selector.canSkipBackoff(pending.size()) ? roundSize + 1 : 1;
                assertThat(roundSize).isLessThanOrEqualTo(BatchSelector.MAX_REJECTIONS_PER_ROUND);
                OutboxCommand.Claim claim = selector.selectBatch(pending.size(), 100);
                List<Long> batch = pending.stream()
                        .skip(claim.offset())
                        .limit(claim.maxItems())
                        .toList();
                if (batch.size() <= maxAcceptedSize && batch.stream().noneMatch(poisoned::contains)) {
                    selector.recordSuccess(claim, batch);
                    accepted.addAll(batch);
                    pending.removeAll(batch);
                } else if (selector.recordRejection(claim, batch)) {
                    deadLetters.addAll(batch);
                    pending.removeAll(batch);
                }
            }

            long lastAccepted = accepted.isEmpty() ? -1 : accepted.getLast();
            assertThat(accepted)
                    .as("seed " + seed)
                    .isEqualTo(items.stream()
                            .filter(item -> !poisoned.contains(item))
                            .toList());
            assertThat(deadLetters)
                    .as("seed " + seed)
                    .isEqualTo(poisoned.stream()
                            .filter(item -> item < lastAccepted)
                            .sorted()
                            .toList());
        }
    }

    @Test
    void restartsWithoutBackoffAfterRejectedItemIsWithdrawn() {
        BatchSelector selector = new BatchSelector();
        selector.recordRejection(selector.selectBatch(1, 100), List.of(7L));
        selector.checkPendingCount(0);
        assertThat(selector.canSkipBackoff(1)).isTrue();
        assertThat(selector.selectBatch(2, 100)).isEqualTo(new OutboxCommand.Claim(0, 100));
    }
}
