package org.roses.cluster.serving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.cluster.catalog.CatalogProposalBuilder;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.message.CatalogRecord;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.SourceBindings;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.Source;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.Script;
import org.roses.store.DataDirectory;
import org.roses.store.ExportDao;
import org.roses.store.Store;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * The installation that a cluster imports.
 *
 * @param sourceIds the source ids, by the location keys that the sources have in the cluster
 * @param membersByList the encoded members of each OPML list, by location key
 * @param undeliveredNames the subscriptions that have pending items or dead letters
 */
public record ImportedState(
        Path directory,
        List<Script> scripts,
        Map<Identifier, String> feedKeys,
        Map<String, SourceBinding> sourceBindings,
        Map<String, Integer> sourceIds,
        Map<String, String> membersByList,
        List<Identifier> undeliveredNames,
        long installationId) {
    private static final String LIST_PREFIX = "opml:";

    /**
     * Reads the installation in {@code directory} and copies its files to {@code filesDirectory}. The installation may
     * be a single engine or a cluster node, and must not be running.
     */
    public static ImportedState of(Path directory, List<Script> scripts, Path filesDirectory, Logger logger) {
        if (!Files.isRegularFile(directory.resolve("roses.db"))) {
            throw new RosesException(directory + " has no roses.db. Pass a data directory to --import.");
        }
        try (DataDirectory dataDirectory = DataDirectory.open(directory);
                Store store = new Store(dataDirectory, Store.Batching.DEFAULT, logger);
                Stream<Path> paths = Files.walk(dataDirectory.getFilesDirectory())) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Path target =
                        filesDirectory.resolve(dataDirectory.getFilesDirectory().relativize(file));
                Files.createDirectories(requireNonNull(target.getParent()));
                Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
            Map<String, CatalogRecord> records = CatalogVersionApplier.loadRecords(store);
            List<Script> allScripts = new ArrayList<>();
            allScripts.add(new Script(
                    "(statements sent over HTTP)",
                    store.read(transaction -> transaction.statements().readScript())
                            + CatalogReplica.joinStatements(records),
                    filesDirectory,
                    Script.Owner.API));
            scripts.forEach(script ->
                    allScripts.add(new Script(script.getName(), script.getText(), filesDirectory, Script.Owner.API)));
            Map<Identifier, String> feedKeys = new HashMap<>();
            List<Identifier> undeliveredNames = new ArrayList<>();
            store.read(transaction -> transaction.feeds().findAll()).forEach((name, row) -> {
                feedKeys.put(name, row.key());
                if (name.isSubscription()
                        && !row.softDeleted()
                        && store.countPendingItems(name)
                                        + store.read(
                                                snapshot -> snapshot.outbox().countDeadLetters(name))
                                > 0) {
                    undeliveredNames.add(name);
                }
            });
            Map<String, SourceBinding> sourceBindings =
                    store.read(transaction -> transaction.sources().getBindings(filesDirectory));
            CatalogReplica.filterByPrefix(CatalogRecord.BINDING_PREFIX, records)
                    .forEach((key, record) -> sourceBindings.put(
                            key, SourceBinding.decode(((CatalogRecord.Content) record).bytes(), filesDirectory)));
            Map<String, Integer> sourceIds = readSourceIds(store, sourceBindings, scripts);
            Map<String, String> membersByList = new HashMap<>();
            sourceIds.forEach((key, id) -> {
                if (key.startsWith(LIST_PREFIX)) {
                    byte[] members =
                            records.get(CatalogRecord.MEMBERS_PREFIX + key) instanceof CatalogRecord.Content content
                                    ? content.bytes()
                                    : store.getFingerprints(id).array();
                    membersByList.put(key, new String(members, UTF_8));
                }
            });
            return new ImportedState(
                    directory,
                    allScripts,
                    feedKeys,
                    sourceBindings,
                    sourceIds,
                    membersByList,
                    undeliveredNames,
                    store.getInstallationId());
        } catch (IOException exception) {
            throw new RosesException(
                    "the files of " + directory + " cannot be copied: " + RosesException.getReason(exception),
                    exception);
        }
    }

    /** A file in the directory of one of {@code scripts} passes its source id to its copy under {@code files/}. */
    private static Map<String, Integer> readSourceIds(
            Store store, Map<String, SourceBinding> bindings, List<Script> scripts) {
        Map<String, String> currentKeys = new HashMap<>();
        bindings.values()
                .forEach(binding -> currentKeys.put(
                        binding.sourceId().key(), binding.location().key()));
        Map<String, Integer> oldIds = store.read(snapshot -> new ExportDao(snapshot).getSourceIds());
        Map<String, Integer> sourceIds = new HashMap<>(oldIds);
        for (Script script : scripts) {
            Pattern filePattern =
                    Pattern.compile("^(" + LIST_PREFIX + ")?" + Pattern.quote(script.getDirectory() + File.separator));
            oldIds.forEach((key, id) -> {
                Matcher matcher = filePattern.matcher(currentKeys.getOrDefault(key, key));
                if (matcher.find()
                        && sourceIds.containsKey(key)
                        && sourceIds.putIfAbsent(matcher.replaceFirst("$1files/"), id) == null) {
                    sourceIds.remove(key);
                }
            });
        }
        return sourceIds;
    }

    /** Sends the stored data. {@code diff} is the result of {@link #addToProposal}. */
    void sendData(CatalogDiff diff, RequestReplyClient requestClient, TopicLayout layout) {
        SourceBindings bindings = new SourceBindings();
        sourceBindings.forEach((key, binding) -> bindings.setBinding(key, Optional.of(binding)));
        diff.sourceBindings().forEach(bindings::setBinding);
        Map<Integer, Integer> partitionsBySourceId = new HashMap<>();
        for (Source source : diff.sources()) {
            ByteBuffer members =
                    UTF_8.encode(membersByList.getOrDefault(source.location().key(), ""));
            Stream.concat(
                            Stream.of(source.location()),
                            OpmlMembers.decodeLocations(source.location(), members).stream()
                                    .map(bindings::getSourceId))
                    .filter(location -> sourceIds.containsKey(location.key()))
                    .forEach(location ->
                            partitionsBySourceId.put(sourceIds.get(location.key()), layout.getPartition(location)));
        }
        try (DataDirectory dataDirectory = DataDirectory.open(directory);
                Store store = new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER)) {
            new ImportSender(requestClient, partitionsBySourceId).sendStore(store, getSubscriptions(diff));
        }
    }

    private static List<Identifier> getSubscriptions(CatalogDiff diff) {
        return diff.definitions().stream()
                .map(Definition::getName)
                .filter(Identifier::isSubscription)
                .toList();
    }

    CatalogDiff addToProposal(CatalogProposalBuilder builder, TopicLayout layout) {
        builder.putContent(CatalogRecord.INSTALLATION_KEY, Long.toString(installationId));
        sourceBindings.forEach((key, binding) -> builder.importBinding(key, binding.withoutParent()));
        CatalogDiff diff = builder.addScripts(scripts, feedKeys, layout);
        diff.sources().stream()
                .map(Source::location)
                .filter(list -> membersByList.containsKey(list.key()))
                .forEach(list -> builder.importMembers(list, requireNonNull(membersByList.get(list.key()))));
        Set<Identifier> missingNames = new TreeSet<>(undeliveredNames);
        getSubscriptions(diff).forEach(missingNames::remove);
        if (!missingNames.isEmpty()) {
            throw new RosesException("import failed: these subscriptions have undelivered items, but no statement"
                    + " declares them: "
                    + String.join(", ", Lists.map(List.copyOf(missingNames), Identifier::getFoldedName))
                    + ". Pass the scripts that were used with " + directory + ".");
        }
        List<String> missingFiles = diff.sources().stream()
                .map(source -> source.currentLocation().document())
                .filter(location -> location instanceof Location.File file && !Files.exists(file.path()))
                .map(Location::toString)
                .toList();
        if (!missingFiles.isEmpty()) {
            throw new RosesException("import failed: the old data directory lacks " + String.join(", ", missingFiles)
                    + ". Copy the scripts' files there.");
        }
        return diff;
    }
}
