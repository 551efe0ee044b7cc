/**
 * The Kafka topics and clients, and the base classes of the stream tasks.
 *
 * <p>Kafka's transaction coordinator skips the commit or abort marker of a partition that has no leader, as during a
 * broker restart, and still completes the transaction. The transaction then hangs: it blocks the partition's
 * {@code read_committed} consumers, and takes the outcome of the producer's next transaction in that partition.
 *
 * <p>The coordinator remembers only a producer's last outcome. So {@code VerifyingProducer} starts no transaction until
 * the previous one has all its markers, and {@code TransactionResolver} writes a missing marker with the coordinator's
 * outcome. {@link org.roses.cluster.kafka.PartitionMonitor} does the same for producers that no longer run, and reports
 * partitions that stop advancing for any reason.
 */
@NullMarked
package org.roses.cluster.kafka;

import org.jspecify.annotations.NullMarked;
