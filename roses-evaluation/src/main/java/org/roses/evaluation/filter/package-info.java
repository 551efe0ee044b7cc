/**
 * Runs filter trees that are compiled to one int array.
 *
 * <p>An item's words are looked up once, which decides every term. A node then visits only the children that are
 * indexed under one of the item's terms, so the cost depends on the number of near matches, not on the number of feeds.
 */
@NullMarked
package org.roses.evaluation.filter;

import org.jspecify.annotations.NullMarked;
