package org.roses.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.CatalogRecord;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.feed.Secrets;
import org.roses.core.settings.ByteSizes;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.SourcePosition;
import org.roses.engine.catalog.FeedAssignment;
import org.roses.engine.catalog.ResultSetAllocator;

/** Builds the records of a catalog proposal. Used only on the thread that updates the {@link CatalogReplica}. */
public final class CatalogProposalBuilder {
    private final CatalogReplica catalogReplica;
    private final Map<String, CatalogRecord> records = new LinkedHashMap<>();
    private final Map<Identifier, Optional<CatalogRecord.Placement>> placements = new HashMap<>();
    private final List<String> sourceKeys = new ArrayList<>();
    private final long baseVersion;
    private int resultSetCount;

    public CatalogProposalBuilder(CatalogReplica catalogReplica) {
        this.catalogReplica = catalogReplica;
        this.baseVersion = catalogReplica.getVersion().statementVersion();
        this.resultSetCount = catalogReplica.getVersion().resultSetCount();
    }

    public void putContent(String key, String text) {
        records.put(key, new CatalogRecord.Content(text.getBytes(UTF_8)));
    }

    /**
     * Adds {@code scripts} and the files that changed on this node. A new feed reuses its key from
     * {@code existingKeys}, if present.
     *
     * @throws ScriptException with all errors in the scripts
     */
    public CatalogDiff addScripts(List<Script> scripts, Map<Identifier, String> existingKeys, TopicLayout layout) {
        Catalog catalog = catalogReplica.getCatalogState().getCatalog();
        Map<String, CatalogRecord> files = catalogReplica.getSharedFiles().findLocalChanges(catalog::getOutputPaths);
        records.putAll(files);
        checkTotalFileSize(files, scripts.getFirst());
        CatalogDiff diff = CatalogReplica.filterByPrefix(CatalogRecord.FILE_PREFIX, files).keySet().stream()
                        .anyMatch(catalogReplica.getSharedFiles()::containsFile)
                ? prepareWithSearchSources(scripts, catalog)
                : catalog.prepareUpdate(scripts);
        addDiff(diff, existingKeys, layout);
        return diff;
    }

    private static void checkTotalFileSize(Map<String, CatalogRecord> files, Script script) {
        long totalBytes = 0;
        for (Map.Entry<String, CatalogRecord> file :
                CatalogReplica.filterByPrefix(CatalogRecord.FILE_PREFIX, files).entrySet()) {
            totalBytes += file.getValue() instanceof CatalogRecord.Content(byte[] bytes) ? bytes.length : 0;
            if (totalBytes > SharedFiles.MAX_BYTES) {
                throw new ScriptException(List.of(new Diagnostic(
                        new SourcePosition(script, 0),
                        "With files/" + file.getKey() + ", the files changed on this node exceed "
                                + ByteSizes.formatSize(SharedFiles.MAX_BYTES) + ". Move some out of files/.")));
            }
        }
    }

    /** An edited file may be an SSDL description, so every search source that is not dropped is registered again. */
    private CatalogDiff prepareWithSearchSources(List<Script> scripts, Catalog catalog) {
        Set<Identifier> dropped = new HashSet<>();
        try {
            catalog.prepareUpdate(scripts).dropped().forEach(declaration -> dropped.add(declaration.name()));
        } catch (ScriptException _) {
            // The scripts may depend on the edited description. Any other error is thrown again below.
        }
        List<Declaration> searchDeclarations = catalog.getDeclarations()
                .filter(declaration -> declaration instanceof Declaration.OfSource source
                        && source.location() instanceof Location.Search
                        && !dropped.contains(source.name()))
                .toList();
        Script searchScript = catalogReplica.createScript(
                searchDeclarations.stream().map(Declaration::getText).collect(joining(";\n")));
        return catalog.prepareReplacement(
                Lists.map(searchDeclarations, Declaration::name),
                Stream.concat(scripts.stream(), Stream.of(searchScript)).toList());
    }

    private void addDiff(CatalogDiff diff, Map<Identifier, String> importedKeys, TopicLayout layout) {
        ResultSetAllocator allocator = new ResultSetAllocator(diff, resultSetCount);
        Set<Identifier> declared =
                diff.declared().stream().map(Declaration::name).collect(Collectors.toSet());
        diff.getRemovedDeclarations()
                .forEach(removed -> records.put(
                        CatalogRecord.STATEMENT_PREFIX + removed.name().getKey(), new CatalogRecord.Tombstone()));
        for (Definition definition : diff.definitions()) {
            Identifier name = definition.getName();
            Optional<CatalogRecord.Placement> placement = definition.isFeed()
                    ? Optional.of(computePlacement(definition, allocator, importedKeys, layout))
                    : Optional.empty();
            placements.put(name, placement);
            if (declared.contains(name) || !placement.equals(catalogReplica.findPlacement(name))) {
                putStatement(definition.declaration(), placement);
            }
        }
        resultSetCount = allocator.getResultSetCount();
        diff.sources().forEach(source -> sourceKeys.add(source.location().key()));
        diff.sourceBindings().forEach(this::putBinding);
    }

