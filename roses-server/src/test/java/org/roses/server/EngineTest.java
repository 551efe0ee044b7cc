package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.RecordingLogger;
import org.roses.core.item.Item;
import org.roses.core.settings.Setting;

class EngineTest extends AbstractEngineTest {
    private static final String LAVA_FEED = "create feed lava from world where title contains 'lava';";

    private void editScript(String script, String expectedMessage) throws IOException {
        messages.clear();
        writeScript(script);
        await().until(() -> messages.stream().anyMatch(message -> message.contains(expectedMessage)));
    }

    private void editScript(String script) throws IOException {
        editScript(script, "loaded again");
    }

    private String getKeyQuery(String feed) {
        return URI.create(roses.url(feed)).getQuery();
    }

    @Test
    void editedItemIsUpdatedAndAddedOnceToNewlyMatchingFeed() throws IOException {
        startEngine(LAVA_FEED + "create feed ash from world where title contains 'ash'", "A lava flows");
        assertThat(getTitles("lava")).containsExactly("A lava flows");
        publishItems("A ash falls");
        assertThat(getTitles("lava")).isEmpty();
        assertThat(getTitles("ash")).containsExactly("A ash falls");
        publishItems("A ash and lava");
        assertThat(getTitles("lava")).containsExactly("A ash and lava");
        assertThat(getTitles("ash")).containsExactly("A ash and lava");
    }

    @Test
    void newFeedIsBackfilledAndPersisted() throws IOException {
        startEngine("", "A lava");
        publishItems("C lava", "B rain");
        roses.execute(LAVA_FEED + "-- a comment\ncreate feed gone from lava");
        roses.execute("drop feed gone");
        assertThat(getTitles("lava")).containsExactly("C lava", "A lava");
        String key = getKeyQuery("lava");
        startEngine("", "D lava", "C lava");
        assertThat(roses.feeds()).containsExactly("lava");
        assertThat(getKeyQuery("lava")).isEqualTo(key);
        assertThat(getTitles("lava")).containsExactly("D lava", "C lava", "A lava");
    }

    @Test
    void itemInTwoSourcesAppearsOnce() throws IOException {
        String mirrorUrl = site.serveDocument("/mirror", LoopbackHttpServer.createRss());
        startEngine("register feed " + mirrorUrl + " as mirror; create feed both from world | mirror", "A first");
        site.serveDocument("/mirror", LoopbackHttpServer.createRss("B other", "A again"));
        roses.refresh("mirror");
        assertThat(getTitles("both")).containsExactly("B other", "A first");
    }

    @Test
    void ordersInitialItemsByDateAndLaterItemsByArrival() throws IOException {
        String itemTemplate = "<item><guid>%s</guid><title>%1$s</title><pubDate>%s</pubDate></item>";
        String initialItems =
                itemTemplate.formatted("old", "2020-01-01") + itemTemplate.formatted("future", "2030-01-01");
        startEngine(
                "register feed " + site.serveStatus("/late", 500) + " as late; create feed both from world | late",
                "A now");
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument("/late", "<rss><channel>" + initialItems + "</channel></rss>");
        roses.refresh("late");
        site.serveDocument(
                "/late",
                "<rss><channel>" + initialItems + itemTemplate.formatted("backdated", "2010-01-01")
                        + "</channel></rss>");
        roses.refresh("late");
        assertThat(getTitles("both")).containsExactly("backdated", "future", "A now", "old");
    }

    @Test
    void scriptEditUpdatesFeedsAndKeepsTheirUrls() throws IOException {
        startEngine(LAVA_FEED + "create feed onTop from lava", "B ash", "A lava");
        String url = roses.url("onTop");
        editScript(
                "create feed lava from world where title contains 'ash'; create feed onTop from lava; create feed all from world");
        assertThat(client.getTitles(url)).containsExactly("B ash");
        assertThat(getTitles("all")).containsExactly("B ash", "A lava");
    }

    @Test
    void invalidScriptEditLeavesFeedsUnchanged() throws IOException {
        startEngine(LAVA_FEED, "A lava");
        editScript("create feed other from world; create feed lava from wrold", "not loaded");
        assertThat(messages.get(0))
                .contains("main.roses:2:53: No source or feed is named 'wrold'. Did you mean 'world'?");
        publishItems("B lava");
        assertThat(roses.feeds()).containsExactly("lava");
        assertThat(getTitles("lava")).containsExactly("B lava", "A lava");
    }

