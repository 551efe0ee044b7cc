package org.roses.cluster.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.roses.core.fixtures.ItemBuilder.item;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.acquisition.polling.Poller;
import org.roses.cluster.kafka.ProcessorDriver;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.ResultLogRecord.FilterResults;
import org.roses.cluster.message.ResultLogRecord.RefreshResponse;
import org.roses.cluster.message.ResultLogRecord.Watermark;
import org.roses.cluster.message.SourceMessage;
import org.roses.cluster.message.SourceMessage.LookupResponse;
import org.roses.cluster.message.SourceMessage.PollCommit;
import org.roses.cluster.message.VersionBarrier;
import org.roses.cluster.source.SourceTask;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Lease;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.engine.pipeline.ChangeKind;

class SourceTaskTest extends TaskTestBase {
    private final LoopbackHttpServer site = new LoopbackHttpServer();

    @BeforeEach
    void startTask() {
        executeStatements(
                "register feed " + site.serveDocument("/a", createRss()) + " as a;"
                        + "create feed lava from a where title contains 'lava'",
                1);
        driver = new ProcessorDriver(
                Topic.POLLS, directory, () -> new SourceTask(partitionPoller, filterStage, context, meters));
    }

    @AfterEach
    void stopSite() {
        site.close();
    }

    /** Sends a poll of source {@code a} with one new item for each title. */
    private void sendPoll(long revision, String... titles) {
        List<Item> items =
                Stream.of(titles).map(title -> item(title).id(title).build()).toList();
        sendPoll(revision, SourceState.INITIAL, items);
    }

    private void sendPoll(long revision, SourceState state, List<Item> items) {
        SourceMessage.PagePatch patch = new SourceMessage.PagePatch(0, Map.of());
        SourceMessage.PollChanges changes =
                new SourceMessage.PollChanges(List.of(), items, List.of(), Optional.empty(), patch, Long.MAX_VALUE);
        driver.sendMessage(new PollCommit(1, 0, getSourceId("a"), revision, state, Optional.of(changes)));
    }

    /** Passes the poll and then the response that {@code request} causes to the task. */
    private RefreshResponse processRequest(SourceMessage request) {
        driver.sendMessage(request);
        driver.sendMessage(sender.awaitMessage(PollCommit.class));
        RefreshResponse response = sender.awaitMessage(RefreshResponse.class);
        driver.sendMessage(response);
        return response;
    }

    /** Polls a document that names a hub, and discards the results. */
    private void runInitialPoll() {
        String links = "<link rel='hub' href='/hub'/><link rel='self' href='/a'/>";
        site.serveDocument("/a", createRss("A").replace("<title>Site", links + "<title>Site"));
        processRequest(new SourceMessage.RefreshRequest(1, 11, getSourceId("a"), true));
        driver.readRecords(Topic.RESULTS);
        clock.advance(Duration.ofSeconds(1));
    }

    private SourceMessage createPush(String document) {
        return new SourceMessage.PushRequest(1, 12, getSourceId("a"), document.getBytes(UTF_8), "text/xml");
    }

    private List<ResultLogRecord.Match> readMatches() {
        return driver.readMessages(Topic.RESULTS, FilterResults.class).stream()
                .flatMap(results -> results.matches().stream())
                .toList();
    }

    private List<String> readTitles() {
        return Lists.map(readMatches(), match -> match.item().item().title());
    }

    private SourceStatus readStatus() {
        awaitCatalogThread();
        Poller poller = partitionPoller.getAcquisition().getPoller();
        // The poller runs its commands in order, and this one changes nothing.
        poller.executeLookups(getLocation("a"), List.of(), Optional.empty(), _ -> false)
                .join();
        return poller.findStatus(getLocation("a")).orElseThrow();
    }

    @Test
    void publishesEachItemWithTheFeedsThatItMatches() {
        sendPoll(0, "Lava", "Snow");
        assertThat(readMatches())
                .extracting(match -> match.item().item().title(), ResultLogRecord.Match::resultSetIds)
                .containsExactly(
                        tuple("Snow", new int[0]),
                        tuple("Lava", new int[] {getPlacement("lava").resultSetId()}));
        assertThat(driver.readRecords(Topic.OPERATORS)).isEmpty();
    }

    @Test
    void discardsPollWithStaleRevisionAfterRestart() {
        sendPoll(0, "First");
        StreamPosition first = readMatches().getFirst().item().position();
        driver.restartProcessor();
        clock.advance(Duration.ofHours(-1));
        sendPoll(0, "Stale");
        assertThat(driver.readMessages(Topic.RESULTS)).isEmpty();

        sendPoll(1, "Second");
        StreamPosition second = readMatches().getFirst().item().position();
        assertThat(second.timestamp()).isGreaterThan(first.timestamp());
        assertThat(second.itemId()).isGreaterThan(first.itemId());
    }