    /** Adds a binding of another installation, so that a source that has moved keeps its id and its item ids. */
    public void importBinding(String key, SourceBinding binding) {
        catalogReplica.getCatalogState().setSourceBinding(key, Optional.of(binding));
        putBinding(key, Optional.of(binding));
    }

    /** Adds the encoded {@code members} that an OPML list has in another installation. */
    public void importMembers(Location list, String members) {
        putContent(CatalogRecord.MEMBERS_PREFIX + list.key(), members);
        OpmlMembers.decodeLocations(list, UTF_8.encode(members)).forEach(member -> sourceKeys.add(member.key()));
    }

    /** Adds the source ids of another installation, by location key. Fails unless the cluster is unused. */
    public void importSourceIds(Map<String, Integer> sourceIds) {
        if (resultSetCount > 0
                || !sourceIds
                        .entrySet()
                        .containsAll(catalogReplica.getSourceIds().entrySet())) {
            throw new RosesException("import failed: the cluster has had other sources or feeds. Set cluster.name to"
                    + " another name, and choose a new directory with --data.");
        }
        sourceIds.forEach((key, id) -> records.put(CatalogRecord.SOURCE_PREFIX + key, new CatalogRecord.SourceId(id)));
    }

    private void putBinding(String key, Optional<SourceBinding> binding) {
        records.put(
                CatalogRecord.BINDING_PREFIX + key,
                binding.isPresent()
                        ? new CatalogRecord.Content(binding.get().encode())
                        : new CatalogRecord.Tombstone());
        binding.ifPresent(present -> sourceKeys.add(present.sourceId().key()));
    }

    private CatalogRecord.Placement computePlacement(
            Definition feed, ResultSetAllocator allocator, Map<Identifier, String> importedKeys, TopicLayout layout) {
        Optional<CatalogRecord.Placement> current = catalogReplica.findPlacement(feed.getName());
        FeedAssignment assignment = allocator.allocateFeed(
                feed,
                current.map(placement -> new ResultSetAllocator.Previous(
                                placement.key(),
                                placement.resultSetId(),
                                getDefinition(feed.getName()).digest()))
                        // An imported feed brings its key, but no results.
                        .or(() -> Optional.ofNullable(importedKeys.get(feed.getName()))
                                .map(key -> new ResultSetAllocator.Previous(key, -1, ~feed.digest()))));
        return current.filter(placement -> placement.resultSetId() == assignment.resultSetId())
                .orElseGet(() -> new CatalogRecord.Placement(
                        assignment.resultSetId(), assignPartition(feed.declaration(), layout), assignment.key()));
    }

    private void putStatement(Declaration declaration, Optional<CatalogRecord.Placement> placement) {
        records.put(
                CatalogRecord.STATEMENT_PREFIX + declaration.name().getKey(),
                new CatalogRecord.Statement(declaration.getText(), placement));
    }

    private Definition getDefinition(Identifier name) {
        return catalogReplica
                .getCatalogState()
                .getCatalog()
                .findDefinition(name)
                .orElseThrow();
    }

    /** Does nothing if {@code feed} does not exist. */
    public void replaceKey(Identifier feed) {
        catalogReplica
                .findPlacement(feed)
                .ifPresent(current -> putStatement(
                        getDefinition(feed).declaration(),
                        Optional.of(new CatalogRecord.Placement(
                                current.resultSetId(), current.assignedPartition(), Secrets.generateSecret()))));
    }

    public boolean isEmpty() {
        return records.isEmpty();
    }

    /** May be called on any thread. */
    public CatalogCommand.Proposal buildProposal(long id) {
        return new CatalogCommand.Proposal(id, baseVersion, resultSetCount, records, sourceKeys);
    }

    /**
     * Returns the partition of the first referenced feed that has one. Otherwise feeds whose last windows have the same
     * text get the same partition, so that they share those windows.
     */
    private int assignPartition(Declaration feed, TopicLayout layout) {
        List<CatalogRecord.Placement> dependencies = new ArrayList<>();
        feed.expression().forEachLeaf(leaf -> {
            if (leaf instanceof PlanNode.Reference reference) {
                placements
                        .getOrDefault(reference.name(), catalogReplica.findPlacement(reference.name()))
                        .filter(CatalogRecord.Placement::hasAssignedPartition)
                        .ifPresent(dependencies::add);
            }
        });
        if (!dependencies.isEmpty()) {
            return dependencies.get(0).assignedPartition();
        }
        Optional<PlanNode.Window> window = feed.expression()
                .streamReachableNodes(false, _ -> Optional.empty())
                .filter(PlanNode.Join.class::isInstance)
                .map(join -> ((PlanNode.Join) join).window())
                .findFirst();
        return feed.expression().isStateful()
                ? layout.getPartition(window.map(last -> last.toString().toLowerCase(Locale.ROOT))
                        .orElse(feed.name().getKey()))
                : CatalogRecord.Placement.NO_PARTITION;
    }
}
