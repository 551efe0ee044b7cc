package org.roses.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;

class StoredSecretsTest extends AbstractEngineTest {
    private static final String EPISODE =
            "<item><title>Episode</title><enclosure url='https://e.example/%s/1.mp3'/></item>";
    private static final String PUBLIC_FEED = "create public feed open from a;";

    private String registerSource(String path, String channel, String options) {
        return "register feed " + site.serveDocument(path, "<rss><channel>" + channel + "</channel></rss>") + " as a "
                + options + ";";
    }

    private String readPublicFeed() {
        return client.sendGet("/feeds/open.rss?limit=1000").body();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                EPISODE,
                "<image><url>https://e.example/%s/1.png</url></image>",
                "<item><description>&lt;a href='https://e.example/%s/1'>Notes&lt;/a></description></item>"
            })
    void publicFeedOmitsRotatedHeaderAndUnusedValueIsNotStored(String template) throws IOException {
        String options = "header 'Authorization' = 'Bearer %s' header 'X-Api-Key' = 'neverpublished'";
        startEngine(
                registerSource("/a", template.formatted("opensesame"), options.formatted("opensesame")) + PUBLIC_FEED);
        roses.refresh("a");

        String script = registerSource("/a", "", options.formatted("rotated")) + PUBLIC_FEED;
        site.serveStatus("/a", 500);
        startEngine(script);
        assertThat(readPublicFeed()).contains("e.example/withheld/1").doesNotContain("opensesame");
        roses.close();
        roses = null;
        assertThat(Files.readString(directory.resolve("data/roses.db"), ISO_8859_1))
                .doesNotContain("neverpublished");
    }

    @Test
    void publicFeedOmitsHeaderInItemsThatWereStoredWithoutCheck() throws IOException {
        startEngine(registerSource("/a", EPISODE.formatted("opensesame"), "") + PUBLIC_FEED);
        roses.refresh("a");
        startEngine(registerSource("/a", "", "header 'X-Api-Key' = 'opensesame'") + PUBLIC_FEED);
        startEngine(registerSource("/a", "", "") + PUBLIC_FEED);
        assertThat(readPublicFeed()).contains("e.example/withheld/1").doesNotContain("opensesame");
    }

    @Test
    void publicFeedOmitsPathTokenOfFormerListMemberAfterRestart() throws IOException {
        String memberUrl = site.serveDocument(
                "/p4th1t0ken/feed", "<rss><channel>" + EPISODE.formatted("p4th1t0ken") + "</channel></rss>");
        String list = "<opml><body><outline xmlUrl='%s'/></body></opml>";
        String script =
                "register opml " + site.serveDocument("/list", list.formatted(memberUrl)) + " as a;" + PUBLIC_FEED;
        startEngine(script);
        roses.refresh("a");
        site.serveDocument("/list", list.formatted(site.serveDocument("/other", LoopbackHttpServer.createRss())));
        roses.refresh("a");

        startEngine(script);
        assertThat(readPublicFeed()).contains("e.example/withheld/1").doesNotContain("p4th1t0ken");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void publicFeedOmitsListTokenInItemsOfFormerMember(boolean staysRegistered) throws IOException {
        // The item with the token is the oldest of more than 100.
        String items = IntStream.range(0, 120)
                        .mapToObj("<item><title>Item %d</title></item>"::formatted)
                        .collect(Collectors.joining())
                + EPISODE.formatted("l1st2t0ken");
        String memberUrl = site.serveDocument("/member", "<rss><channel>" + items + "</channel></rss>");
        String list = "<opml><body><outline xmlUrl='%s'/></body></opml>";
        String script = "register opml " + site.serveDocument("/l1st2t0ken/list", list.formatted(memberUrl)) + " as a;"
                + (staysRegistered ? "register feed " + memberUrl + " as member;" : "") + PUBLIC_FEED;
        startEngine(script);
        roses.refresh("a");
        site.serveDocument(
                "/l1st2t0ken/list", list.formatted(site.serveDocument("/other", LoopbackHttpServer.createRss())));
        roses.refresh("a");
        assertThat(readPublicFeed()).contains("e.example/withheld/1").doesNotContain("l1st2t0ken");

        startEngine(script);
        assertThat(readPublicFeed()).contains("e.example/withheld/1").doesNotContain("l1st2t0ken");
    }

    @Test
    void withheldPathSegmentIsReportedUntilItIsDeclaredPublic() throws IOException {
        String script = registerSource("/shows/a1b2c3d4e5/rss", EPISODE.formatted("a1b2c3d4e5"), "") + PUBLIC_FEED;
        startEngine(script);
        roses.refresh("a");
        assertThat(readPublicFeed()).doesNotContain("a1b2c3d4e5");
        String warning =
                client.requestJson("GET", "/api/feeds/open", "").get("warning").asString();
        assertThat(warning).contains("enclosures of a (", "segment 2", "server.public-ids");
        assertThat(messages).filteredOn(message -> message.contains(warning)).hasSize(1);
        assertThat(messages).noneMatch(message -> message.contains("a1b2c3d4e5"));

        settings = settings.with(Setting.PUBLIC_IDS, "other, a1b2c3d4e5");
        startEngine(script);
        assertThat(readPublicFeed()).contains("https://e.example/a1b2c3d4e5/1.mp3");
        assertThat(client.requestJson("GET", "/api/feeds/open", "")
                        .get("warning")
                        .isNull())
                .isTrue();
    }
}
