-- The items that have the marker of a pending lookup, so that a start reads only those.
CREATE TABLE pending_lookup (
    source INTEGER NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (source, item)
) WITHOUT ROWID;
