-- The items that a subscription must not enqueue again, whichever result set it has: those that it delivered or moved to
-- its dead letters after this migration, those that were pending when it was redefined, and those that an edit withdrew
-- while they were not pending. A row is deleted with its item.
CREATE TABLE delivery_log (
    item INTEGER NOT NULL,
    subscription INTEGER NOT NULL,
    PRIMARY KEY (item, subscription)
) WITHOUT ROWID;
