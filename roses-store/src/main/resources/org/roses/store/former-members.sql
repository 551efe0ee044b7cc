-- The sources that have left an OPML list. A backfill treats their earlier items as items of that list.
--   opml_source: the source id of the list.
--   max_timestamp: the timestamp of the newest item that the source had when it left.
--   titles: the source's titles in its lists at that time, one per line.
CREATE TABLE former_member (
    source INTEGER NOT NULL,
    opml_source INTEGER NOT NULL,
    max_timestamp INTEGER NOT NULL,
    titles TEXT NOT NULL,
    PRIMARY KEY (source, opml_source)
) WITHOUT ROWID;