    @Test
    void sendsWatermarkForEachBarrierWithIncreasingTimestamp() {
        long now = clock.millis();
        int resultSetCount = filterStage.getVersion().resultSetCount();
        driver.sendMessage(sender.awaitMessage(VersionBarrier.class));
        executeStatements("create feed all from a", 1);
        driver.sendMessage(sender.awaitMessage(VersionBarrier.class));
        assertThat(driver.readMessages(Topic.RESULTS, Watermark.class))
                .containsExactly(new Watermark(0, now, resultSetCount), new Watermark(0, now + 1, resultSetCount + 1));
    }

    @Test
    void routesToOperatorPartitionOnlyTheItemsThatPassItsFilter() {
        executeStatements("create feed once from a[title contains 'snow'] distinct on title", 1_000);
        int partition = getPlacement("once").assignedPartition();
        sendPoll(0, "Lava", "Snow");
        assertThat(driver.readMessages(Topic.RESULTS, FilterResults.class))
                .extracting(FilterResults::targetPartitions)
                .containsExactly(Set.of(partition));
        assertThat(driver.readRecords(Topic.OPERATORS)).singleElement().satisfies(record -> {
            OperatorMessage.RoutedItems routed =
                    MessageSerde.deserialize(record.value, OperatorMessage.RoutedItems.class);
            assertThat(record.key).isEqualTo(Integer.toString(partition)).isNotEqualTo("0");
            assertThat(routed.version()).isEqualTo(2);
            assertThat(routed.notifiable()).isTrue();
            assertThat(routed.items()).extracting(item -> item.item().title()).containsExactly("Snow");
        });
    }

    @Test
    void replaysStoredItemsOfNewListMemberWithoutNotifications() {
        sendPoll(0, "Lava");
        StreamItem stored = readMatches().getFirst().item();
        executeStatements("create feed once from a distinct on title", 1);
        driver.restartProcessor();
        driver.sendMessage(new SourceMessage.AddedToList(2, getSourceId("a")));
        assertThat(readMatches())
                .extracting(ResultLogRecord.Match::item, ResultLogRecord.Match::kind)
                .containsExactly(tuple(stored, ChangeKind.REPLAYED));
        assertThat(driver.readMessages(Topic.OPERATORS, OperatorMessage.RoutedItems.class))
                .extracting(OperatorMessage.RoutedItems::notifiable)
                .containsExactly(false);
    }

    @Test
    void sendsRecordsOfOpmlListThroughSequencer() {
        String opml = "<opml><body><outline xmlUrl='" + getLocation("a").key() + "'/></body></opml>";
        executeStatements("register opml " + site.serveDocument("/list", opml) + " as l", 1);
        processRequest(new SourceMessage.RefreshRequest(2, 11, getSourceId("l"), true));
        List<MessageSerde.Message> commands = driver.readMessages(Topic.COMMANDS);
        assertThat(commands)
                .hasExactlyElementsOfTypes(
                        CatalogCommand.ListMembers.class, ResultLogRecord.PollCompleted.class, RefreshResponse.class);
        assertThat(((CatalogCommand.ListMembers) commands.getFirst()).sourceKeys())
                .containsExactly(getLocation("a").key());
        assertThat(driver.readMessages(Topic.RESULTS)).isEmpty();
    }

    @Test
    void resumesPendingLookupAfterRestartAndPublishesItemAgain() throws IOException {
        Files.writeString(
                directory.resolve("files/shop.ssdl"),
                "endpoint '" + site.serveDocument("/shop", createRss())
                        + "?{query}'; <query> ::= title contains $ => '{1}';");
        executeStatements(
                "register search 'shop.ssdl' as shop with lookups;"
                        + "create feed j from a anti join last 1 week on shop with [window.title contains title]",
                1);
        Item marked = PendingLookup.of(getLocation("shop"), 1)
                .addTo(item("Etna").id("Etna").build());
        sendPoll(0, SourceState.INITIAL.afterFailure("", 1, Long.MAX_VALUE), List.of(marked));
        driver.restartProcessor();
        driver.readRecords(Topic.OPERATORS);
        partitionPoller.start();

        SourceMessage.LookupRequest request = sender.awaitMessage(SourceMessage.LookupRequest.class);
        assertThat(request.items()).map(StreamItem::item).containsExactly(marked);
        driver.sendMessage(new LookupResponse(2, request.requestId(), 0, 0));
        driver.sendMessage(sender.awaitMessage(PollCommit.class));
        assertThat(driver.readMessages(Topic.OPERATORS, OperatorMessage.RoutedItems.class))
                .flatMap(OperatorMessage.RoutedItems::items)
                .map(StreamItem::item)
                .containsExactly(PendingLookup.removeAll(marked));
    }

