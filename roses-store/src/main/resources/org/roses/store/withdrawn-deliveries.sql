-- withdrawn: whether an edit removed the item from the feed while its batch was claimed. Later attempts omit it.
ALTER TABLE outbox ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

CREATE INDEX outbox_by_item ON outbox (item, subscription);
