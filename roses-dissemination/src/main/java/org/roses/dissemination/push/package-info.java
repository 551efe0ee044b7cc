/**
 * Pushes new items to clients with low latency, through server-sent events and a WebSub hub.
 *
 * <p>Nothing is queued per client. Each client has a cursor into its feed, and is sent the items after that cursor once
 * it has accepted the previous batch.
 */
@NullMarked
package org.roses.dissemination.push;

import org.jspecify.annotations.NullMarked;
