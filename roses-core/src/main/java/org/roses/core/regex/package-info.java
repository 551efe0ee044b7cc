/**
 * The patterns of {@code matches}. RE2/J parses and compiles a pattern, but its matcher is slow and knows only ASCII
 * word boundaries, so its program runs here: as a lazy DFA to decide whether a text matches, and as an NFA to extract a
 * match. Both take linear time. The required literals of a pattern exclude items that cannot match, and locate the
 * ranges that the DFA scans in the others.
 */
@NullMarked
package org.roses.core.regex;

import org.jspecify.annotations.NullMarked;
