package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

class PublicFeedTest {
    private static final String[] SECRETS = {"s3cr3tvalue", "p4th1t0ken", "opensesame"};

    @Test
    void withholdsSourceTokenFromPublicFeedOnly(@TempDir Path directory) throws IOException {
        try (LoopbackHttpServer site = new LoopbackHttpServer()) {
            String url = site.serveDocument("/p4th1t0ken/feed", """
                    <rss><channel><image><url>https://e.example/logo.png?token=s3cr3tvalue</url></image><item>
                    <guid>https://e.example/1?token=s3cr3tvalue</guid><title>Episode</title><pubDate>2020-01-01</pubDate>
                    <link>https://e.example/p4th1t0ken/1?h=opensesame</link>
                    <description>&lt;a href="https://e.example/s3cr3tvalue/notes">Notes&lt;/a></description>
                    <enclosure url="https://e.example/1.mp3?token=s3cr3tvalue"/>
                    <itunes:image href="https://e.example/1.png?token=s3cr3tvalue"/></item></channel></rss>""");
            Path script = Files.writeString(directory.resolve("main.roses"), """
                    subscribe to open output file 'open.rss';
                    register feed '%s?token=s3cr3tvalue' as a header 'X-Api-Key' = 'opensesame';
                    register feed 'main.xml' as b;
                    create public feed open from a;
                    create public feed joined from b join last 9 items on a with [title = window.title];
                    create public feed bookmarked from a join last 9 years on "bookmarks.xml" with [title = window.title];
                    create feed own from a""".formatted(url));
            Files.writeString(directory.resolve("main.xml"), """
                    <rss><channel><item><title>Episode</title></item></channel></rss>""");
            Files.writeString(directory.resolve("bookmarks.xml"), """
                    <rss><channel><item><title>Episode</title><pubDate>2019-01-01</pubDate>
                    <guid>https://bookmarks.example/1?token=s3cr3tvalue</guid>
                    <link>https://bookmarks.example/p4th1t0ken/1?h=opensesame</link></item></channel></rss>""");
            Settings settings = Settings.defaults()
                    .with(Setting.PORT, "0")
                    .with(Setting.DATA_DIRECTORY, directory.resolve("data").toString());
            try (Roses roses = Roses.builder()
                    .settings(settings)
                    .environment(Map.of())
                    .scripts(script)
                    .start()) {
                roses.refresh("a");
                roses.refresh("b");
                Path file = directory.resolve("open.rss");
                await().untilAsserted(() -> assertThat(file).content().contains("1.mp3"));
                assertThat(file).content().doesNotContain(SECRETS);
                TestClient client = new TestClient(
                        roses.access().getBaseUrl(), roses.access().getToken());
                for (String extension : List.of("", ".atom", ".rss", ".json")) {
                    assertThat(client.sendGet("/feeds/open" + extension).body())
                            .contains("https://e.example/1.mp3")
                            .doesNotContain(SECRETS);
                    await().untilAsserted(() -> assertThat(
                                    client.sendGet("/feeds/joined" + extension).body())
                            .contains("https://e.example/withheld/1")
                            .doesNotContain(SECRETS));
                    await().untilAsserted(() -> assertThat(client.sendGet("/feeds/bookmarked" + extension)
                                    .body())
                            .contains("https://bookmarks.example/withheld/1")
                            .doesNotContain(SECRETS));
                    assertThat(client.sendWithToken("GET", "/feeds/own" + extension, "")
                                    .body())
                            .contains("1.mp3?token=s3cr3tvalue");
                }
            }
        }
    }
}
