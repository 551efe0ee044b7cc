/**
 * The text semantics of the language.
 *
 * <p>{@link org.roses.core.text.VisibleText} removes markup, {@link org.roses.core.text.TokenizedText} normalizes and
 * tokenizes the result, and {@link org.roses.core.text.Phrase} searches it for a literal. Literals and items use the
 * same code, so they are normalized identically. Character properties come from ICU, so results do not depend on the
 * JDK version.
 */
@NullMarked
package org.roses.core.text;

import org.jspecify.annotations.NullMarked;