    @Test
    void forwardsLookupResponseToRequesterWithTimestampAfterItsResults() {
        sendPoll(0, "Result");
        driver.readRecords(Topic.RESULTS);
        driver.sendMessage(new LookupResponse(1, 11, 3, 0));
        assertThat(driver.readRecords(Topic.POLLS))
                .extracting(
                        record -> record.key, record -> MessageSerde.deserialize(record.value, LookupResponse.class))
                .containsExactly(tuple("3", new LookupResponse(1, 11, 3, clock.millis() + 1)));

        driver.sendMessage(new LookupResponse(1, 12, SourceMessage.LookupRequest.RESULT_LOG, 0));
        assertThat(driver.readMessages(Topic.RESULTS)).containsExactly(new ResultLogRecord.ProposalResult(12, true));
    }

    @Test
    void ordersMainItemsAfterLookupResponseFromPartitionWithFasterClock() {
        long responseTimestamp = clock.millis() + 5_000;
        driver.sendMessage(new LookupResponse(1, 11, 0, responseTimestamp));
        assertThat(driver.readRecords(Topic.POLLS)).isEmpty();
        sendPoll(0, "Main");
        assertThat(readMatches().getFirst().item().position().timestamp()).isGreaterThan(responseTimestamp);
    }

    @Test
    void respondsToPushAfterItsItems() {
        runInitialPoll();
        RefreshResponse response = processRequest(createPush(createRss("Pushed")));
        assertThat(response.requestId()).isEqualTo(12);
        assertThat(response.poll().map(PollResult.Summary::newItemCount)).contains(1);
        assertThat(driver.readMessages(Topic.RESULTS))
                .hasExactlyElementsOfTypes(
                        FilterResults.class, ResultLogRecord.PollCompleted.class, RefreshResponse.class);
        assertThat(site.getRequestHeaders("/a")).hasSize(1);
    }

    @Test
    void pollsSourceIfPushIsNotFeed() {
        runInitialPoll();
        site.serveDocument("/a", createRss("Polled", "A"));
        assertThat(processRequest(createPush("")).poll()).isPresent();
        assertThat(readTitles()).containsExactly("Polled");
    }

    @Test
    void acceptsResentPushAfterLateCommitOfPreviousOwner() {
        runInitialPoll();
        driver.sendMessage(createPush(createRss("First")));
        PollCommit lateCommit = sender.awaitMessage(PollCommit.class);
        driver.restartProcessor();
        awaitCatalogThread();
        driver.sendMessage(lateCommit);

        SourceMessage push = createPush(createRss("Second", "First"));
        driver.sendMessage(push);
        await().until(() -> readStatus().state().equals(lateCommit.state()));
        assertThat(sender.messages()).doesNotHaveAnyElementsOfTypes(PollCommit.class, RefreshResponse.class);
        assertThat(processRequest(push).poll()).isPresent();
        assertThat(readTitles()).containsExactly("First", "Second");
    }

    @Test
    void passesLeaseToLogAndKeepsItsExpiryAcrossRestart() {
        runInitialPoll();
        SourceStatus withoutLease = readStatus();
        Lease lease = new Lease(new DocumentSnapshot.Hub("hub", "topic"), "token", "secret", 0, 0, 0)
                .withGrant(clock.millis(), Duration.ofDays(10));
        ResultLogRecord change =
                new ResultLogRecord.LeaseChanged(12, getLocation("a").key(), Optional.of(lease));
        driver.sendMessage(change);
        assertThat(driver.readMessages(Topic.RESULTS)).containsExactly(change);
        SourceStatus withLease = readStatus();
        assertThat(withLease.pushEnabled()).isTrue();
        assertThat(withLease.nextPollTime()).isGreaterThan(withoutLease.nextPollTime());
        driver.restartProcessor();
        assertThat(readStatus()).isEqualTo(withLease);

        driver.sendMessage(new ResultLogRecord.LeaseChanged(13, getLocation("a").key(), Optional.empty()));
        assertThat(readStatus()).isEqualTo(withoutLease);
        driver.restartProcessor();
        assertThat(readStatus()).isEqualTo(withoutLease);
    }

    @Test
    void failsOnMessageOfOtherTopic() {
        assertThatThrownBy(() -> driver.sendMessage(new Watermark(0, 0, 0)))
                .hasRootCauseMessage("partition 0 of the polls topic has an unexpected Watermark record");
    }
}
