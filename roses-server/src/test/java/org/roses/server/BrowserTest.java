package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;

@Tag("slow")
class BrowserTest extends AbstractEngineTest {
    private static final String PREVIEW_TITLES = ".preview h3";
    private static final String EDITOR_TEXT = ".CodeMirror-code";

    private static Browser sharedBrowser;

    private Browser browser;

    @BeforeEach
    void launchBrowser() {
        browser = sharedBrowser = sharedBrowser == null ? new Browser() : sharedBrowser;
    }

    /** Discards drafts and suppresses the unsaved-changes prompt, so that the next test starts from a blank page. */
    @AfterEach
    void resetBrowser() {
        if (browser != null) {
            List<String> consoleErrors = browser.getConsoleErrors();
            browser.driver.executeScript(
                    "addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true); localStorage.clear()");
            browser.driver.get("about:blank");
            assertThat(consoleErrors).isEmpty();
        }
    }

    @AfterAll
    static void closeBrowser() {
        if (sharedBrowser != null) {
            sharedBrowser.close();
        }
    }

    private void openView(String view) {
        browser.driver.get(client.baseUrl() + "/#token=" + client.token());
        browser.findControl("Sign out");
        browser.driver.get(client.baseUrl() + "/#" + view);
    }

    private List<String> getPublishedTitles() {
        return client.getTitles(browser.findControl("Atom").getDomProperty("value"));
    }

    @Test
    void buildsFeedFromSiteUrlWithMouse() {
        roses = Roses.builder()
                .settings(settings.with(Setting.DATA_DIRECTORY, directory.toString()))
                .environment(Map.of())
                .clock(clock)
                .messages(messages::add)
                .start();
        client = new TestClient(roses.access().getBaseUrl(), roses.access().getToken());
        site.serveDocument(
                "/news.xml", LoopbackHttpServer.createRss("Etna volcano wakes", "Rates rise", "Fuji volcano sleeps"));
        openView("/");
        browser.typeInto(
                "Site or feed URL",
                site.serveDocument(
                        "/",
                        "<html><head><link rel='alternate' type='application/rss+xml' href='/news.xml'></head></html>"));
        browser.click("Add source");
        browser.awaitTexts(PREVIEW_TITLES, "Etna volcano wakes", "Rates rise", "Fuji volcano sleeps");

        browser.click("Add a condition");
        browser.selectOption("Field", "title");
        browser.click("Publish");
        browser.awaitTextContaining(".notice.error", "is incomplete");
        browser.click("volcano");
        browser.awaitTexts(PREVIEW_TITLES, "Etna volcano wakes", "Fuji volcano sleeps");
        browser.awaitTexts(".preview mark", "volcano", "volcano");
        browser.awaitTexts(".counts", "3", "2 of 3");
        browser.click("Dropped");
        browser.awaitTextContaining(".preview article", "Rates rise", "title contains \"volcano\"");

        browser.click("Publish");
        assertThat(getPublishedTitles()).containsExactly("Etna volcano wakes", "Fuji volcano sleeps");
        browser.awaitTexts(".state", "live");
        site.serveDocument("/news.xml", LoopbackHttpServer.createRss("Hekla volcano stirs"));
        roses.refresh("source");
        browser.awaitTextContaining("article.new-item", "Hekla volcano stirs");
    }

    @Test
    void buildsJoinWithMouse() throws IOException {
        startEngine(
                "register feed " + site.serveDocument("/films", LoopbackHttpServer.createRss("Dune", "Alien"))
                        + " as films",
                "Seeing Dune again",
                "Rain");
        roses.refresh("films");
        clock.advance(Duration.ofMinutes(1));
        openView("/new");
        browser.click("films", "Add a join", "world");
        browser.selectOption("Operator", "contains");
        browser.selectOption("Field", "window title");
        browser.selectOption("Other field", "title");
        browser.awaitTextContaining(EDITOR_TEXT, "join last 1 week on world with [window.title contains title]");
        browser.awaitTexts(PREVIEW_TITLES, "Dune");
        browser.awaitTexts(".related", "Seeing Dune again");
        browser.click("Publish");
        assertThat(getPublishedTitles()).containsExactly("Dune");
    }

