/**
 * The cluster's catalog. A node validates statements against its own replica and proposes records. The sequencer
 * accepts a proposal unless another one was accepted first, and every node replicates the accepted records.
 */
@NullMarked
package org.roses.cluster.catalog;

import org.jspecify.annotations.NullMarked;
