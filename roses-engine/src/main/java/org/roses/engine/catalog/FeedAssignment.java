package org.roses.engine.catalog;

/**
 * The access key and result set of a feed.
 *
 * @param backfilled whether the result set is known to be complete
 */
public record FeedAssignment(String key, int resultSetId, boolean backfilled) {}
