/**
 * Parses bytes into entries. Rome, JDOM and Jackson types are confined to this package.
 *
 * <p>Rome parses RSS and Atom. It receives a tree that Woodstox built, from repaired text only if the first attempt
 * failed. Dates and extension elements are removed beforehand, because Rome's date parser is slow and often wrong. A
 * {@link org.roses.acquisition.reading.ParsedEntry} is cheap to create: its HTML is parsed only on conversion to an
 * item, and most entries of a poll are already known.
 */
@NullMarked
package org.roses.acquisition.reading;

import org.jspecify.annotations.NullMarked;
