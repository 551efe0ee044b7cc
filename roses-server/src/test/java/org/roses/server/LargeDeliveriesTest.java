package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.dissemination.dispatch.Recipient;

/** Deliveries that are deferred until memory is reserved for them. */
@Tag("slow")
class LargeDeliveriesTest extends AbstractEngineTest {
    @Test
    void deferredDeliveriesAreSentWholeAndWithoutError() throws IOException {
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        Files.writeString(directory.resolve("s.xsl"), """
                <x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'><x:output method='text'/>
                <x:template match='/'><x:value-of select='count(//*[local-name() = "entry"])'/></x:template>
                </x:stylesheet>""");
        startEngine("subscribe to world output webhook '" + webhook.url + "' as s;"
                + "subscribe to world apply 's.xsl' output file 'count.txt'");
        String description = "<description>" + "x".repeat(Recipient.MAX_UNRESERVED_BYTES / 2) + "</description>";
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument(
                "/s3cret",
                LoopbackHttpServer.createRss("One", "Two", "Three", "Four")
                        .replace("</item>", description + "</item>"));

        roses.refresh("world");

        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("One", "Two", "Three", "Four"));
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> Files.readString(directory.resolve("count.txt")).equals("4"));
        assertThat(messages).noneMatch(message -> message.contains("subscription "));
    }
}
