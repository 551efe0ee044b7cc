-- New columns of the table subscription:
--   claimed_from: the first outbox sequence number of the delivery in progress, or 0 if an earlier format claimed it.
--   interval_item_count: the number of items delivered in an "every" interval that is not completed yet.
--   selection: the hash of the subscription's feed name and where clause, or NULL until it is next declared.
--   disabled_target: the hash of a target that responded with 410, or 0.
ALTER TABLE subscription ADD COLUMN claimed_from INTEGER NOT NULL DEFAULT 0;
ALTER TABLE subscription ADD COLUMN interval_item_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE subscription ADD COLUMN selection INTEGER;
ALTER TABLE subscription ADD COLUMN disabled_target INTEGER NOT NULL DEFAULT 0;

-- The items that a subscription's target rejected while it accepted later items. Retention keeps them.
--   result_set: the result set that enqueued the item, which has its annotations.
CREATE TABLE dead_letter (
    subscription INTEGER NOT NULL,
    item INTEGER NOT NULL,
    result_set INTEGER NOT NULL,
    rejected_at INTEGER NOT NULL,
    error TEXT NOT NULL,
    PRIMARY KEY (subscription, item)
) WITHOUT ROWID;
