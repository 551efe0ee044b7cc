package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.Scripts;
import org.roses.core.settings.Setting;
import org.roses.core.syntax.ScriptException;

class SubscriptionsTest extends AbstractEngineTest {
    private static final String FEED = "create feed f titled 'News' from world where title not contains 'cats';";
    private static final String XSL_TEMPLATE =
            "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform' xmlns:a='http://www.w3.org/2005/Atom' %s</xsl:stylesheet>";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/t0ken");

    private String createSubscribeStatement(String clause, String options) {
        return "subscribe to f " + clause + " output webhook '" + webhook.url + "' as s " + options + ";";
    }

    private void awaitPendingCount(int expectedCount) {
        await().until(() -> getSubscription("s").get("waiting").asInt() == expectedCount);
    }

    private void awaitFile(String name, String... titles) {
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(TestClient.parseTitles(Files.readString(directory.resolve(name))))
                        .containsExactly(titles));
    }

    @Test
    void webhookReceivesNewItemsSignedAndFiltered() throws Exception {
        startEngine(FEED + createSubscribeStatement("where title <> 'Dull'", ""), "Old");
        publishItems("Etna", "Cats", "Dull", "Fuji", "Old");
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("Etna", "Fuji"));

        FakeWebhookServer.Post post = webhook.posts.get(0);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(
                Base64.getDecoder()
                        .decode(getSubscription("s").get("secret").asString().substring("whsec_".length())),
                "HmacSHA256"));
        byte[] signature = mac.doFinal(
                (post.getHeader("webhook-id") + "." + post.getHeader("webhook-timestamp") + "." + post.body())
                        .getBytes(UTF_8));
        assertThat(post.getHeader("webhook-signature"))
                .isEqualTo("v1," + Base64.getEncoder().encodeToString(signature));
        assertThat(post.getHeader("Idempotency-Key")).isEqualTo(post.getHeader("webhook-id"));
        assertThat(post.body()).doesNotContain("key=", "s3cret");
        assertThat(roses.feeds()).containsExactly("f");
        assertThat(client.sendWithToken("GET", "/feeds/S:s.atom", "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void editIsDeliveredOnlyIfItemNewlyMatches() throws IOException {
        startEngine(FEED + createSubscribeStatement("", ""), "One", "Two cats");
        publishItems("One edited", "Two dogs");
        publishItems("Three", "One edited", "Two dogs barking");
        await().untilAsserted(() -> assertThat(
                        webhook.awaitPosts(1).stream().flatMap(List::stream).map(title -> title.split(" ", 2)[0]))
                .containsExactlyInAnyOrder("Two", "Three"));
    }

    @Test
    void retriesInOrderWithSameKeyAcrossRestartWithoutBlockingOthers() throws IOException {
        FakeWebhookServer otherWebhook = new FakeWebhookServer(site, "/other");
        String script =
                FEED + createSubscribeStatement("", "") + "subscribe to f output webhook '" + otherWebhook.url + "';";
        webhook.status = 500;
        startEngine(script);
        publishItems("One");
        await().until(() -> getSubscription("s").get("state").asString().equals("failing"));
        assertThat(getSubscription("s").get("error").asString())
                .isEqualTo("the server returned 500 Internal Server Error");
        assertThat(webhook.posts).hasSize(1);
        otherWebhook.awaitPosts(1);
        publishItems("Two", "One");
        assertThat(otherWebhook.awaitPosts(2)).containsExactly(List.of("One"), List.of("Two"));
        await().until(() -> getSubscription("s").get("failures").asInt() == 2);

        webhook.status = 204;
        startEngine(script, "Two", "One");
        assertThat(webhook.awaitPosts(4))
                .containsExactly(List.of("One"), List.of("One"), List.of("One"), List.of("Two"));
        assertThat(webhook.posts.stream()
                        .map(post -> post.getHeader("Idempotency-Key"))
                        .distinct())
                .hasSize(2);
        assertThat(otherWebhook.posts).hasSize(2);
        assertThat(messages + getSubscription("s").get("target").asString()).doesNotContain("t0ken");
    }

    @Test
    void hangingWebhooksAndMailServerDoNotDelayWebhookOnSameHost() throws IOException {
        CountDownLatch release = new CountDownLatch(1);
        String hangingUrl = site.registerHandler("/hang", _ -> LoopbackHttpServer.awaitLatch(release));
        try (ServerSocket silentMailServer = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
            settings = settings.with(Setting.MAIL_HOST, "127.0.0.1")
                    .with(Setting.MAIL_PORT, "" + silentMailServer.getLocalPort())
                    .with(Setting.MAIL_FROM, "roses@example.org");
            startEngine(FEED
                    + IntStream.range(0, 40)
                            .mapToObj(index -> "subscribe to f output webhook '" + hangingUrl + "?" + index + "';"
                                    + "subscribe to f output mail 'user" + index + "@example.org';")
                            .collect(Collectors.joining())
                    + createSubscribeStatement("where title = 'Two'", ""));
            publishItems("One");
            await().until(() -> site.getRequestHeaders("/hang").size() == 32);
            publishItems("Two", "One");
            advanceClockUntil(() -> !webhook.posts.isEmpty());
            assertThat(webhook.getAcceptedTitles()).containsExactly("Two");
            assertThat(messages).isEmpty();
        } finally {
            release.countDown();
        }
    }

    @Test
    void itemsOverLimitAreDeliveredInNextInterval() throws IOException {
        startEngine(FEED + createSubscribeStatement("", "every 1 hour at most 2 items format rss"));
        publishItems("Three", "Two", "One");
        assertThat(getSubscription("s").get("nextAttempt").asString()).isEqualTo("2026-12-15T13:00:00Z");
        clock.advance(Duration.ofHours(1));
        awaitPendingCount(1);
        await().until(() -> getSubscription("s").get("nextAttempt").asString().equals("2026-12-15T14:00:00Z"));
        clock.advance(Duration.ofHours(1));
        assertThat(webhook.awaitPosts(2)).containsExactly(List.of("Two", "One"), List.of("Three"));
        assertThat(webhook.posts.get(0).getHeader("Content-Type")).startsWith("application/rss+xml");
    }

    @Test
    void pollsAndDeliveriesContinueAfterClockMovesBackward() throws IOException {
        startEngine(FEED + createSubscribeStatement("", "every 1 hour"), "One");
        clock.advance(Duration.ofDays(-400));
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("Two", "One"));
        await().until(() -> {
            clock.advance(Duration.ofHours(1));
            return !webhook.posts.isEmpty();
        });
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("Two"));
        assertThat(getTitles("f")).containsExactly("Two", "One");
    }

    @Test
    void splitsLargeBatchIntoSeveralDeliveries() throws IOException {
        startEngine(FEED + createSubscribeStatement("", "every 1 day"));
        publishItems(IntStream.range(0, 250).mapToObj(index -> "n" + index).toArray(String[]::new));
        clock.advance(Duration.ofDays(1));
        assertThat(webhook.awaitPosts(3)).extracting(List::size).containsExactly(100, 100, 50);
    }

    @Test
    void replacingFeedOrUrlDuplicatesAndLosesNoItems() throws IOException {
        startEngine("");
        roses.execute(FEED + createSubscribeStatement("", ""));
        publishItems("Cats", "One");
        webhook.awaitPosts(1);
        awaitPendingCount(0);
        webhook.status = 404;
        publishItems("Two", "Cats", "One");
        roses.execute("create or replace feed f from world");
        publishItems("More cats", "Two", "Cats", "One");
        FakeWebhookServer newWebhook = new FakeWebhookServer(site, "/moved");
        webhook.awaitPosts(2);
        roses.execute("subscribe to f output webhook '" + newWebhook.url + "' as s");
        assertThat(newWebhook.awaitPosts(2)).containsExactly(List.of("Two"), List.of("More cats"));
        assertThat(Scripts.collectErrors(() -> roses.execute("drop feed f")))
                .singleElement()
                .asString()
                .contains("the subscription 's'");
        roses.execute("drop subscription s");
        assertThat(client.requestJson("GET", "/api/subscriptions", "").get("items"))
                .isEmpty();
    }

    @Test
    void restoredSubscriptionDeliversPendingAndMissedItems() throws IOException {
        String script = FEED + createSubscribeStatement("", "every 1 hour");
        startEngine(script, "Old");
        publishItems("One", "Late cats");
        startEngine("create feed other from world", "One");
        publishItems("Two", "Late dogs");
        startEngine(script, "Two");
        awaitPendingCount(3);
        clock.advance(Duration.ofHours(1));
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("Two", "Late dogs", "One"));
    }

    @Test
    void fileContainsNewestItemsAndRespectsInterval() throws IOException {
        startEngine(
                FEED
                        + "subscribe to f output file 'out/now.rss' at most 2 items; subscribe to f output file 'later.xml' every 1 hour as s;",
                "One");
        awaitFile("later.xml", "One");
        publishItems("Three", "Two", "One");
        awaitFile("out/now.rss", "Three", "Two");
        assertThat(Files.readString(directory.resolve("out/now.rss")))
                .contains("<rss", "<title>News</title>")
                .doesNotContain("key=");
        awaitFile("later.xml", "One");
        clock.advance(Duration.ofHours(1));
        awaitFile("later.xml", "Three", "Two", "One");
    }

    @Test
    void fileWriteFailureIsReportedAndRetried() throws IOException {
        Files.writeString(directory.resolve("out"), "in the way");
        startEngine(FEED + "subscribe to f output file 'out/f.atom' as s", "One");
        await().until(() -> getSubscription("s").get("error").asString().contains("cannot be written"));
        Files.delete(directory.resolve("out"));
        client.sendWithToken("POST", "/api/subscriptions/s/retry", "");
        awaitFile("out/f.atom", "One");
        Files.delete(directory.resolve("out/f.atom"));
        clock.advance(Duration.ofMinutes(1));
        awaitFile("out/f.atom", "One");
        assertThat(Scripts.collectErrors(() -> roses.execute("subscribe to f output file '../f.atom'")))
                .singleElement()
                .asString()
                .contains("under files/");
    }

    @Test
    void stylesheetTransformsOutput() throws IOException {
        Files.writeString(
                directory.resolve("s.xsl"),
                XSL_TEMPLATE.formatted(
                        "exclude-result-prefixes='a'><xsl:template match='/'><html><xsl:for-each select='//a:entry'><p><xsl:value-of select='a:title'/></p></xsl:for-each></html></xsl:template>"));
        startEngine(FEED + "subscribe to f apply 's.xsl' output file 'f.html';"
                + createSubscribeStatement("apply 's.xsl'", ""));
        publishItems("1 &amp;lt; 2");
        await().ignoreExceptions()
                .until(() -> Files.readString(directory.resolve("f.html")).contains("<p>1 &lt; 2</p>"));
        await().until(() -> !webhook.posts.isEmpty());
        assertThat(webhook.posts.get(0).getHeader("Content-Type")).isEqualTo("text/html; charset=utf-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ><xsl:template match='/'><xsl:copy-of select="document('SITE')"/></xsl:template>      | may not read other documents
        ><xsl:template match='/'><xsl:copy-of select="document('OWN')"/></xsl:template>       | may not read other documents
        ><xsl:include href='SITE'/>                                                           | may not read other documents
        xmlns:j='xalan://java.lang.Math'><xsl:template match='/'><xsl:value-of select='j:abs(1)'/></xsl:template> | extension function
        xmlns:r='http://xml.apache.org/xalan/redirect' extension-element-prefixes='r'><xsl:template match='/'><r:write file='NEW'>x</r:write></xsl:template> | extension element
        ><xsl:template match='/' name='t'><x><xsl:call-template name='t'/></x></xsl:template> | too deeply
        ><xsl:template match='/'><xsl:value-of select='1 +'/></xsl:template>                  | 1 +
        ><open>                                                                               | open
        """)
    void stylesheetIsSandboxedAndErrorsAreReported(String stylesheetBody, String expectedError) throws IOException {
        Path localFile = Files.writeString(directory.resolve("own.xml"), "<secret/>");
        Files.writeString(
                directory.resolve("s.xsl"),
                XSL_TEMPLATE.formatted(stylesheetBody
                        .replace("SITE", site.serveDocument("/asked", "<a/>"))
                        .replace("OWN", localFile.toUri().toString())
                        .replace("NEW", directory.resolve("new").toString())));
        try {
            startEngine(FEED + "subscribe to f apply 's.xsl' output file 'f.out' as s");
        } catch (ScriptException exception) {
            exception.getDiagnostics().forEach(diagnostic -> messages.add(diagnostic.message()));
        }
        await().untilAsserted(() ->
                assertThat(messages).singleElement().asString().contains("the stylesheet", expectedError));
        assertThat(site.getRequestHeaders("/asked")).isEmpty();
        assertThat(List.of("new", "f.out")).noneMatch(file -> Files.exists(directory.resolve(file)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"reload", "restart", "emptied", "http"})
    void correctedTargetOfUnnamedSubscriptionGetsWaitingItems(String method) throws IOException {
        FakeWebhookServer correctWebhook = new FakeWebhookServer(site, "/correct");
        FakeWebhookServer otherWebhook = new FakeWebhookServer(site, "/other");
        String template = "subscribe to f where title <> 'Dull' output webhook '%s';";
        String oldStatement = template.formatted(webhook.url);
        String newStatements =
                "subscribe to f output webhook '" + otherWebhook.url + "';" + template.formatted(correctWebhook.url);
        webhook.status = 404;
        startEngine(method.equals("http") ? FEED : FEED + oldStatement);
        if (method.equals("http")) {
            roses.execute(oldStatement);
        }
        publishItems("One");
        webhook.awaitPosts(1);
        publishItems("Two", "One");

        switch (method) {
            case "reload" -> writeScript(FEED + newStatements);
            case "http" ->
                roses.execute("drop subscription "
                        + client.requestJson("GET", "/api/subscriptions", "")
                                .at("/items/0/name")
                                .asString() + ";"
                        + newStatements);
            default -> {
                if (method.equals("emptied")) {
                    startEngine("", "Two", "One");
                    clock.advance(Duration.ofHours(1));
                }
                startEngine(FEED + newStatements, "Two", "One");
            }
        }
        correctWebhook.awaitPosts(2);
        publishItems("Three", "Two", "One");
        correctWebhook.awaitPosts(3);
        assertThat(correctWebhook.getAcceptedTitles()).containsExactly("One", "Two", "Three");
        assertThat(otherWebhook.awaitPosts(1)).containsExactly(List.of("Three"));
    }

    @Test
    void deletedOutputFileIsWrittenAgain() throws IOException {
        startEngine(FEED + "subscribe to f output file 'f.rss' as s", "Etna");
        awaitFile("f.rss", "Etna");
        await().until(() -> getSubscription("s").get("nextAttempt").isNull());
        Files.delete(directory.resolve("f.rss"));
        clock.advance(Duration.ofMinutes(1));
        awaitFile("f.rss", "Etna");
    }

    @Test
    void subscriptionAddedLaterDoesNotGetItemsOfRemovedOne() throws IOException {
        FakeWebhookServer newWebhook = new FakeWebhookServer(site, "/new");
        webhook.status = 404;
        startEngine(FEED + "subscribe to f output webhook '" + webhook.url + "'");
        publishItems("One");
        startEngine(FEED, "One");
        startEngine(FEED + "subscribe to f output webhook '" + newWebhook.url + "'", "One");
        publishItems("Two", "One");
        assertThat(newWebhook.awaitPosts(1)).containsExactly(List.of("Two"));
    }
}
