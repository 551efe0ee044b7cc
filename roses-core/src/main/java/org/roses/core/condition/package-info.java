/**
 * Conditions pushed down to search sources: {@code and} and {@code or} over literals identified by their text. Each
 * condition has a canonical text form and can be persisted.
 */
@NullMarked
package org.roses.core.condition;

import org.jspecify.annotations.NullMarked;
