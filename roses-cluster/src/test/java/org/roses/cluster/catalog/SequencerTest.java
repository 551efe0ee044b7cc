package org.roses.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.cluster.kafka.ProcessorDriver;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.CatalogRecord.SourceId;
import org.roses.cluster.message.CatalogRecord.Version;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.Lists;
import org.roses.core.fixtures.ManualClock;

class SequencerTest {
    private final ManualClock clock = new ManualClock();
    private ProcessorDriver driver;

    @BeforeEach
    void startSequencer(@TempDir Path directory) {
        driver = new ProcessorDriver(Topic.COMMANDS, directory, () -> new Sequencer(clock));
    }

    @AfterEach
    void stopSequencer() {
        driver.close();
    }

    private void sendProposal(long requestId, long baseVersion, String... sourceKeys) {
        driver.sendMessage(new CatalogCommand.Proposal(requestId, baseVersion, 7, Map.of(), List.of(sourceKeys)));
    }

    private void sendMembers(String member) {
        driver.sendMessage(new CatalogCommand.ListMembers("list", member.getBytes(UTF_8), List.of(member)));
    }

    private Version createVersion(long number, long statementVersion) {
        return new Version(number, statementVersion, 7, clock.millis());
    }

    /** Returns the records with {@code prefix} of each unread catalog version. */
    private List<Map<String, CatalogRecord>> readVersions(String prefix) {
        return Lists.map(
                driver.readMessages(Topic.RESULTS, ResultLogRecord.CatalogVersion.class),
                version -> CatalogReplica.filterByPrefix(prefix, version.records()));
    }

    @Test
    void publishesRecordsBeforeVersionAndVersionBeforeResult() {
        driver.sendMessage(new CatalogCommand.Proposal(
                11, 0, 7, Map.of("statement:f", new CatalogRecord.Tombstone()), List.of("a")));
        assertThat(driver.readRecords(Topic.CATALOG))
                .extracting(record -> record.key, record -> record.value == null)
                .containsExactly(tuple("statement:f", true), tuple("source:a", false), tuple("version", false));
        assertThat(driver.readMessages(Topic.RESULTS))
                .containsExactly(
                        new ResultLogRecord.CatalogVersion(Map.of(
                                "statement:f", new CatalogRecord.Tombstone(),
                                "source:a", new SourceId(1),
                                "version", createVersion(1, 1))),
                        new ResultLogRecord.ProposalResult(11, true));
    }

    @Test
    void rejectsStaleProposalWithoutAssigningSourceIds() {
        sendProposal(11, 0);
        driver.readRecords(Topic.CATALOG);
        driver.readRecords(Topic.RESULTS);
        sendProposal(12, 0, "a");
        assertThat(driver.readMessages(Topic.RESULTS)).containsExactly(new ResultLogRecord.ProposalResult(12, false));
        assertThat(driver.readRecords(Topic.CATALOG)).isEmpty();
        sendProposal(13, 1, "b");
        assertThat(readVersions("source:")).containsExactly(Map.of("b", new SourceId(1)));
    }

    @Test
    void assignsEachSourceIdOnceAcrossRestart() {
        sendProposal(11, 0, "a", "b");
        driver.restartProcessor();
        sendProposal(12, 1, "b", "c");
        sendMembers("d");
        assertThat(readVersions("source:"))
                .containsExactly(
                        Map.of("a", new SourceId(1), "b", new SourceId(2)),
                        Map.of("c", new SourceId(3)),
                        Map.of("d", new SourceId(4)));
    }

    @Test
    void changedListMembersCreateVersionThatKeepsProposalsValid() {
        sendProposal(11, 0);
        sendMembers("a");
        driver.restartProcessor();
        sendMembers("a");
        sendMembers("b");
        sendProposal(12, 1);
        assertThat(readVersions(""))
                .extracting(records -> records.get("version"))
                .containsExactly(createVersion(1, 1), createVersion(2, 1), createVersion(3, 1), createVersion(4, 4));
    }

    @Test
    void forwardsResultLogRecords() {
        ResultLogRecord response = new ResultLogRecord.RefreshResponse(11, 1, Optional.empty());
        driver.sendMessage(response);
        assertThat(driver.readMessages(Topic.RESULTS)).containsExactly(response);
    }

    @Test
    void failsOnMessageOfOtherTopic() {
        assertThatThrownBy(() -> driver.sendMessage(new VersionBarrier(1)))
                .hasRootCauseMessage("partition 0 of the commands topic has an unexpected VersionBarrier record");
    }
}
