/** Finds which of a plan's terms an item has, in one pass over each field. */
@NullMarked
package org.roses.evaluation.term;

import org.jspecify.annotations.NullMarked;
