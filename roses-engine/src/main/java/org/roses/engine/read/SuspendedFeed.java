package org.roses.engine.read;

import org.roses.core.feed.ServedFeed;

/**
 * A suspended feed or subscription, which keeps its key and its stored items but is neither served nor delivered.
 *
 * @param reason a clause that names the missing dependency
 * @param pendingCount the number of items in the outbox of a subscription
 */
public record SuspendedFeed(ServedFeed feed, String reason, long pendingCount, long deadLetterCount) {}
