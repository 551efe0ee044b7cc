/**
 * Parses text into {@link org.roses.core.syntax} trees. ANTLR types are not exposed outside this package.
 *
 * <p>A script is parsed one statement at a time, so memory use stays constant for a million statements and one syntax
 * error does not mask the next.
 */
@NullMarked
package org.roses.core.language;

import org.jspecify.annotations.NullMarked;