    @Test
    void softDeletedFeedIsRestoredWithKeyAndResults() throws IOException {
        String script = "create feed lava from world distinct on similar(0.7) title;";
        startEngine(script, "X lava fire smoke", "Y lava ash rock");
        // A backfill from scratch would now drop one of the two.
        publishItems("X lava ash rock", "Y lava ash rock");
        String url = roses.url("lava");
        editScript("");
        assertThat(client.sendGet(url).statusCode()).isEqualTo(404);
        publishItems("B rain");
        clock.advance(Duration.ofDays(29));
        editScript(script);
        assertThat(client.getTitles(url)).containsExactly("B rain", "X lava ash rock", "Y lava ash rock");
    }

    @Test
    void softDeletedFeedIsPurgedAfterThirtyDays() throws IOException {
        startEngine(LAVA_FEED, "A lava");
        String key = getKeyQuery("lava");
        startEngine("");
        clock.advance(Duration.ofDays(31));
        startEngine(LAVA_FEED);
        assertThat(getKeyQuery("lava")).isNotEqualTo(key);
    }

    @Test
    void detectsScriptEditedWhileStopped() throws IOException {
        startEngine(LAVA_FEED, "B ash", "A lava");
        String key = getKeyQuery("lava");
        startEngine("create feed lava from world where title contains 'ash'");
        assertThat(getKeyQuery("lava")).isEqualTo(key);
        assertThat(getTitles("lava")).containsExactly("B ash");
    }

    @Test
    void restartKeepsValidatorsAndEtags() throws IOException {
        settings = settings.with(Setting.BASE_URL, "https://feeds.example/roses/");
        startEngine("create public feed all from world", "A");
        String etag =
                client.sendGet("/feeds/all.atom").headers().firstValue("ETag").orElseThrow();
        int requestCount = site.getRequestHeaders("/s3cret").size();
        startEngine("create public feed all from world", "A");
        assertThat(site.getRequestHeaders("/s3cret")
                        .subList(requestCount, site.getRequestHeaders("/s3cret").size()))
                .singleElement()
                .matches(headers -> headers.containsKey("If-None-Match"));
        assertThat(client.sendGet("/feeds/all.atom", "If-None-Match", etag).statusCode())
                .isEqualTo(304);
        assertThat(roses.url("all")).isEqualTo("https://feeds.example/roses/feeds/all.atom");
    }

    @Test
    void failingSourceIsLoggedOnceAndDoesNotAffectOthers() throws IOException {
        startEngine(
                "register feed " + site.serveDocument("/t0ken", "<html></html>")
                        + " as broken; create feed all from world | broken",
                "A");
        roses.refresh("broken");
        roses.refresh("broken");
        assertThat(messages)
                .containsExactly("broken (" + site.getHost() + "): the document is an HTML web page, not a feed");
        assertThat(getTitles("all")).containsExactly("A");
        site.serveDocument("/t0ken", LoopbackHttpServer.createRss("B"));
        roses.refresh("broken");
        assertThat(messages).last().asString().endsWith("poll recovered");
    }

    @Test
    void logsToTheSuppliedLogger() throws IOException {
        Roses.Builder builder = Roses.builder()
                .settings(settings.with(
                        Setting.DATA_DIRECTORY, directory.resolve("data").toString()))
                .scripts(writeScript(LAVA_FEED))
                .clock(clock);
        RecordingLogger logger = new RecordingLogger();
        try (Roses engine = builder.logger(logger).start()) {
            engine.refresh("world");
        }
        assertThat(logger.events)
                .contains("WARN world (" + site.getHost() + "): the server returned 404 Not Found")
                .anyMatch(event -> event.startsWith("DEBUG Polled world"));
    }

    @Test
    void dataDirectoryCanBeMoved(@TempDir Path newDirectory) throws IOException {
        startEngine("");
        Files.writeString(
                directory.resolve("data/files/a.xml"), "<rss><channel><item><title>A</title></item></channel></rss>");
        roses.execute("register feed 'a.xml' as a; create feed f from a");
        roses.refresh("a");
        List<Item> itemsBefore = roses.read("f", 10);
        roses.close();
        Files.move(directory.resolve("data"), newDirectory.resolve("data"));
        directory = newDirectory;
        startEngine("");
        roses.refresh("a");
        assertThat(roses.read("f", 10)).hasSize(1).isEqualTo(itemsBefore);
    }

    @Test
    void stopsPollingDroppedSource() throws IOException {
        startEngine(LAVA_FEED);
        roses.execute("create feed more from extra; register feed "
                + site.serveDocument("/extra", LoopbackHttpServer.createRss("A")) + " as extra");
        roses.refresh("extra");
        roses.execute("drop source extra; drop feed more");
        int requestCount = site.getRequestHeaders("/extra").size();
        int worldRequestCount = site.getRequestHeaders("/s3cret").size();
        clock.advance(Duration.ofDays(1));
        await().until(() -> site.getRequestHeaders("/s3cret").size() > worldRequestCount);
        roses.refresh("world");
        assertThat(site.getRequestHeaders("/extra")).hasSize(requestCount);
    }
}
