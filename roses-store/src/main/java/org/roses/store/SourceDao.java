package org.roses.store;

import static java.util.Objects.requireNonNullElse;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roses.core.algebra.Location;
import org.roses.core.item.FeedMetadata;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Lease;
import org.roses.core.source.PollResult;
import org.roses.core.source.Secret;
import org.roses.core.source.SourceBinding;
import org.roses.core.source.SourceState;

/**
 * Persists every location that was ever registered: its id, its polling state and the fingerprints of its known items.
 */
public final class SourceDao {
    private final Database database;
    private final IntList changedMetadataSourceIds = new IntArrayList();
    private final Map<Integer, List<Secret>> addedSecrets = new HashMap<>();
    private final Map<String, Integer> createdIds = new HashMap<>();

    /** One source. It is {@code unregistered} if it was dropped and has not been polled since. */
    public record Row(int sourceId, SourceState state, boolean unregistered) {}

    /** A source that has left the OPML list {@code listId}, when its newest item had {@code maxTimestamp}. */
    public record FormerMember(int sourceId, int listId, long maxTimestamp, List<String> titles) {}

    SourceDao(Database database) {
        this.database = database;
    }

    /** Returns the source id of {@code location}, assigning an id if necessary. */
    public int getOrCreateId(Location location) {
        String selectSql = "SELECT number FROM source WHERE location = ?";
        if (database.queryLong(selectSql, location.key()) == 0) {
            database.update("INSERT INTO source (location) VALUES (?)", location.key());
            createdIds.put(location.key(), Math.toIntExact(database.queryLong(selectSql, location.key())));
        }
        return Math.toIntExact(database.queryLong(selectSql, location.key()));
    }

    /** Stores {@code binding} and creates its source, or deletes the binding of {@code key} if it is empty. */
    public void saveBinding(String key, Optional<SourceBinding> binding) {
        if (binding.isEmpty()) {
            database.update("DELETE FROM source_binding WHERE key = ?", key);
            return;
        }
        database.update(
                "INSERT OR REPLACE INTO source_binding VALUES (?, ?)",
                key,
                binding.get().encode());
        getOrCreateId(binding.get().sourceId());
    }

    /** Returns all bindings by key. Relative paths are resolved against {@code filesDirectory}. */
    public Map<String, SourceBinding> getBindings(Path filesDirectory) {
        Map<String, SourceBinding> bindings = new HashMap<>();
        database.scanRows(
                "SELECT key, binding FROM source_binding",
                row -> bindings.put(row.getString(1), SourceBinding.decode(row.getBytes(2), filesDirectory)) == null);
        return bindings;
    }

    /** Stores a location with a {@code sourceId} that was assigned externally. */
    public void importSource(String locationKey, int sourceId) {
        database.update("INSERT OR IGNORE INTO source (number, location) VALUES (?, ?)", sourceId, locationKey);
    }

    /** Saves the state, feed metadata and item fingerprints of {@code pollResult}. */
    public void saveState(int sourceId, PollResult pollResult) {
        saveState(sourceId, pollResult.state(), pollResult.changes().flatMap(PollResult.ItemChanges::metadata));
        pollResult
                .changes()
                .ifPresent(changes -> database.update(
                        "INSERT INTO known VALUES (?1, ?2) ON CONFLICT DO UPDATE SET sightings = ?2",
                        sourceId,
                        changes.fingerprints().array()));
    }

    /** Saves the state and feed metadata, leaving the item fingerprints unchanged. */
    public void saveState(int sourceId, SourceState state, Optional<FeedMetadata> metadata) {
        database.update(
                "UPDATE source SET state = ?, has_left = 0 WHERE number = ?", SourceStateCodec.write(state), sourceId);
        metadata.map(ItemCodec::write)
                .ifPresent(encodedMetadata -> changedMetadataSourceIds.addAll(database.queryList(
                        "INSERT INTO channel VALUES (?1, ?2) ON CONFLICT DO UPDATE SET description = ?2 WHERE description <> ?2 RETURNING source",
                        row -> row.getInt(1),
                        sourceId,
                        encodedMetadata)));
    }

    /**
     * Invalidates the result sets that were read with changed feed metadata, and returns whether any metadata changed.
     */
    boolean publishChanges(RecentResults recentResults) {
        changedMetadataSourceIds.forEach(recentResults::invalidateMetadataReaders);
        return !changedMetadataSourceIds.isEmpty();
    }

    /** Records a credential that the stored data of a source contains. */
    public void addSecret(int sourceId, Secret secret) {
        database.update(
                "INSERT OR IGNORE INTO source_secret VALUES (?, ?, ?)",
                sourceId,
                secret.value(),
                secret.mayBeWord() ? 1 : 0);
        addedSecrets
                .computeIfAbsent(sourceId, _ -> new ArrayList<>())
                .add(new Secret(secret.value(), "", secret.mayBeWord()));
    }

    /** Returns the credentials that this transaction recorded, by source id. */
    Map<Integer, List<Secret>> getAddedSecrets() {
        return addedSecrets;
    }

    /** Returns the recorded credentials by source id. */
    public Map<Integer, List<Secret>> getSecrets() {
        Map<Integer, List<Secret>> secrets = new HashMap<>();
        database.scanRows(
                "SELECT source, value, may_be_word FROM source_secret",
                row -> secrets.computeIfAbsent(row.getInt(1), _ -> new ArrayList<>())
                        .add(new Secret(row.getString(2), "", row.getBoolean(3))));
        return secrets;
    }

