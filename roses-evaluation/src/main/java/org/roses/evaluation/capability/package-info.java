/**
 * Plans one condition over a source with limited query capabilities, after Garcia-Molina, Labio and Yerneni (1999).
 * {@link org.roses.evaluation.capability.GenCompact} is the production planner, and
 * {@link org.roses.evaluation.capability.GenModular} is the exhaustive reference that it is tested against.
 */
@NullMarked
package org.roses.evaluation.capability;

import org.jspecify.annotations.NullMarked;
