package org.roses.cluster.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.feed.HubSubscription;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Lease;
import org.roses.core.source.PollResult;
import org.roses.core.source.Secret;
import org.roses.core.source.SourceState;
import org.roses.core.text.Body;
import org.roses.dissemination.dispatch.RetryState;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.store.ExportedRow;
import org.roses.store.SourceDao;
import tools.jackson.dataformat.cbor.CBORMapper;

/**
 * Every later version must be able to read the records stored in Kafka. Never change a line of the fixture; add a line
 * for each new record type.
 */
class MessageSerdeTest {
    private static final Path FIXTURE = Path.of("src/test/resources/messages-1.txt");

    private static List<MessageSerde.Message> createSamples() {
        StreamItem item = ItemBuilder.item("Lava").buildStreamItem();
        MatchResult matchResult =
                new MatchResult(new int[] {3}, Map.of(new JoinMatch("j", List.of(item.position())), IntList.of(3)));
        Identifier name = Identifier.ofKey("S:s");
        Map<String, CatalogRecord> records = Map.of(
                "a",
                new CatalogRecord.Statement("text", Optional.of(new CatalogRecord.Placement(1, 2, "key"))),
                "b",
                new CatalogRecord.SourceId(3),
                "c",
                new CatalogRecord.Content(new byte[] {4}),
                "d",
                new CatalogRecord.Tombstone(),
                "e",
                new CatalogRecord.Version(5, 4, 3, 2));
        return List.of(
                new VersionBarrier(1),
                new CatalogCommand.Proposal(1, 2, 3, records, List.of("s")),
                new CatalogCommand.ListMembers("l", new byte[] {1}, List.of("s")),
                new SourceMessage.PollCommit(
                        1,
                        2,
                        3,
                        4,
                        SourceState.INITIAL,
                        Optional.of(new SourceMessage.PollChanges(
                                List.of(0),
                                List.of(item.item()),
                                List.of(new PollResult.Edit(5, item.item())),
                                Optional.of(FeedMetadata.NONE),
                                new SourceMessage.PagePatch(1, Map.of(0, new byte[] {6})),
                                7))),
                new SourceMessage.RefreshRequest(1, 2, 3, true),
                new SourceMessage.AddedToList(1, 2),
                new SourceMessage.SourcesPreviewed(1, List.of(2)),
                new OperatorMessage.RoutedItems(1, 2, 3, true, List.of(item)),
                new OperatorMessage.BackfillItems(1, List.of(new OperatorMessage.BackfillItem(item, matchResult))),
                new OperatorMessage.StartBackfill(1, List.of(2), 3),
                new ResultLogRecord.CatalogVersion(records),
                new ResultLogRecord.ProposalResult(1, true),
                new ResultLogRecord.RefreshResponse(
                        1, 2, Optional.of(new PollResult.Summary(SourceState.INITIAL, "changed", 3, 4))),
                new ResultLogRecord.Watermark(1, 2, 3),
                new ResultLogRecord.PollCompleted(1, SourceState.INITIAL, Optional.empty()),
                new ResultLogRecord.FilterResults(
                        1, 2, List.of(new ResultLogRecord.Match(item, ChangeKind.EDITED, new int[] {3})), Set.of(4)),
                new ResultLogRecord.OperatorResults(
                        1,
                        2,
                        List.of(new OperatorResult(3, matchResult, OperatorResult.NotificationMode.AS_STORED)),
                        Map.of(4, 5L)),
                new ResultLogRecord.BackfillCompleted(List.of(1)),
                new ResultLogRecord.ScheduleUpdate(Map.of(1, 2L)),
                new ResultLogRecord.RetainedItems(1, new long[] {2}),
                new ResultLogRecord.RetentionCompleted(1, 2),
                new ResultLogRecord.DeliveryClaim(1, name, 2),
                new ResultLogRecord.DeliveryCompleted(1, name, 2, 3, true),
                new ResultLogRecord.RetryStateChanged(1, name, new RetryState(2, 3, "error")),
                new ResultLogRecord.RetryRequest(name),
                new ResultLogRecord.HubSubscriptionChanged(
                        1,
                        new HubSubscription(
                                Location.Remote.parse("https://reader.example/").orElseThrow(),
                                "topic",
                                new Identifier("f"),
                                "atom",
                                "key",
                                "secret",
                                2,
                                item.position()),
                        true),
                new SourceMessage.LookupRequest(1, 2, 3, 4, List.of(name), List.of(item)),
                new SourceMessage.LookupResponse(1, 2, 3, 4),
                new SourceMessage.PushRequest(1, 2, 3, new byte[] {4}, "text/xml"),
                new ResultLogRecord.LeaseChanged(
                        1,
                        "https://news.example/",
                        Optional.of(new Lease(new DocumentSnapshot.Hub("hub", "topic"), "token", "secret", 2, 3, 4))),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.Claim(2, 3)),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.Acknowledge(2, 3, true)),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.Release(2)),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.MoveToDeadLetters(2, 3, "error")),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.ReplayDeadLetters(OptionalLong.of(2), 3)),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.DiscardDeadLetters(OptionalLong.empty())),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.Disable(2)),
                new ResultLogRecord.OutboxChanged(1, name, new OutboxCommand.Enable()),
                new Fragment(1, 2, 3, true, new byte[] {4}),
                new ResultLogRecord.RowsImported(
                        1,
                        List.of(
                                new ExportedRow.SourceRow(
                                        2,
                                        SourceState.INITIAL,
                                        new byte[] {3},
                                        FeedMetadata.NONE,
                                        List.of(new Secret("secret")),
                                        List.of(new SourceDao.FormerMember(2, 4, 5, List.of("title")))),
                                new ExportedRow.ItemRow(item, 6, "urn:original"),
                                new ExportedRow.MetadataRow("name", new byte[] {7}))),
                new OperatorMessage.StartListBackfill(
                        1, List.of(2), 3, List.of(new SourceDao.FormerMember(4, 5, 6, List.of("title")))));
    }

    @Test
    void replayedItemKeepsItsStoredName() {
        byte[] stored = MessageSerde.serialize("AGAIN");
        assertThat(MessageSerde.serialize(ChangeKind.REPLAYED)).isEqualTo(stored);
        assertThat(MessageSerde.deserialize(stored, ChangeKind.class)).isEqualTo(ChangeKind.REPLAYED);
    }

    @Test
    void messagesAreWrittenWithTheStoredNames() throws IOException {
        CBORMapper mapper = new CBORMapper();
        assertThat(Lists.map(createSamples(), sample -> mapper.readTree(MessageSerde.serialize(sample))))
                .isEqualTo(Lists.map(
                        Files.readAllLines(FIXTURE),
                        line -> mapper.readTree(Base64.getDecoder().decode(line))));
    }

    @Test
    void deserializesStoredMessagesCompletely() throws IOException {
        assertThat(Lists.map(
                        Files.readAllLines(FIXTURE),
                        line -> MessageSerde.deserialize(Base64.getDecoder().decode(line), MessageSerde.Message.class)))
                .usingRecursiveComparison()
                .withEqualsForType(Body::equals, Body.class)
                .isEqualTo(createSamples());
        assertThat(createSamples())
                .extracting(sample -> (Object) sample.getClass())
                .containsAll(Stream.of(
                                CatalogCommand.class, SourceMessage.class, OperatorMessage.class, ResultLogRecord.class)
                        .flatMap(MessageSerdeTest::streamRecordTypes)
                        .toList());
    }

    private static Stream<Class<?>> streamRecordTypes(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(MessageSerdeTest::streamRecordTypes)
                : Stream.of(type);
    }

    @Test
    void roundTripsLongKeysAndUnpairedSurrogates() {
        ResultLogRecord.CatalogVersion catalogVersion = new ResultLogRecord.CatalogVersion(
                Map.of("k".repeat(60_000), new CatalogRecord.Statement("a\ud83d", Optional.empty())));
        assertThat(MessageSerde.deserialize(
                                MessageSerde.serialize(catalogVersion), ResultLogRecord.CatalogVersion.class)
                        .records())
                .containsEntry("k".repeat(60_000), new CatalogRecord.Statement("a\ufffd", Optional.empty()));
    }

    @Test
    void splitsListByElementSize() {
        assertThat(MessageSerde.splitBySize(List.of(3, 2, 9, 1, 1), megabytes -> (long) megabytes << 20))
                .containsExactly(List.of(3, 2), List.of(9), List.of(1, 1));
    }

    @Test
    void rejectsUnknownRecordType() {
        ConsumerRecord<String, byte[]> record =
                new ConsumerRecord<>("roses-polls", 3, 41, "", MessageSerde.serialize(Map.of("@type", "Later")));
        assertThatThrownBy(() -> MessageSerde.deserialize(record.value(), MessageSerde.Message.class, record))
                .hasMessage("this version of ROSES cannot deserialize the record at offset 41 of topic roses-polls"
                        + " partition 3 (type Later, 14 bytes). Upgrade this node");
    }

    @Test
    void namesExpectedTypeOfMalformedRecord() {
        assertThatThrownBy(() -> MessageSerde.deserialize(new byte[] {-65}, CatalogRecord.class, "roses-catalog", 0, 7))
                .hasMessageContaining("offset 7 of topic roses-catalog partition 0 (type CatalogRecord, 1 bytes)");
    }
}
