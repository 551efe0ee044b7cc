-- Format 1 of the database. These statements never change: later formats are migrations, listed in Schema.java.
-- Keep comments outside the statements, because SQLite stores the text of each statement.
--
-- Times are milliseconds since the epoch. Feed and source names are in lower case. In every table:
--   number: the id of the row. The columns item, source and subscription refer to it.
--   list: the id of a result set, which contains the items of one definition of a feed.
--   lists: result set ids, sorted and delta-encoded (ResultSetIdCodec).
--   places: encoded stream positions.

-- Scalar values. StoreCounter defines the names.
CREATE TABLE counter (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- Key-value metadata of a cluster node. Empty in a single process.
CREATE TABLE note (name TEXT PRIMARY KEY, value BLOB NOT NULL);

-- The declarations that were sent over HTTP, by the name that each declares.
CREATE TABLE statement (name TEXT PRIMARY KEY, text TEXT NOT NULL);

-- Feeds, and subscriptions under the name prefix "S:".
--   key: the secret in the feed's URL.
--   digest: the hash of the definition. A new digest allocates a new result set.
--   filled: 1 if the backfill has finished.
--   asleep_since: when the feed was soft-deleted because it left the scripts, or NULL.
--   decided_until: from soft deletion until the next backfill ends, the time up to which items were evaluated.
CREATE TABLE feed (
    name TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    list INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    filled INTEGER NOT NULL,
    asleep_since INTEGER,
    decided_until INTEGER
) WITHOUT ROWID;

-- Soft-deleted feeds.
CREATE INDEX feed_asleep ON feed (asleep_since) WHERE asleep_since IS NOT NULL;

-- Soft-deleted feeds, and restored feeds that await backfill.
CREATE INDEX feed_woken ON feed (list, decided_until) WHERE decided_until IS NOT NULL;

-- Redefinitions, by the new result set. They adjust the cursors of event clients.
--   last_news: the newest timestamp in the previous result set.
--   since: the last allocated timestamp at the redefinition.
CREATE TABLE renewal (list INTEGER PRIMARY KEY, last_news INTEGER NOT NULL, since INTEGER NOT NULL);

-- The result sets of dropped and redefined feeds whose chunks are not deleted yet.
CREATE TABLE retired (list INTEGER PRIMARY KEY);

-- Every location that was ever registered.
--   state: the polling state (SourceStateCodec), or NULL before the first poll and after retention has reset it.
--   has_left: 1 if the source is unregistered.
CREATE TABLE source (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    location TEXT NOT NULL UNIQUE,
    state BLOB,
    has_left INTEGER NOT NULL DEFAULT 0
);

-- WebSub subscriptions to the hubs of sources.
--   source: the location of the source, not its id.
--   token: identifies the subscription in the callback URL.
--   requested, verified, expires: times.
CREATE TABLE lease (
    source TEXT PRIMARY KEY,
    hub TEXT NOT NULL,
    topic TEXT NOT NULL,
    token TEXT NOT NULL,
    secret TEXT NOT NULL,
    requested INTEGER NOT NULL,
    verified INTEGER NOT NULL,
    expires INTEGER NOT NULL
);

-- The items that each source is known to have published.
--   sightings: the item fingerprints, or the member URLs of an OPML list. NULL after retention has reset the source.
CREATE TABLE known (source INTEGER PRIMARY KEY, sightings BLOB);

-- The metadata that each source publishes about itself.
--   description: link, description, language, rights, image and extensions (ItemCodec).
CREATE TABLE channel (source INTEGER PRIMARY KEY, description BLOB NOT NULL);

-- Every stored item. Ids are consecutive in a single process and sparse on a cluster node.
--   revision: increases with each insert or edit of any item. The word index refers to items by revision.
--   timestamp, date, source, number: the stream position, in sort order.
--   acquired, modified: when the item was acquired and last edited.
--   id_hash: the hash of the item's string id.
--   body: the whole item (ItemCodec).
CREATE TABLE item (
    number INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL UNIQUE,
    source INTEGER NOT NULL,
    timestamp INTEGER NOT NULL,
    date INTEGER NOT NULL,
    acquired INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    id_hash INTEGER NOT NULL,
    body BLOB NOT NULL
);

CREATE INDEX item_by_id ON item (id_hash);

-- Derived: the revisions of edited and deleted items, except in segments that retention has dissolved.
CREATE TABLE superseded (revision INTEGER PRIMARY KEY);

-- Derived: the sealed segments of the word index. A segment covers 16,384 consecutive revisions.
--   revision: the first revision of the segment.
--   oldest, newest: bounds on the timestamps of its items.
--   places: the stream position of each revision (PositionColumns).
CREATE TABLE volume (revision INTEGER PRIMARY KEY, oldest INTEGER NOT NULL, newest INTEGER NOT NULL, places BLOB NOT NULL);

-- Derived: the posting lists of each segment, in blocks sorted by term (PostingDao).
--   volume: the first revision of the segment.
--   last: the last term of the block.
CREATE TABLE posting (volume INTEGER NOT NULL, last BLOB NOT NULL, postings BLOB NOT NULL);

CREATE INDEX posting_by_term ON posting (volume, last);

-- The result sets to which an item was added.
--   lists: 2^30 is added to the id of a result set that already has another item with the same string id.
--   late: when an edit added an older item to the result sets, or NULL.
CREATE TABLE result (sequence INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL, lists BLOB NOT NULL, late INTEGER);

CREATE INDEX result_late ON result (late) WHERE late IS NOT NULL;

CREATE INDEX result_by_item ON result (item);

-- The items that a join matched for an item, in the result sets in lists.
--   name: the name of the join.
--   matches: the positions of the matched items (PositionCodec).
CREATE TABLE annotation (sequence INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL, name TEXT NOT NULL, matches BLOB NOT NULL, lists BLOB NOT NULL);

CREATE INDEX annotation_by_item ON annotation (item);

-- Retention bounds: the items and results that windows require. A row is kept while a feed exists that was soft-deleted
-- between made and ended.
--   made, ended: the period in which the bounds applied. For the current bounds, ended is NULL.
--   needed: the minimum timestamp by source and by result set, and the item ids in count windows (RetentionBoundsDao).
CREATE TABLE need (made INTEGER NOT NULL, ended INTEGER, needed BLOB NOT NULL);

-- Subscriptions that deliver from the outbox. Each also has a row in feed.
--   made: the creation time.
--   since: only items that arrive after this time are delivered.
--   claimed: the last outbox sequence number of the delivery in progress, or 0.
--   turn_taken: the time of the last delivery that consumed an "every" interval, or 0.
--   delivered: the time of the last delivery, or 0.
CREATE TABLE subscription (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    list INTEGER NOT NULL UNIQUE,
    made INTEGER NOT NULL,
    since INTEGER NOT NULL,
    claimed INTEGER NOT NULL DEFAULT 0,
    turn_taken INTEGER NOT NULL DEFAULT 0,
    delivered INTEGER NOT NULL DEFAULT 0
);

-- The items that await delivery.
--   arrived: when the item was added to the subscription's result set.
CREATE TABLE outbox (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    subscription INTEGER NOT NULL,
    arrived INTEGER NOT NULL,
    item INTEGER NOT NULL,
    list INTEGER NOT NULL
);

CREATE INDEX outbox_by_subscription ON outbox (subscription);

-- The WebSub subscribers of the built-in hub.
--   key: the feed key with which the subscriber subscribed.
--   cursor: the position up to which items were delivered (PositionCodec).
CREATE TABLE follower (
    callback TEXT NOT NULL,
    topic TEXT NOT NULL,
    feed TEXT NOT NULL,
    format TEXT NOT NULL,
    key TEXT NOT NULL,
    secret TEXT NOT NULL,
    expires INTEGER NOT NULL,
    cursor BLOB NOT NULL,
    PRIMARY KEY (callback, topic)
);

-- Derived: the result rows up to the "watermark" counter, as chunks of up to 128 sorted positions of one result set.
--   newest, oldest: the timestamps of the last and the first position.
CREATE TABLE chunk (
    list INTEGER NOT NULL,
    newest INTEGER NOT NULL,
    oldest INTEGER NOT NULL,
    places BLOB NOT NULL
);

CREATE INDEX chunk_by_list ON chunk (list, newest);
