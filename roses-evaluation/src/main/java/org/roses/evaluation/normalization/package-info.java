/**
 * Rewrites a feed to its normal form: a union of branches with distinct inputs, each with at most one filter.
 *
 * <p>An input is a source or a shared stream. A stream that is too large to inline at each reference becomes a shared
 * stream, which keeps the total size of the normal forms linear in the size of the scripts.
 *
 * <p>A feed's joins and {@code distinct} are applied to the result of its union. Such a feed is an input of the feeds
 * that reference it.
 */
@NullMarked
package org.roses.evaluation.normalization;

import org.jspecify.annotations.NullMarked;
