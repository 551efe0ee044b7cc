package org.roses.dissemination.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.MemoryLimits;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.ManualExecutor;
import org.slf4j.helpers.NOPLogger;

class DeliveryReservationTest {
    private static final long DELIVERY_BYTES = MemoryLimits.IN_FLIGHT_DELIVERY_BYTES / 8;

    private final ManualExecutor executor = new ManualExecutor();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final Dispatcher dispatcher =
            new Dispatcher(DeliveryOwnership.ALL, new ManualClock(), meters, NOPLogger.NOP_LOGGER, executor, executor);
    private final List<CompletableFuture<Void>> deliveries = new ArrayList<>();

    /** Finds out in its first attempt that its delivery is large. */
    private final class LargeRecipient implements Recipient {
        private final String host;
        private long reservedBytes;
        private long deliveryBytes;

        LargeRecipient(String host) {
            this.host = host;
        }

        @Override
        public String getChannel() {
            return "webhook";
        }

        @Override
        public Identifier getFeedName() {
            return new Identifier("feed");
        }

        @Override
        public String getHost() {
            return host;
        }

        @Override
        public long getDueTime() {
            return deliveryBytes == 0 ? IMMEDIATELY : NEVER;
        }

        @Override
        public long getReservedBytes() {
            return reservedBytes;
        }

        @Override
        public long getDeliveryBytes() {
            return deliveryBytes;
        }

        @Override
        public CompletableFuture<Void> sendNextDelivery() {
            if (reservedBytes == 0) {
                reservedBytes = DELIVERY_BYTES;
                throw new DeliveryDeferredException();
            }
            deliveryBytes = DELIVERY_BYTES;
            deliveries.add(new CompletableFuture<>());
            return deliveries.getLast();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 4", "40, 8"})
    void largeDeliveriesWaitForTheBudgetAndNoneFails(int hostCount, int expectedInFlightCount) {
        for (int index = 0; index < 40; index++) {
            dispatcher.put(index, new LargeRecipient("host" + index % hostCount));
        }
        executor.runPendingTasks();
        assertThat(deliveries).hasSize(expectedInFlightCount);

        for (int index = 0; index < 40; index++) {
            deliveries.get(index).complete(null);
            executor.runPendingTasks();
            assertThat(deliveries).hasSizeLessThanOrEqualTo(index + 1 + expectedInFlightCount);
        }
        assertThat(meters.get("roses.deliveries").counters())
                .singleElement()
                .satisfies(counter -> assertThat(counter.count()).isEqualTo(40));
    }
}