    public void addFormerMember(FormerMember member) {
        database.update(
                "INSERT OR REPLACE INTO former_member VALUES (?, ?, ?, ?)",
                member.sourceId(),
                member.listId(),
                member.maxTimestamp(),
                String.join("\n", member.titles()));
    }

    /** Returns whether sources may have left an OPML list while an earlier format did not record that. */
    public boolean hasUnrecordedMembers() {
        return StoreCounter.UNRECORDED_MEMBERS.get(database) != 0;
    }

    public void markMembersRecorded() {
        StoreCounter.UNRECORDED_MEMBERS.set(database, 0);
    }

    public List<FormerMember> getFormerMembers() {
        return database.queryList(
                "SELECT source, opml_source, max_timestamp, titles FROM former_member",
                row -> new FormerMember(
                        row.getInt(1),
                        row.getInt(2),
                        row.getLong(3),
                        row.getString(4).lines().toList()));
    }

    public FeedMetadata getMetadata(int sourceId) {
        return database.queryFirst(
                        "SELECT description FROM channel WHERE source = ?",
                        row -> ItemCodec.readMetadata(row.getBytes(1)),
                        sourceId)
                .orElse(FeedMetadata.NONE);
    }

    public void markUnregistered(String locationKey) {
        database.update("UPDATE source SET has_left = 1 WHERE location = ?", locationKey);
    }

    /** Returns whether a source is registered and has been polled. */
    public boolean isPolled(Location location) {
        return database.queryLong(
                        "SELECT state IS NOT NULL AND NOT has_left FROM source WHERE location = ?", location.key())
                != 0;
    }

    /** Returns the location keys of the registered sources. */
    public Set<String> getRegisteredKeys() {
        Set<String> keys = new HashSet<>();
        database.scanRows("SELECT location FROM source WHERE NOT has_left", row -> keys.add(row.getString(1)));
        return keys;
    }

    /** Stores the WebSub lease of {@code source}, or deletes it if {@code lease} is empty. */
    public void saveLease(Location source, Optional<Lease> lease) {
        lease.ifPresentOrElse(
                value -> putLease(source.key(), value),
                () -> database.update("DELETE FROM lease WHERE source = ?", source.key()));
    }

    private void putLease(String locationKey, Lease lease) {
        database.update(
                "INSERT OR REPLACE INTO lease VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                locationKey,
                lease.hub().url(),
                lease.hub().topic(),
                lease.token(),
                lease.secret(),
                lease.requestTime(),
                lease.verificationTime(),
                lease.expirationTime());
    }

    public Map<Location, Lease> getLeases() {
        Map<Location, Lease> leases = new HashMap<>();
        database.scanRows(
                "SELECT * FROM lease",
                row -> leases.put(
                                Location.Remote.ofKey(row.getString(1)),
                                new Lease(
                                        new DocumentSnapshot.Hub(row.getString(2), row.getString(3)),
                                        row.getString(4),
                                        row.getString(5),
                                        row.getLong(6),
                                        row.getLong(7),
                                        row.getLong(8)))
                        == null);
        return leases;
    }

    /** Returns the ids that this transaction has assigned, by location key. */
    Map<String, Integer> getCreatedIds() {
        return createdIds;
    }

    /** {@code uncommittedIds} has the ids, by location key, of the sources whose rows are not written yet. */
    Row get(Location location, Map<String, Integer> uncommittedIds) {
        return database.queryFirst(
                        "SELECT number, state, has_left FROM source WHERE location = ?",
                        row -> new Row(
                                row.getInt(1),
                                Optional.ofNullable(row.getBytes(2))
                                        .map(SourceStateCodec::read)
                                        .orElse(SourceState.INITIAL),
                                row.getBoolean(3)),
                        location.key())
                .or(() -> Optional.ofNullable(uncommittedIds.get(location.key()))
                        .map(sourceId -> new Row(sourceId, SourceState.INITIAL, false)))
                .orElseThrow();
    }

    /**
     * Resets the unregistered sources last polled before {@code cutoffTime}, so that they are treated as new if
     * registered again.
     */
    public void resetUnregisteredBefore(long cutoffTime) {
        for (Map.Entry<Integer, SourceState> entry : database.queryList(
                "SELECT number, state FROM source WHERE has_left AND state IS NOT NULL",
                row -> Map.entry(row.getInt(1), SourceStateCodec.read(row.getBytes(2))))) {
            if (entry.getValue().lastPollTime() < cutoffTime) {
                List.of(
                                "UPDATE source SET state = NULL WHERE number = ?",
                                "UPDATE known SET sightings = NULL WHERE source = ?",
                                "DELETE FROM channel WHERE source = ?")
                        .forEach(statement -> database.update(statement, entry.getKey()));
            }
        }
    }

    /** Returns whether the source was reset, and may therefore have stored items without fingerprints. */
    public boolean wasReset(int sourceId) {
        return database.queryLong("SELECT sightings IS NULL FROM known WHERE source = ?", sourceId) != 0;
    }

    ByteBuffer getFingerprints(Location location) {
        return getFingerprints(
                (int) database.queryLong("SELECT number FROM source WHERE location = ?", location.key()));
    }

    ByteBuffer getFingerprints(int sourceId) {
        return database.queryFirst(
                        "SELECT sightings FROM known WHERE source = ?",
                        row -> ByteBuffer.wrap(requireNonNullElse(row.getBytes(1), new byte[0])),
                        sourceId)
                .orElse(ByteBuffer.allocate(0));
    }
}
