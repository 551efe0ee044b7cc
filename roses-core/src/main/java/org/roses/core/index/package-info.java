/**
 * Inverted indexes, which map each word to a compressed bitmap of the items that contain it.
 *
 * <p>{@link org.roses.core.index.InvertedIndex} is the in-memory implementation. Joins maintain one for each window,
 * the planner for its sample, and the store for its newest items. Stored items are partitioned into
 * {@link org.roses.core.index.IndexSegment}s, each with its own index, so that a full segment can be persisted and is
 * then immutable.
 */
@NullMarked
package org.roses.core.index;

import org.jspecify.annotations.NullMarked;
