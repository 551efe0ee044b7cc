/**
 * The stages between a poll and its commit. Each is a function of its input, and none writes to the store.
 *
 * <pre>
 * PollResult → PositionStage → ItemBatch → EvaluationStage → ResultBatch
 * </pre>
 */
@NullMarked
package org.roses.engine.pipeline;

import org.jspecify.annotations.NullMarked;
