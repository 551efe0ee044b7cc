package org.roses.dissemination.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.MemoryLimits;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.ManualExecutor;
import org.slf4j.helpers.NOPLogger;

class DispatcherTest {
    private final ManualClock clock = new ManualClock();
    private final ManualExecutor executor = new ManualExecutor();
    private final FakeOwnership ownership = new FakeOwnership();
    private final Dispatcher dispatcher =
            new Dispatcher(ownership, clock, new SimpleMeterRegistry(), NOPLogger.NOP_LOGGER, executor, executor);
    private final List<String> startedIds = new ArrayList<>();

    private static final class FakeOwnership implements DeliveryOwnership {
        final Set<Object> foreignIds = new HashSet<>();
        final List<Integer> reportedFailureCounts = new ArrayList<>();

        @Override
        public boolean ownsRecipient(Object id, Recipient recipient) {
            return !foreignIds.contains(id);
        }

        @Override
        public void onRetryStateChanged(Object id, Recipient recipient, RetryState retryState) {
            reportedFailureCounts.add(retryState.failureCount());
        }
    }

    /** A recipient that stays due, and whose deliveries the test completes. */
    private class FakeRecipient implements Recipient {
        final String id;
        final String host;
        final List<String> reportedErrors = new ArrayList<>();
        long dueTime = IMMEDIATELY;
        int checkCount;
        long deliveryBytes;
        CompletableFuture<Void> delivery;

        FakeRecipient(String id, String host) {
            this.id = id;
            this.host = host;
        }

        @Override
        public String getChannel() {
            return "webhook";
        }

        @Override
        public Identifier getFeedName() {
            return new Identifier(id);
        }

        @Override
        public String getHost() {
            return host;
        }

        @Override
        public long getDueTime() {
            checkCount++;
            return dueTime;
        }

        @Override
        public CompletableFuture<Void> sendNextDelivery() {
            startedIds.add(id);
            delivery = new CompletableFuture<>();
            return delivery;
        }

        @Override
        public long getDeliveryBytes() {
            return deliveryBytes;
        }

        @Override
        public void reportStatus(String errorMessage) {
            reportedErrors.add(errorMessage);
        }

        void failDelivery() {
            delivery.completeExceptionally(new RosesException("connection refused"));
        }
    }

    private FakeRecipient addRecipient(String id, String host) {
        FakeRecipient recipient = new FakeRecipient(id, host);
        dispatcher.put(id, recipient);
        return recipient;
    }

    private List<FakeRecipient> addRecipients(int count, IntFunction<String> hostByIndex) {
        return IntStream.range(0, count)
                .mapToObj(index -> addRecipient("r" + index, hostByIndex.apply(index)))
                .toList();
    }

    /** Runs the dispatcher until it is idle, and returns the ids of the recipients whose deliveries started. */
    private List<String> runDispatcher() {
        startedIds.clear();
        executor.runPendingTasks();
        return startedIds;
    }

    private List<String> advanceClock(long millis) {
        clock.advance(Duration.ofMillis(millis));
        dispatcher.requestDispatch();
        return runDispatcher();
    }

    private FakeRecipient addFailedRecipient() {
        FakeRecipient recipient = addRecipient("a", "host");
        runDispatcher();
        recipient.failDelivery();
        assertThat(runDispatcher()).isEmpty();
        return recipient;
    }

    @Test
    void startsDeliveryAtDueTime() {
        addRecipient("a", "host").dueTime = clock.millis() + 60_000;
        assertThat(advanceClock(59_999)).isEmpty();
        assertThat(advanceClock(1)).containsExactly("a");
    }

    @Test
    void recipientHasOneDeliveryInFlight() {
        FakeRecipient recipient = addRecipient("a", "host");
        assertThat(runDispatcher()).containsExactly("a");
        assertThat(advanceClock(60_000)).isEmpty();
        recipient.delivery.complete(null);
        assertThat(runDispatcher()).containsExactly("a");
    }

    @Test
    void servesLeastRecentlyServedRecipientFirst() {
        List<FakeRecipient> recipients = addRecipients(34, _ -> "host");
        assertThat(runDispatcher()).startsWith("r0", "r1").endsWith("r31");
        recipients.subList(0, 3).forEach(recipient -> recipient.delivery.complete(null));
        assertThat(runDispatcher()).containsExactly("r32", "r33", "r0");
    }

    @Test
    void hostLimitAppliesPerHostAndDoublesWhileHostIsStalled() {
        addRecipients(600, _ -> "slow");
        addRecipient("sameHost", "slow");
        addRecipient("otherHost", "fast");
        assertThat(runDispatcher()).hasSize(33).contains("otherHost").doesNotContain("r32");
        assertThat(advanceClock(99)).isEmpty();
        assertThat(advanceClock(1)).hasSize(32);
        for (int expectedCount : new int[] {64, 128, 256}) {
            assertThat(advanceClock(100)).hasSize(expectedCount);
        }
        assertThat(advanceClock(100)).endsWith("sameHost");
    }

