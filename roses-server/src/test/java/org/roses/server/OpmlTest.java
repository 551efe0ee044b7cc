package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;

class OpmlTest extends AbstractEngineTest {
    private static final String LIST_NAME_AND_FEED = " as friends; create feed all from friends;";

    private static String createOpml(String... urls) {
        return Arrays.stream(urls)
                .map(url -> "<outline xmlUrl='" + url + "'/>")
                .collect(joining("", "<opml><body><outline text='All'>", "</outline></body></opml>"));
    }

    private String serveMember(String name, String... titles) {
        return site.serveDocument("/" + name, LoopbackHttpServer.createRss(titles));
    }

    private List<String> getSourceValues(String member) {
        return client.requestJson("GET", "/api/sources", "").get("items").findValuesAsString(member);
    }

    @Test
    void feedKeepsItemsWhenMembersChange() throws IOException {
        String script = "register opml " + site.serveDocument("/list", createOpml(serveMember("a", "A"), "b"))
                + LIST_NAME_AND_FEED + "create feed named from friends where source = 'friends'";
        serveMember("b", "B");
        startEngine(script);
        assertThat(client.refreshSource("friends").get("members").size()).isPositive();
        assertThat(getTitles("all")).containsExactly("B", "A");

        clock.advance(Duration.ofMinutes(1));
        site.serveDocument("/list", createOpml("b", serveMember("c", "C")));
        serveMember("a", "A2", "A");
        roses.refresh("friends");
        assertThat(getTitles("named")).containsExactly("C", "B", "A");
        assertThat(getSourceValues("kind")).containsExactlyInAnyOrder("opml", "feed", "feed", "feed");

        site.serveDocument("/list", "<opml><body>");
        serveMember("c", "C2", "C");
        startEngine(script);
        assertThat(roses.refresh("friends").error()).contains("truncated");
        assertThat(getTitles("all")).containsExactly("C2", "C", "B", "A");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void redefinedFeedKeepsEarlierItemsOfFormerMember(boolean staysRegistered) throws IOException {
        String memberUrl = serveMember("a", "A", "Spam");
        String list = createOpml(memberUrl, serveMember("b", "B")).replaceFirst("xmlUrl", "text='Gazette' xmlUrl");
        String sources = "register opml " + site.serveDocument("/list", list) + " as friends;"
                + (staysRegistered ? "register feed " + memberUrl + " as a; create feed own from a;" : "");
        startEngine(sources + "create feed all from friends");
        roses.refresh("friends");
        site.serveDocument("/list", createOpml("b"));
        roses.refresh("friends");
        if (staysRegistered) {
            clock.advance(Duration.ofMinutes(1));
            serveMember("a", "Later", "A", "Spam");
            roses.refresh("a");
        }

        roses.execute("create feed named from friends where source = 'Gazette'");
        assertThat(getTitles("named")).containsExactlyInAnyOrder("A", "Spam");
        startEngine(sources + "create feed all from friends where title <> 'Spam' distinct on title;"
                + "create feed joined from world join last 1 day on friends with [title = window.title]");
        await().untilAsserted(() -> assertThat(getTitles("all")).containsExactlyInAnyOrder("A", "B"));
        publishItems("A", "B");
        await().untilAsserted(() -> assertThat(getTitles("joined")).containsExactly("B"));
    }

    @Test
    void registeredSourceAddedAsMemberIsSharedAndBackfilled() throws IOException {
        startEngine(
                "register opml " + site.serveDocument("/list", createOpml()) + LIST_NAME_AND_FEED
                        + "create feed own from world",
                "A");
        roses.refresh("friends");
        site.serveDocument("/list", createOpml("s3cret"));
        roses.refresh("friends");
        assertThat(getTitles("all")).containsExactly("A");
        assertThat(getSourceValues("kind")).hasSize(2);

        site.serveDocument("/list", createOpml());
        roses.refresh("friends");
        publishItems("B", "A");
        assertThat(getTitles("all")).containsExactly("A");
        assertThat(getTitles("own")).containsExactly("B", "A");
    }

    @Test
    void registeredSourceAddedAsMemberContributesAllStoredItems() throws IOException {
        String[] titles =
                IntStream.range(0, 250).mapToObj("Episode %d"::formatted).toArray(String[]::new);
        startEngine(
                "register opml " + site.serveDocument("/list", createOpml()) + LIST_NAME_AND_FEED
                        + "create feed own from world",
                titles);
        publishItems("Newest");
        roses.refresh("friends");
        site.serveDocument("/list", createOpml("s3cret"));
        roses.refresh("friends");
        assertThat(roses.read("all", 1_000)).hasSize(titles.length + 1);
    }

    @Test
    void memberReferencedByFeedKeepsListInterval() throws IOException {
        String url = serveMember("a", "A");
        startEngine("register opml " + site.serveDocument("/list", createOpml(url))
                + LIST_NAME_AND_FEED.replaceFirst(";", " every 7 hours;") + "create feed one from '" + url + "'");
        roses.refresh("friends");
        assertThat(getSourceValues("nextPoll"))
                .filteredOn(clock.instant().plus(Duration.ofHours(7)).toString()::equals)
                .hasSize(2);
    }

    @Test
    void sourceThatReturned410IsPolledWhenRegisteredAgain() throws IOException {
        String script = "register feed " + site.serveStatus("/back", 410) + " as back; create feed all from back";
        startEngine(script);
        roses.refresh("back");
        startEngine("");
        serveMember("back", "A");
        startEngine(script);
        await().until(() -> getTitles("all").equals(List.of("A")));
    }

    @Test
    void joinWaitsForListMembers() throws IOException {
        CountDownLatch responseLatch = new CountDownLatch(1);
        site.registerHandler("/slow", exchange -> {
            LoopbackHttpServer.awaitLatch(responseLatch);
            LoopbackHttpServer.sendResponse(
                    exchange, 200, LoopbackHttpServer.createRss("A").getBytes(UTF_8));
        });
        startEngine(
                "register opml " + site.serveDocument("/list", createOpml("slow")) + LIST_NAME_AND_FEED
                        + "create feed unseen from world anti join last 1 day on friends with [title = window.title]",
                "B",
                "A");
        await().until(() -> !site.getRequestHeaders("/slow").isEmpty());
        clock.advance(Duration.ofSeconds(3));
        responseLatch.countDown();
        roses.refresh("friends");
        assertThat(getTitles("unseen")).containsExactly("B");
    }

    @Test
    void remoteListCannotReferenceFilesOrPrivateAddressesOrLeakHeaders() throws IOException {
        try (LoopbackHttpServer otherSite = new LoopbackHttpServer()) {
            Path file = Files.writeString(directory.resolve("local.xml"), LoopbackHttpServer.createRss("F"));
            String opml = createOpml(
                    serveMember("a", "A"),
                    otherSite.serveDocument("/f", LoopbackHttpServer.createRss("O")),
                    file.toUri().toString());
            startEngine("register opml " + site.serveDocument("/list", opml)
                    + LIST_NAME_AND_FEED.replaceFirst(";", " header 'X-Key' = 'k';"));
            assertThat(roses.refresh("friends").getMessage()).contains("1 of its 3 URLs");
            assertThat(getTitles("all")).containsExactly("A");
            assertThat(otherSite.getRequestHeaders("/f")).isEmpty();
            assertThat(site.getRequestHeaders("/a")).noneMatch(headers -> headers.containsKey("X-Key"));
            assertThat(messages)
                    .anyMatch(message -> message.contains("in friends") && message.contains("private address"));
        }
    }

    @Test
    void localListReferencesOnlyFilesAllowedForItsStatement() throws IOException {
        startEngine("");
        Files.writeString(directory.resolve("outside.xml"), LoopbackHttpServer.createRss("Outside"));
        Files.writeString(directory.resolve("data/files/inside.xml"), LoopbackHttpServer.createRss("Inside"));
        Files.createDirectory(directory.resolve("data/files/lists"));
        Files.writeString(
                directory.resolve("data/files/lists/a.opml"),
                createOpml("../inside.xml", "../../../outside.xml", serveMember("a", "Web")));
        roses.execute("register opml 'lists/a.opml'" + LIST_NAME_AND_FEED);
        roses.refresh("friends");
        assertThat(getTitles("all")).containsExactlyInAnyOrder("Inside", "Web");
    }

    @Test
    void exportsOpmlAndReimportingOwnFeedsCreatesNoDuplicates() throws IOException {
        startEngine("create feed lava titled 'Lava & <ash>' from world", "A");
        assertThat(client.sendGet("/api/feeds.opml").statusCode()).isEqualTo(401);
        assertThat(client.sendWithToken("GET", "/api/sources.opml", "").body())
                .contains("text=\"world\"", site.getHost() + "/s3cret");
        Files.writeString(
                directory.resolve("data/files/own.opml"),
                client.sendWithToken("GET", "/api/feeds.opml", "").body());
        roses.execute("register opml 'own.opml' as own; create feed loop from world | own");
        roses.execute("register feed '" + roses.url("loop")
                + "' as back; create or replace feed loop from world | own | back");
        for (int round = 0; round < 3; round++) {
            roses.refresh("own");
            roses.refresh("back");
        }
        assertThat(getTitles("loop")).containsExactly("A");
    }

    @Test
    void reportsStatusAndMetricsPerSource() throws IOException {
        startEngine(
                "register feed " + site.serveStatus("/t0ken", 500) + " as broken; register feed "
                        + serveMember("a", "A") + " as unused; create feed all from world",
                "A");
        publishItems("B");
        roses.refresh("broken");
        roses.refresh("unused");
        assertThat(getSourceValues("state")).containsExactly("failing", "resting", "ok");
        assertThat(getSourceValues("gaps")).containsExactly("0", "0", "1");
        assertThat(client.sendWithToken("GET", "/metrics", "").body())
                .contains(
                        "roses_source_gaps{source=\"world\"} 1",
                        "error=\"the server returned 500 Internal Server Error\"",
                        "roses_sources_by_state{state=\"resting\"} 1")
                .contains(
                        "roses_source_next_poll_seconds{source=\"world\"}",
                        "roses_source_items_per_day{source=\"world\"}")
                .doesNotContain("t0ken", "s3cret");
    }
}
