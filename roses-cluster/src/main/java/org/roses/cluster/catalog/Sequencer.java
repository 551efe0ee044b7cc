package org.roses.cluster.catalog;

import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roses.cluster.kafka.PartitionProcessor;
import org.roses.cluster.kafka.StateKey;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.text.Checksum;
import org.roses.core.text.Fingerprint;

/** Orders catalog changes and assigns source ids. The cluster runs exactly one instance. */
@SuppressWarnings("NullAway.Init") // open() sets the state.
public final class Sequencer extends PartitionProcessor {
    private static final StateKey VERSION_KEY = StateKey.of('V');
    private static final StateKey SOURCE_COUNT_KEY = StateKey.of('N');
    private static final StateKey PART_COUNTS_KEY = StateKey.of('P');

    private final Clock clock;
    private TaskStateStore stateStore;

    public Sequencer(Clock clock) {
        super(Topic.COMMANDS, clock);
        this.clock = clock;
    }

    @Override
    protected void open(TaskStateStore store) {
        stateStore = store;
    }

    @Override
    protected void processMessage(MessageSerde.Message message, long offset) {
        CatalogRecord.Version lastVersion =
                stateStore.get(VERSION_KEY, CatalogRecord.Version.class).orElse(CatalogRecord.Version.NONE);
        long nextVersion = lastVersion.number() + 1;
        switch (message) {
            case CatalogCommand.Proposal proposal -> {
                boolean accepted = proposal.baseVersion() == lastVersion.statementVersion();
                if (accepted) {
                    CatalogRecord.Version version = new CatalogRecord.Version(
                            nextVersion, nextVersion, proposal.resultSetCount(), clock.millis());
                    publishVersion(proposal.records(), proposal.sourceKeys(), version);
                }
                sendMessage(Topic.RESULTS, new ResultLogRecord.ProposalResult(proposal.id(), accepted));
            }
            case CatalogCommand.ListMembers(String list, byte[] members, List<String> sourceKeys) -> {
                StateKey listKey = createKey('M', list);
                long membersHash = new Fingerprint().add(members).toLong();
                if (stateStore.getLong(listKey) != membersHash) {
                    stateStore.put(listKey, membersHash);
                    CatalogRecord.Version version = new CatalogRecord.Version(
                            nextVersion, lastVersion.statementVersion(), lastVersion.resultSetCount(), clock.millis());
                    CatalogRecord content = new CatalogRecord.Content(members);
                    publishVersion(Map.of(CatalogRecord.MEMBERS_PREFIX + list, content), sourceKeys, version);
                }
            }
            case ResultLogRecord record -> sendMessage(Topic.RESULTS, record);
            case CatalogRecord _, SourceMessage _, OperatorMessage _, VersionBarrier _, Fragment _ ->
                throw createUnexpectedMessageException(message);
        }
    }

    private void publishVersion(
            Map<String, CatalogRecord> proposedRecords, List<String> sourceKeys, CatalogRecord.Version version) {
        Map<String, CatalogRecord> records = new LinkedHashMap<>(proposedRecords);
        long sourceCount = stateStore.getLong(SOURCE_COUNT_KEY);
        // An import brings its own source ids.
        for (var imported : CatalogReplica.filterByPrefix(CatalogRecord.SOURCE_PREFIX, records)
                .entrySet()) {
            stateStore.putKey(createKey('S', imported.getKey()));
            sourceCount = Math.max(sourceCount, ((CatalogRecord.SourceId) imported.getValue()).id());
        }
        for (String sourceKey : sourceKeys) {
            StateKey stateKey = createKey('S', sourceKey);
            if (stateStore.getBytes(stateKey).isEmpty()) {
                stateStore.putKey(stateKey);
                records.put(
                        CatalogRecord.SOURCE_PREFIX + sourceKey,
                        new CatalogRecord.SourceId(Math.toIntExact(++sourceCount)));
            }
        }
        records.put(CatalogRecord.VERSION_KEY, version);
        stateStore.put(SOURCE_COUNT_KEY, sourceCount);
        stateStore.put(VERSION_KEY, version);
        CatalogTopicCodec.PartCounts partCounts = stateStore
                .get(PART_COUNTS_KEY, CatalogTopicCodec.PartCounts.class)
                .orElse(new CatalogTopicCodec.PartCounts(new HashMap<>()));
        records.forEach((key, record) -> CatalogTopicCodec.encodeRecord(
                key, record, partCounts, (topicKey, value) -> sendRecord(Topic.CATALOG, topicKey, value)));
        stateStore.put(PART_COUNTS_KEY, partCounts);
        sendMessage(Topic.RESULTS, new ResultLogRecord.CatalogVersion(records));
    }

    private static StateKey createKey(char prefix, String location) {
        return StateKey.of(prefix).appendLong(Fingerprint.of(location)).appendLong(Checksum.of(location));
    }
}