    @Test
    void hostThatRespondsSlowlyKeepsItsLimit() {
        List<FakeRecipient> recipients = addRecipients(100, _ -> "host");
        runDispatcher();
        advanceClock(90);
        for (FakeRecipient recipient : recipients.subList(0, 10)) {
            recipient.delivery.complete(null);
            assertThat(runDispatcher()).hasSize(1);
            assertThat(advanceClock(150)).isEmpty();
        }
    }

    @Test
    void unresponsiveRecipientsOnManyHostsDelayNoOther() {
        addRecipients(600, index -> "host" + index);
        addRecipient("healthy", "fast");
        assertThat(runDispatcher()).hasSize(601);
    }

    @Test
    void checksOnlyRecipientsWhoseFeedChanged() {
        List<FakeRecipient> recipients = addRecipients(1_000, _ -> "host");
        recipients.forEach(recipient -> recipient.dueTime = Recipient.NEVER);
        runDispatcher();
        FakeRecipient changed = recipients.get(500);
        changed.dueTime = Recipient.IMMEDIATELY;
        dispatcher.onFeedChanged(changed.getFeedName());
        assertThat(runDispatcher()).containsExactly("r500");
        for (int deliveryCount = 0; deliveryCount < 10; deliveryCount++) {
            changed.delivery.complete(null);
            assertThat(advanceClock(60_000)).containsExactly("r500");
        }
        assertThat(recipients)
                .filteredOn(recipient -> recipient.checkCount != 1)
                .containsExactly(changed);
    }

    @Test
    void recipientRemovedWhileWaitingForPermitGetsNoDelivery() {
        List<FakeRecipient> recipients = addRecipients(34, _ -> "host");
        runDispatcher();
        dispatcher.remove("r32");
        recipients.getFirst().delivery.complete(null);
        assertThat(runDispatcher()).containsExactly("r33");
    }

    @Test
    void startsDeliveryWhenOwnershipIsGained() {
        ownership.foreignIds.add("a");
        addRecipient("a", "host");
        assertThat(runDispatcher()).isEmpty();
        ownership.foreignIds.clear();
        dispatcher.onOwnershipGained();
        assertThat(runDispatcher()).containsExactly("a");
    }

    @Test
    void limitDoesNotGrowWhileDeliveriesBlockTheirThreads() {
        DeliveryQueue<Integer> queue = new DeliveryQueue<>(ConcurrencyLimits.ofGroup("file"));
        IntStream.range(0, 33).forEach(index -> queue.add("", index));
        IntStream.range(0, 32).forEach(_ -> assertThat(queue.tryAcquirePermit()).isPresent());
        queue.raiseStalledLimits(60_000);
        assertThat(queue.tryAcquirePermit()).isEmpty();
    }

    @Test
    void limitsDeliveriesInFlightPerChannel() {
        List<FakeRecipient> recipients = addRecipients(4_097, index -> "host" + index);
        assertThat(runDispatcher()).hasSize(4_096);
        assertThat(advanceClock(60_000)).isEmpty();
        dispatcher.put("subscriber", new FakeRecipient("subscriber", "host0") {
            @Override
            public String getChannel() {
                return "websub";
            }
        });
        assertThat(runDispatcher()).containsExactly("subscriber");
        recipients.getFirst().delivery.complete(null);
        assertThat(runDispatcher()).containsExactly("r4096");
    }

    @Test
    void largeDeliveriesOfOneHostUseHalfOfMemoryBudget() {
        List<FakeRecipient> recipients = addRecipients(600, _ -> "slow");
        recipients.forEach(recipient -> recipient.deliveryBytes = MemoryLimits.IN_FLIGHT_DELIVERY_BYTES / 128);
        runDispatcher();
        IntStream.range(0, 10).forEach(_ -> advanceClock(100));
        assertThat(dispatcher.getInFlightDeliveries()).hasSize(64);
        addRecipient("healthy", "fast");
        assertThat(runDispatcher()).containsExactly("healthy");
        recipients.getFirst().delivery.complete(null);
        assertThat(runDispatcher()).containsExactly("r64");
    }

    @Test
    void oneHostUsesAtMostHalfOfChannelLimit() {
        addRecipients(4_097, _ -> "slow");
        runDispatcher();
        IntStream.range(0, 10).forEach(_ -> advanceClock(100));
        assertThat(dispatcher.getInFlightDeliveries()).hasSize(2_048);
    }

