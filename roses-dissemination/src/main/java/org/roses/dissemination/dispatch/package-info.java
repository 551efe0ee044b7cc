/**
 * Dispatches deliveries to many recipients, one delivery at a time per recipient, and retries failures with backoff.
 */
@NullMarked
package org.roses.dissemination.dispatch;

import org.jspecify.annotations.NullMarked;
