/**
 * The engine on Kafka Streams. {@link org.roses.cluster.ClusterNode} starts one process, and docs/cluster.md describes
 * the design.
 *
 * <p>Every node runs a worker, which polls and filters the sources of some partitions and runs the joins of some
 * partitions. Serving nodes also apply the shared result log to a local store. Kafka provides group membership,
 * failover and exactly-once processing.
 */
@NullMarked
package org.roses.cluster;

import org.jspecify.annotations.NullMarked;
