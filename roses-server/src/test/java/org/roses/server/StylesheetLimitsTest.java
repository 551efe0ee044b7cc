package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.settings.Setting;

class StylesheetLimitsTest extends AbstractEngineTest {
    private static final Duration AWAIT_TIMEOUT = Duration.ofSeconds(30);
    // Makes 2^60 calls with a stack of 60 frames, and writes nothing.
    private static final String ENDLESS_RECURSION = """
            <x:param name='n' select='60'/><x:if test='$n'>
            <x:call-template name='t'><x:with-param name='n' select='$n - 1'/></x:call-template>
            <x:call-template name='t'><x:with-param name='n' select='$n - 1'/></x:call-template></x:if>""";
    private static final String ENDLESS_XPATH = "<x:value-of select='"
            + "count(ancestor-or-self::node()//node()[".repeat(8) + "1" + " >= 0])".repeat(8) + "'/>";
    private static final String DOUBLING_STRING = """
            <x:param name='s' select='"text"'/>
            <x:call-template name='t'><x:with-param name='s' select='concat($s, $s)'/></x:call-template>""";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");

    private void subscribeWithStylesheet(String templateBody, String timeout) throws IOException {
        settings = settings.with(Setting.STYLESHEET_TIMEOUT, timeout).with(Setting.STYLESHEET_MAX_MEMORY, "128 MB");
        Files.writeString(
                directory.resolve("s.xsl"),
                "<x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'>"
                        + "<x:template match='/' name='t'>" + templateBody + "</x:template></x:stylesheet>");
        startEngine("subscribe to world apply 's.xsl' output webhook '" + webhook.url + "' as s");
    }

    private static List<ProcessHandle> findStylesheetProcesses() {
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("-Xmx131072k"))
                .toList();
    }

    private void assertRunFails(String expectedError) {
        publishItems("One");
        await().atMost(AWAIT_TIMEOUT)
                .untilAsserted(() ->
                        assertThat(getSubscription("s").get("error").toString()).contains("s.xsl", expectedError));
        assertThat(webhook.posts).isEmpty();
    }

    @Test
    void idleProcessEndsAtShutdown() throws IOException {
        subscribeWithStylesheet("text", "1 hour");
        publishItems("One");
        await().atMost(AWAIT_TIMEOUT).until(() -> webhook.posts.size() == 1);
        assertThat(findStylesheetProcesses()).hasSize(1);

        roses.close();
        roses = null;

        assertThat(findStylesheetProcesses()).isEmpty();
    }

    @Test
    void recursionWithoutOutputEndsAtTimeout() throws IOException {
        subscribeWithStylesheet(ENDLESS_RECURSION, "1 second");
        assertRunFails("stylesheet.timeout (1 s)");
        assertThat(findStylesheetProcesses()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runEndsAtRemovalOrShutdownAndDelaysNoOtherWebhook(boolean isShutdown) throws IOException {
        subscribeWithStylesheet(ENDLESS_RECURSION, "1 hour");
        roses.execute("subscribe to world output webhook '" + webhook.url + "' as healthy");
        publishItems("One");
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("One"));
        await().until(() -> !findStylesheetProcesses().isEmpty());
        if (isShutdown) {
            roses.close();
            roses = null;
        } else {
            writeScript("");
        }
        await().atMost(AWAIT_TIMEOUT).until(() -> findStylesheetProcesses().isEmpty());
    }

    @Test
    @Tag("slow")
    void xpathExpressionEndsAtTimeout() throws IOException {
        subscribeWithStylesheet(ENDLESS_XPATH, "1 second");
        assertRunFails("stylesheet.timeout (1 s)");
        assertThat(findStylesheetProcesses()).isEmpty();
    }

    @Test
    @Tag("slow")
    void memoryIsBounded() throws IOException {
        subscribeWithStylesheet(DOUBLING_STRING, "1 hour");
        assertRunFails("stylesheet.max-memory (128 MB)");
    }

    @Test
    @Tag("slow")
    void outputIsBounded() throws IOException {
        subscribeWithStylesheet(ENDLESS_RECURSION + "text ".repeat(1_000), "1 hour");
        assertRunFails("the output exceeds 32 MB");
    }

    @Test
    @Tag("slow")
    void itemThatExceedsTimeoutBecomesDeadLetter() throws IOException {
        subscribeWithStylesheet(
                "<x:param name='n' select='60 * contains(., \"poison\")'/>"
                        + ENDLESS_RECURSION.substring(ENDLESS_RECURSION.indexOf("<x:if")),
                "2 seconds");
        publishItems("good", "poison");
        advanceClockUntil(() -> getSubscription("s").get("deadLetters").asInt() == 1);
        assertThat(webhook.posts).hasSize(1);
    }
}
