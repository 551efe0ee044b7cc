package org.roses.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.cluster.message.CatalogRecord;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.Source;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.Script;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.catalog.FeedAssignment;
import org.slf4j.Logger;

/** Decodes the catalog's Kafka records into catalog versions. The catalog thread modifies it. */
public final class CatalogReplica implements CatalogVersion.SourceDirectory {
    private final Map<Identifier, CatalogRecord.Placement> placements = new HashMap<>();
    private final Map<String, Integer> sourceIds = new HashMap<>();
    private final Map<String, ByteBuffer> membersByList = new HashMap<>();
    private final Map<String, Location> listsByKey = new HashMap<>();
    private final CatalogState catalogState;
    private final SharedFiles files;
    private volatile CatalogRecord.Version version = CatalogRecord.Version.NONE;
    private volatile Optional<String> token = Optional.empty();

    /** Records, the effect of their statements on the catalog, and by name the new placement of each of those statements. */
    public record PreparedUpdate(
            Map<String, CatalogRecord> records,
            CatalogDiff diff,
            Map<Identifier, Optional<CatalogRecord.Placement>> placements) {}

    /** {@code threadName} names the catalog thread that this creates. */
    public CatalogReplica(Path files, String threadName, Logger logger) {
        // Statements cannot read environment variables, which could differ between nodes.
        this.catalogState = new CatalogState(Map.of(), new ConfinedExecutor(threadName, logger));
        this.files = new SharedFiles(files);
    }

    /** Returns the records whose keys start with {@code prefix}, by the rest of their keys. */
    public static Map<String, CatalogRecord> filterByPrefix(String prefix, Map<String, CatalogRecord> records) {
        Map<String, CatalogRecord> matching = new LinkedHashMap<>();
        records.forEach((key, record) -> {
            if (key.startsWith(prefix)) {
                matching.put(key.substring(prefix.length()), record);
            }
        });
        return matching;
    }

    /** Returns the statements among {@code records} as one script. */
    public static String joinStatements(Map<String, CatalogRecord> records) {
        return records.values().stream()
                .filter(CatalogRecord.Statement.class::isInstance)
                .map(record -> ((CatalogRecord.Statement) record).text())
                .collect(joining(";\n"));
    }

    /** Applies the files and source bindings among {@code records}, on which the statements depend, and changes nothing else. */
    public PreparedUpdate prepareUpdate(Map<String, CatalogRecord> records) {
        files.applyRecords(filterByPrefix(CatalogRecord.FILE_PREFIX, records));
        filterByPrefix(CatalogRecord.BINDING_PREFIX, records)
                .forEach((key, record) -> catalogState.setSourceBinding(
                        key,
                        record instanceof CatalogRecord.Content(byte[] bytes)
                                ? Optional.of(SourceBinding.decode(bytes, files.getDirectory()))
                                : Optional.empty()));
        Map<Identifier, Optional<CatalogRecord.Placement>> newPlacements = new LinkedHashMap<>();
        filterByPrefix(CatalogRecord.STATEMENT_PREFIX, records)
                .forEach((key, record) -> newPlacements.put(
                        Identifier.ofKey(key),
                        record instanceof CatalogRecord.Statement statement
                                ? statement.placement()
                                : Optional.empty()));
        CatalogDiff diff = catalogState
                .getCatalog()
                .prepareReplacement(newPlacements.keySet(), List.of(createScript(joinStatements(records))));
        return new PreparedUpdate(records, diff, newPlacements);
    }

    /** Returns the key and result set that a feed has after {@code update}. */
    public FeedAssignment getAssignment(PreparedUpdate update, Identifier feed) {
        CatalogRecord.Placement placement =
                update.placements().getOrDefault(feed, findPlacement(feed)).orElseThrow();
        return new FeedAssignment(placement.key(), placement.resultSetId(), false);
    }

    /** Accepts the update that was prepared last. The caller must apply the result to the {@link #getCatalogState state}. */
    public CatalogVersion acceptUpdate(PreparedUpdate update) {
        CatalogDiff diff = update.diff();
        Map<Identifier, FeedAssignment> assignments = diff.definitions().stream()
                .filter(Definition::isFeed)
                .collect(Collectors.toMap(Definition::getName, feed -> getAssignment(update, feed.getName())));
        update.placements().forEach((name, placement) -> placements.compute(name, (_, _) -> placement.orElse(null)));
        filterByPrefix(CatalogRecord.SOURCE_PREFIX, update.records())
                .forEach((key, record) -> sourceIds.put(key, ((CatalogRecord.SourceId) record).id()));
        Map<String, CatalogRecord> memberRecords = filterByPrefix(CatalogRecord.MEMBERS_PREFIX, update.records());
        memberRecords.forEach(
                (key, record) -> membersByList.put(key, ByteBuffer.wrap(((CatalogRecord.Content) record).bytes())));
        diff.unusedSources().forEach(location -> listsByKey.remove(location.key()));
        diff.sources().stream()
                .filter(Source::isList)
                .forEach(list -> listsByKey.put(list.location().key(), list.location()));
        if (update.records().get(CatalogRecord.TOKEN_KEY) instanceof CatalogRecord.Content content) {
            token = Optional.of(new String(content.bytes(), UTF_8));
        }
        version = (CatalogRecord.Version) update.records().getOrDefault(CatalogRecord.VERSION_KEY, version);
        List<Location> changedLists = memberRecords.keySet().stream()
                .flatMap(key -> Stream.ofNullable(listsByKey.get(key)))
                .toList();
        return new CatalogVersion(diff, assignments, changedLists, this, version.timestamp());
    }

    @Override
    public int getSourceId(Location source) {
        return requireNonNull(sourceIds.get(source.key()));
    }

    @Override
    public Map<Location, List<String>> getMembers(Location list) {
        return OpmlMembers.decodeMembers(list, membersByList.getOrDefault(list.key(), ByteBuffer.allocate(0)));
    }

    public Optional<Location> findList(String key) {
        return Optional.ofNullable(listsByKey.get(key));
    }

    public CatalogState getCatalogState() {
        return catalogState;
    }

    /** Returns the partition that runs a feed, if the feed has or reads a join or {@code distinct}. */
    public OptionalInt findPartition(Identifier feed) {
        return findPlacement(feed).filter(CatalogRecord.Placement::hasAssignedPartition).stream()
                .mapToInt(CatalogRecord.Placement::assignedPartition)
                .findAny();
    }

    public Optional<CatalogRecord.Placement> findPlacement(Identifier feed) {
        return Optional.ofNullable(placements.get(feed));
    }

    /** May be called on any thread. */
    public CatalogRecord.Version getVersion() {
        return version;
    }

    /** May be called on any thread. */
    public Optional<String> getToken() {
        return token;
    }

    Script createScript(String statements) {
        return new Script("(the cluster's statements)", statements, files.getDirectory(), Script.Owner.API);
    }

    Map<String, Integer> getSourceIds() {
        return sourceIds;
    }

    SharedFiles getSharedFiles() {
        return files;
    }
}