    @Test
    void editorAndBuilderStaySynchronized() throws IOException {
        startEngine("", "Etna", "Cats", "Dogs");
        openView("/new?from=world");
        browser.replaceStatement("create feed pets from wor");
        browser.awaitTexts(".CodeMirror-hint", "world");
        browser.driver
                .switchTo()
                .activeElement()
                .sendKeys(Keys.ENTER, " where not (title = 'Etna' or title contains any ('mice', 'dogs'))");
        browser.awaitTexts(PREVIEW_TITLES, "Cats");
        assertThat(browser.findControl("Group operator").getDomProperty("value"))
                .isEqualTo("none");
        assertThat(browser.findControl("Value").getDomProperty("value")).isEqualTo("dogs");
        browser.selectOption("Group operator", "Any of these");
        browser.awaitTextContaining(
                EDITOR_TEXT,
                "create feed pets from world where title = \"Etna\" or title contains any (\"mice\", \"dogs\")");
        browser.awaitTexts(PREVIEW_TITLES, "Etna", "Dogs");
    }

    @Test
    void underlinesErrorUntilFixed() throws IOException {
        startEngine("", "Etna");
        openView("/new?from=world");
        browser.replaceStatement("create feed f from wolrd ");
        browser.awaitTexts(".diagnostic", "wolrd");
        browser.awaitTextContaining(".notice.error", "Did you mean 'world'?");
        browser.replaceStatement("create feed f from world where title conatins 'etna'");
        browser.awaitTexts(".diagnostic", "conatins");
        browser.replaceStatement("create feed f from world where title contains 'etna'");
        browser.awaitTexts(".diagnostic, .notice.error");
        browser.awaitTexts(".preview mark", "Etna");
        browser.driver.switchTo().activeElement().sendKeys(" or title = \"x\"", Keys.ENTER, "or title = 'y'");
        browser.awaitTextContaining(EDITOR_TEXT, "\"x\" or title = 'y'");

        browser.driver.findElement(By.linkText("Sources")).click();
        await().ignoreExceptions().until(() -> {
            browser.driver.switchTo().alert().dismiss();
            return true;
        });
        browser.click("Publish");
        assertThat(getPublishedTitles()).containsExactly("Etna");
    }

    @Test
    void escapesUntrustedMarkupAndLoadsNoResources() throws IOException {
        String markup = "<img src='http://" + site.getHost()
                + "/pixel' onerror='document.title=1'><script>document.title=1</script>";
        String untrustedUrl = site.serveDocument("/hostile", """
        <feed xmlns="http://www.w3.org/2005/Atom"><title>%s</title><entry><id>urn:1</id><title>%1$s</title>
        <link href="javascript:document.title=1"/><category term="%1$s"/><content type="html">Body %1$s</content></entry></feed>""".formatted(markup.replace("<", "&lt;")));
        startEngine("register feed " + untrustedUrl + " as bad; create feed f titled \"" + markup
                + "\" from bad where title not contains \"" + markup + "x\"");
        roses.refresh("bad");
        for (String view : List.of("/new?copy=f", "/feeds/f", "/feeds", "/sources", "/sources/bad")) {
            openView(view);
            browser.awaitTextContaining("h1, h3, .name", markup);
            assertThat(browser.getTexts("main img, main script, a[href^=javascript]"))
                    .isEmpty();
        }
        assertThat(site.getRequestHeaders("/pixel")).isEmpty();
    }

