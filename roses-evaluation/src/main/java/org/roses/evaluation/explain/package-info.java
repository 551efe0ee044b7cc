/** Describes the running plan in human-readable form, truncated to a size limit. */
@NullMarked
package org.roses.evaluation.explain;

import org.jspecify.annotations.NullMarked;
