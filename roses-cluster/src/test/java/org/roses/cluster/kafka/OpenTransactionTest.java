package org.roses.cluster.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenTransactionTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            5, 10, ONGOING,         PENDING
            5, 11, PREPARE_COMMIT,  PENDING
            5, 11, PREPARE_ABORT,   PENDING
            5, 11, COMPLETE_COMMIT, COMMIT
            5, 11, COMPLETE_ABORT,  ABORT
            5, 12, EMPTY,           ABORT
            # Transaction version 1 keeps the epoch.
            5, 10, COMPLETE_COMMIT, COMMIT
            # The state is that of a later transaction or another producer.
            5, 11, ONGOING,         UNKNOWN
            5, 12, COMPLETE_COMMIT, UNKNOWN
            5, 12, COMPLETE_ABORT,  UNKNOWN
            6,  0, EMPTY,           UNKNOWN
            """)
    void derivesOutcomeOfEpoch10FromCoordinatorState(
            long producerId, int epoch, TransactionState state, OpenTransaction.Outcome expected) {
        OpenTransaction transaction = new OpenTransaction(new TopicPartition("roses-results", 0), 100, 5, 10, 0);
        assertThat(transaction.getOutcome(new TransactionDescription(
                        1, state, producerId, epoch, 10_000, OptionalLong.empty(), Set.of())))
                .isEqualTo(expected);
    }
}
