-- The items that were edited after this migration.
--   edit_time: the timestamp of the last edit.
--   withdrawn_from: the result sets that served the item until an edit failed their filters (ResultSetIdCodec), or NULL.
--     The item is not delivered again if it returns to one of them.
CREATE TABLE edited_item (item INTEGER PRIMARY KEY, edit_time INTEGER NOT NULL, withdrawn_from BLOB);

-- The items that have a generated id, because a different article of another source had their publisher's id.
--   original_id_hash: the hash of the publisher's id, by which the source's fingerprints refer to the item.
CREATE TABLE renamed_item (item INTEGER PRIMARY KEY, original_id_hash INTEGER NOT NULL);

CREATE INDEX renamed_item_by_id ON renamed_item (original_id_hash);
