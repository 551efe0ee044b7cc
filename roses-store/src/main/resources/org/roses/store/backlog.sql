-- The feeds that are evaluated off the shared path, by result set id.
--   evaluated_until: the timestamp up to which the feed has evaluated all batches.
CREATE TABLE lagging_feed (list INTEGER PRIMARY KEY, evaluated_until INTEGER NOT NULL);

-- The items of the batches that were committed while a feed was lagging. Retention keeps them.
--   batch_time: the timestamp of the batch.
--   kind: why the item was in the batch (ChangeKind).
CREATE TABLE backlog (
    batch_time INTEGER NOT NULL,
    item INTEGER NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (batch_time, item)
) WITHOUT ROWID;
