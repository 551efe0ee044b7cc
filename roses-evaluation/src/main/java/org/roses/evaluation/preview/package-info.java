/**
 * Evaluates an unsaved feed on the stored items. The entry point is {@link org.roses.evaluation.preview.Previewer}.
 *
 * <p>The feed is split into steps that follow its definition. For filters on words, the index alone gives the number of
 * items that each step keeps. Only the returned items and those that the index cannot decide are read. Joins and
 * {@code distinct} use the same operators as live evaluation, on as many of the newest items as the time budget allows.
 */
@NullMarked
package org.roses.evaluation.preview;

import org.jspecify.annotations.NullMarked;
