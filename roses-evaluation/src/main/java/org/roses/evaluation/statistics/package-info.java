/**
 * The optimizer's statistics: each source's rate and a sample of recent items.
 *
 * <p>Selectivities are computed at planning time from a bitmap of sample items per term. They are therefore available
 * for words that no feed used before, per source, and for combinations of words. Each count is combined with a prior
 * estimate, which is used alone while the sample is empty.
 */
@NullMarked
package org.roses.evaluation.statistics;

import org.jspecify.annotations.NullMarked;
