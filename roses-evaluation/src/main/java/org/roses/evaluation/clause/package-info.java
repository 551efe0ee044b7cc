/**
 * Represents predicates as checks with integer ids. Equal checks share an id, so each is evaluated at most once per
 * item.
 *
 * <p>A <em>literal</em> is a check or its negation, encoded as one int. A <em>term</em> is a check that is decided by a
 * lookup of the item's words. A <em>guard</em> is a set of terms of which an item must have at least one to satisfy a
 * literal.
 */
@NullMarked
package org.roses.evaluation.clause;

import org.jspecify.annotations.NullMarked;
