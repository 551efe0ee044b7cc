package org.roses.engine.pipeline;

/** The reason for evaluating an item. The backlog of lagging feeds stores the names. */
public enum ChangeKind {
    NEW,
    EDITED,
    /** The item is unchanged, and its source has joined an OPML list. It is delivered like an item of an initial poll. */
    REPLAYED,
    /** The item was acquired earlier, and a new feed or the source that inherits it has not seen it yet. */
    BACKFILLED
}
