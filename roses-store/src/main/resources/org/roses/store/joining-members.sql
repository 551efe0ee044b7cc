-- The sources that are joining an OPML list, until the list's feeds have evaluated their stored items.
CREATE TABLE joining_member (
    opml_source INTEGER NOT NULL,
    source INTEGER NOT NULL,
    PRIMARY KEY (opml_source, source)
) WITHOUT ROWID;
