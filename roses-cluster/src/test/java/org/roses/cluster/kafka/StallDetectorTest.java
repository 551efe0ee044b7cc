package org.roses.cluster.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.roses.cluster.kafka.StallDetector.Kind;
import org.roses.cluster.kafka.StallDetector.PendingWork;
import org.roses.engine.ConsumerLogger;

class StallDetectorTest {
    private static final TopicPartition PARTITION = new TopicPartition("roses-operators", 3);

    private final List<String> messages = new ArrayList<>();
    private long nowSeconds;
    private final StallDetector detector = new StallDetector(
            Duration.ofSeconds(60), () -> TimeUnit.SECONDS.toNanos(nowSeconds), new ConsumerLogger(messages::add));

    private void updateAfter(int seconds, PendingWork... samples) {
        nowSeconds += seconds;
        detector.updateProgress(List.of(samples));
    }

    private static PendingWork createLag(long offset) {
        return new PendingWork(Kind.INPUT, PARTITION, offset, "lag");
    }

    @Test
    void reportsStallOnceAfterTimeoutAndClearsOnProgress() {
        updateAfter(0, createLag(7));
        updateAfter(59, createLag(7));
        assertThat(detector.getError()).isEmpty();

        updateAfter(1, createLag(7));
        updateAfter(5, createLag(7));
        String error = "topic roses-operators partition 3 has not advanced for 60 s: lag";
        assertThat(detector.getError()).contains(error);
        assertThat(detector.countStalledPartitions()).isOne();

        updateAfter(5, createLag(8));
        assertThat(detector.getError()).isEmpty();
        assertThat(detector.countStalledPartitions()).isZero();
        assertThat(messages)
                .containsExactly("Stalled: " + error, "No longer stalled: topic roses-operators partition 3");
    }

    @Test
    void slowProgressIsNotAStall() {
        for (int offset = 0; offset < 100; offset++) {
            updateAfter(5, createLag(offset));
            updateAfter(55, createLag(offset));
        }
        assertThat(messages).isEmpty();
    }

    @Test
    void idleTimeDoesNotCount() {
        updateAfter(0, createLag(7));
        updateAfter(50);
        updateAfter(3_600, createLag(7));
        updateAfter(59, createLag(7));
        assertThat(messages).isEmpty();
    }

    @Test
    void timeoutRestartsWhenRestorationEnds() {
        updateAfter(0, new PendingWork(Kind.RESTORATION, PARTITION, 7, "restoration"));
        updateAfter(55, createLag(7));
        updateAfter(55, createLag(7));
        assertThat(messages).isEmpty();
    }

    @Test
    void recordThatArrivesAfterMarkerLagGetsFullTimeout() {
        updateAfter(0, new PendingWork(Kind.INPUT, PARTITION, 7, "only a marker", () -> false));
        updateAfter(60, createLag(7));
        updateAfter(59, createLag(7));
        assertThat(messages).isEmpty();

        updateAfter(1, createLag(7));
        assertThat(detector.countStalledPartitions()).isOne();
    }

    @Test
    void countsEachPartitionOnceAndReportsRootCause() {
        PendingWork[] samples = {
            new PendingWork(Kind.BUFFER, new TopicPartition("roses-operators", 0), 1, "buffer"),
            createLag(7),
            new PendingWork(Kind.HANGING_TRANSACTION, PARTITION, 9, "no marker")
        };
        updateAfter(0, samples);
        updateAfter(60, samples);
        assertThat(detector.countStalledPartitions()).isEqualTo(2);
        assertThat(detector.getError().orElseThrow()).endsWith("partition 3 has not advanced for 60 s: no marker");
    }
}
