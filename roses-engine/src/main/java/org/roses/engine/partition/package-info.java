/**
 * Evaluation split in two, for a runtime that partitions its work. {@link org.roses.engine.partition.FilterStage} runs the
 * filter trees where an item is polled, and routes it to the partitions whose joins need it. There, an {@link
 * org.roses.engine.partition.OperatorStage} runs the joins and {@code distinct} operators.
 */
@NullMarked
package org.roses.engine.partition;

import org.jspecify.annotations.NullMarked;
