/**
 * The serving part of a node. It applies the result log to an ordinary store, in order and with the log's timestamps,
 * so that all serving nodes have the same feeds, cursors and outboxes. Every requested change goes through Kafka first.
 */
@NullMarked
package org.roses.cluster.serving;

import org.jspecify.annotations.NullMarked;