    @Test
    void editsSubscribesToAndDropsFeeds() throws IOException {
        startEngine("create feed owned from world", "Etna", "Cats");
        openView("/feeds");
        browser.typeInto(
                "Upload a script",
                Files.writeString(directory.resolve("up.txt"), "create feed base from world; create feed top from base")
                        .toString());
        browser.awaitTexts(".name", "base", "owned", "top");
        browser.typeInto("Search feeds", "own");
        browser.awaitTexts(".name", "owned");
        browser.click("owned");
        browser.awaitTextContaining(".notice", "main.roses");
        assertThat(browser.getTexts(".heading .actions > *")).containsExactly("Plan", "Duplicate");

        openView("/feeds/base");
        browser.click("Edit", "Add a condition", "etna", "Publish changes", "File");
        browser.typeInto("File name (under files/ in the data directory)", "out.rss", Keys.ENTER);
        await().ignoreExceptions()
                .until(() -> TestClient.parseTitles(Files.readString(directory.resolve("data/files/out.rss")))
                        .equals(List.of("Etna")));
        String oldUrl = roses.url("base");
        browser.click("Replace the key", "Replace key");
        await().until(() -> client.sendGet(oldUrl).statusCode() == 404);
        browser.awaitTexts("dialog");
        browser.click("Drop");
        browser.awaitTextContaining("dialog", "the feed top", "the subscription to files/out.rss");
        browser.click("Drop all 3");
        browser.awaitTexts(".name", "owned");
    }

    @Test
    void importsSourcesAndShowsTheirErrors() throws IOException {
        startEngine("create feed f from world where title contains 'etna'; create feed g from world");
        openView("/sources");
        browser.typeInto("Site or feed URL", site.serveStatus("/gone", 404), Keys.ENTER);
        browser.awaitTextContaining(".notice.error", "The source cannot be read: the server returned 404");
        browser.typeInto(
                "Import OPML",
                Files.writeString(
                                directory.resolve("Mine.opml"),
                                "<opml><body><outline xmlUrl='" + site.serveStatus("/down", 500) + "'/></body></opml>")
                        .toString());
        browser.awaitTexts("h1", "mine");
        browser.awaitTextContaining(".error-text", "the server returned 500");

        openView("/sources/world");
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("Etna"));
        browser.click("Refresh now");
        browser.awaitTextContaining("main", "found 1 new item", "1 item in 30 days");
        openView("/plan?feed=f");
        await().until(() -> browser.driver.findElements(By.cssSelector(".highlighted.target text")).stream()
                .anyMatch(label -> label.getText().equals("f")));
    }

    @Test
    void keepsDraftAfterInvalidTokenAndServerRestart() throws IOException {
        startEngine("", "Etna");
        browser.driver.get(client.baseUrl() + "/#/new?from=world");
        browser.typeInto("API token", "wrong", Keys.ENTER);
        browser.awaitTextContaining(".sign-in", "token is invalid");
        browser.typeInto("API token", Keys.chord(Keys.CONTROL, "a"), client.token(), Keys.ENTER);
        browser.awaitTexts(PREVIEW_TITLES, "Etna");

        settings = settings.with(Setting.PORT, Integer.toString(roses.port()));
        roses.close();
        browser.click("Remove duplicates");
        browser.awaitTextContaining(".banner", "is not responding");
        startEngine("", "Etna");
        browser.awaitTexts(".banner");
        browser.awaitTextContaining(EDITOR_TEXT, "distinct on similar title");
    }

    @Test
    void replaysAndDiscardsDeadLetters() throws IOException {
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        webhook.statusTrigger = "poison";
        webhook.status = 422;
        startEngine("create feed f from world; subscribe to f output webhook '" + webhook.url + "' as s");
        publishItems("One", "poison1", "poison2");
        openView("/feeds/f");
        browser.awaitTextContaining(".notice.error", "The target rejected 2 items.");

        webhook.status = 200;
        browser.click("Send again");
        browser.awaitTexts(".notice.error");
        await().untilAsserted(
                        () -> assertThat(webhook.getAcceptedTitles()).containsExactly("One", "poison2", "poison1"));

        await().until(() -> getSubscription("s").get("waiting").asInt() == 0);
        webhook.status = 422;
        publishItems("Two", "poison3");
        browser.awaitTextContaining(".notice.error", "The target rejected 1 item.");
        webhook.status = 200;
        browser.click("Discard");
        browser.awaitTexts(".notice.error");
        assertThat(getSubscription("s").get("deadLetters").asInt()).isZero();
        assertThat(getSubscription("s").get("waiting").asInt()).isZero();
        assertThat(webhook.getAcceptedTitles()).containsExactly("One", "poison2", "poison1", "Two");
    }
}
