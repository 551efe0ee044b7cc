/**
 * Decides when each source is polled, and runs a poll from the fetch to the submission of its result.
 *
 * <p>A poll holds its concurrency permit until its result is accepted, so a slow consumer slows polling down and
 * nothing is dropped. A source's state also advances only after acceptance, so items that were not stored are fetched
 * again.
 */
@NullMarked
package org.roses.acquisition.polling;

import org.jspecify.annotations.NullMarked;
