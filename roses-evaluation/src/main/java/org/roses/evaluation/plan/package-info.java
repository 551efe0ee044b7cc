/** Builds a filter tree for each input from the normal forms. */
@NullMarked
package org.roses.evaluation.plan;

import org.jspecify.annotations.NullMarked;