    @ParameterizedTest
    @CsvSource({"1, 32, 16", "1100, 1100, 1024"})
    void failingRecipientsHaveSeparateLowerLimits(int hostCount, int recipientCount, int expectedRetryCount) {
        List<FakeRecipient> recipients = addRecipients(recipientCount, index -> "host" + index % hostCount);
        runDispatcher();
        recipients.forEach(FakeRecipient::failDelivery);
        runDispatcher();
        assertThat(advanceClock(2_000)).hasSize(expectedRetryCount);
        addRecipient("healthy", "host0");
        assertThat(runDispatcher()).containsExactly("healthy");
    }

    @Test
    void backoffDoublesUpToOneHourAndResetsAfterSuccess() {
        FakeRecipient recipient = addRecipient("a", "host");
        runDispatcher();
        for (long seconds : new long[] {2, 4, 8, 16, 32, 64, 128, 256, 512, 1_024, 2_048, 3_600, 3_600}) {
            recipient.failDelivery();
            runDispatcher();
            assertThat(advanceClock(seconds * 1_000 - 1)).isEmpty();
            assertThat(advanceClock(1)).containsExactly("a");
        }
        recipient.delivery.complete(null);
        runDispatcher();
        assertThat(dispatcher.getRetryState("a")).isEqualTo(RetryState.NO_FAILURES);
        assertThat(recipient.reportedErrors).containsExactly("connection refused", "");
    }

    @Test
    void retryAfterExtendsBackoff() {
        FakeRecipient recipient = addRecipient("a", "host");
        runDispatcher();
        recipient.delivery.completeExceptionally(
                new DeliveryRejectedException("429", Duration.ofMinutes(1), DeliveryRejectedException.Kind.TARGET));
        runDispatcher();
        assertThat(advanceClock(59_999)).isEmpty();
        assertThat(advanceClock(1)).containsExactly("a");
    }

    @Test
    void explicitRetryCancelsBackoffAndKeepsFailureCount() {
        addFailedRecipient();
        dispatcher.retryDelivery("a");
        assertThat(runDispatcher()).containsExactly("a");
        assertThat(dispatcher.getRetryState("a").failureCount()).isEqualTo(1);
    }

    @Test
    void clockMovingBackwardCancelsBackoff() {
        addFailedRecipient();
        assertThat(advanceClock(-3_600_000)).containsExactly("a");
    }

    @Test
    void failureOfReplacedRecipientDoesNotDelayItsSuccessor() {
        FakeRecipient replaced = addRecipient("a", "old");
        runDispatcher();
        FakeRecipient successor = addRecipient("a", "new");
        assertThat(runDispatcher()).isEmpty();
        replaced.failDelivery();
        runDispatcher();
        assertThat(successor.delivery).isNotDone();
        assertThat(dispatcher.getRetryState("a")).isEqualTo(RetryState.NO_FAILURES);
    }

    @Test
    void removedRecipientGetsNoDeliveries() {
        addFailedRecipient();
        dispatcher.remove("a");
        assertThat(advanceClock(60_000)).isEmpty();
        assertThat(dispatcher.getRetryState("a")).isEqualTo(RetryState.NO_FAILURES);
    }

    @Test
    void exceptionFromOneRecipientDoesNotBlockOthers() {
        dispatcher.put("broken", new FakeRecipient("broken", "host") {
            @Override
            public long getDueTime() {
                throw new RosesException("the outbox cannot be read");
            }
        });
        addRecipient("a", "host");
        assertThat(runDispatcher()).containsExactly("a");
        assertThat(dispatcher.getRetryState("broken").error()).isEqualTo("the outbox cannot be read");
    }

    @Test
    void newOwnerContinuesBackoffOfPreviousOwner() {
        ownership.foreignIds.add("a");
        addRecipient("a", "host");
        assertThat(runDispatcher()).isEmpty();
        dispatcher.updateRetryState("a", new RetryState(3, clock.millis() + 8_000, "connection refused"));
        runDispatcher();
        ownership.foreignIds.clear();
        assertThat(advanceClock(7_999)).isEmpty();
        assertThat(advanceClock(1)).containsExactly("a");
    }

    @Test
    void ownerReportsFailureAndFirstSuccessAfterIt() {
        FakeRecipient recipient = addFailedRecipient();
        advanceClock(2_000);
        for (int successCount = 0; successCount < 2; successCount++) {
            recipient.delivery.complete(null);
            assertThat(runDispatcher()).containsExactly("a");
        }
        assertThat(ownership.reportedFailureCounts).containsExactly(1, 0);
    }

    @Test
    void deliveryStaysInFlightAfterOwnershipIsLost() {
        FakeRecipient recipient = addRecipient("a", "host");
        runDispatcher();
        ownership.foreignIds.add("a");
        assertThat(dispatcher.getInFlightDeliveries()).singleElement().matches(delivery -> !delivery.isDone());

        recipient.delivery.complete(null);
        assertThat(runDispatcher()).isEmpty();
        assertThat(dispatcher.getInFlightDeliveries()).isEmpty();
    }
}
