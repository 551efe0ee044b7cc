-- The credentials that occur in the stored items or metadata of a source. Public feeds omit them after the source has
-- changed or lost them. A credential that no stored data contains is never written here.
--   value: the credential, or empty to record that the items from before this migration have been checked.
--   may_be_word: whether the value may also be ordinary text.
CREATE TABLE source_secret (
    source INTEGER NOT NULL,
    value TEXT NOT NULL,
    may_be_word INTEGER NOT NULL,
    PRIMARY KEY (source, value)
) WITHOUT ROWID;
