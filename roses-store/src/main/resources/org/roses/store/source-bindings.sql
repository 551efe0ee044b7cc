-- The source that each registered name and each moved location denotes. From this format on, source.location is the
-- stable id of a source, and source.state may end with a digest of the location and headers that it applies to.
CREATE TABLE source_binding (key TEXT PRIMARY KEY, binding BLOB NOT NULL) WITHOUT ROWID;
