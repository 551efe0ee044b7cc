package org.roses.cluster.kafka;

import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.TopicPartition;

/** A transaction that has records but no marker in {@code partition}. */
record OpenTransaction(
        TopicPartition partition, long startOffset, long producerId, int producerEpoch, int coordinatorEpoch) {
    enum Outcome {
        /** The transaction is running, or its markers are being written. */
        PENDING,
        COMMIT,
        ABORT,
        /** The coordinator no longer has the outcome. */
        UNKNOWN
    }

    /** Ending a transaction raises the producer epoch by at most 1, so a higher epoch belongs to a later one. */
    Outcome getOutcome(TransactionDescription coordinatorState) {
        int epochsAhead = coordinatorState.producerEpoch() - producerEpoch;
        boolean isLastTransaction = epochsAhead == 0 || epochsAhead == 1;
        if (coordinatorState.producerId() != producerId) {
            return Outcome.UNKNOWN;
        }
        return switch (coordinatorState.state()) {
            case PREPARE_COMMIT, PREPARE_ABORT, PREPARE_EPOCH_FENCE -> Outcome.PENDING;
            case ONGOING -> epochsAhead == 0 ? Outcome.PENDING : Outcome.UNKNOWN;
            case COMPLETE_COMMIT -> isLastTransaction ? Outcome.COMMIT : Outcome.UNKNOWN;
            case COMPLETE_ABORT -> isLastTransaction ? Outcome.ABORT : Outcome.UNKNOWN;
            // initTransactions aborted it, because VerifyingProducer resolves completed transactions before that call.
            case EMPTY -> Outcome.ABORT;
            case UNKNOWN -> Outcome.UNKNOWN;
        };
    }

    String formatAbortCommand(String bootstrapServers) {
        return "kafka-transactions.sh --bootstrap-server " + bootstrapServers + " abort --topic " + partition.topic()
                + " --partition " + partition.partition() + " --start-offset " + startOffset;
    }
}
