-- Reads skip segments and chunks by their timestamp bounds, so the bounds need integrity data too.

-- min_timestamp, max_timestamp: the values that volume.oldest and volume.newest must have.
ALTER TABLE sealed_segment ADD COLUMN min_timestamp INTEGER;
ALTER TABLE sealed_segment ADD COLUMN max_timestamp INTEGER;
UPDATE sealed_segment SET min_timestamp = oldest, max_timestamp = newest FROM volume WHERE revision = first_revision;

-- bounds_checksum: the sum of the hashes of chunk.newest over the chunks of the result set (ResultChunkDao).
ALTER TABLE chunk_count ADD COLUMN bounds_checksum INTEGER NOT NULL DEFAULT 0;

DELETE FROM counter WHERE name = 'last_chunk';
