/**
 * Queries over the stored items, for backfills, window loading and previews.
 *
 * <p>A {@link org.roses.evaluation.retrieval.CandidateSelector} evaluates a stream on the store's word index, which
 * yields the entries that certainly match and those that possibly match. Only the difference is read and evaluated by
 * the {@link org.roses.evaluation.retrieval.Interpreter}.
 */
@NullMarked
package org.roses.evaluation.retrieval;

import org.jspecify.annotations.NullMarked;
