package org.roses.acquisition.polling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import com.github.luben.zstd.ZstdOutputStream;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.source.PollResult;

/** Cache headers, Retry-After and Content-Encoding. */
class ResponseHeaderTest extends PollerTestBase {
    private static final byte[] FEED = createRss("A").getBytes(UTF_8);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Cache-Control | public, max-age=7200             | 120
            Cache-Control | max-age=999999999                | 360
            Cache-Control | max-age=30                       | 1
            Cache-Control | s-maxage=7200                    | 1
            Cache-Control | no-cache, max-age=7200           | 1
            Cache-Control | max-age=-7200                    | 1
            Expires       | Fri, 01 Jan 2999 00:00:00 GMT    | 360
            Expires       | 0                                | 1
            Expires       | Thu, 01 Jan 1970 00:00:00 GMT    | 1
            ttl           | 90                               | 90
            ttl           | soon                             | 1
            """)
    void usesPublisherHintAsCappedMinInterval(String name, String value, int expectedMinutes) {
        byte[] body = createRss("A")
                .replace("<title>Site", "<" + name + ">" + value + "</" + name + "><title>Site")
                .getBytes(UTF_8);
        settings = settings.with(Setting.POLL_INTERVAL, "1 minute");
        Location computed = addSource(serveBytes("/f", body, name, value), "");
        pollSource(computed);
        assertThat(getTimeUntilDue(computed)).hasMinutes(expectedMinutes);
        Location explicit = addSource(serveBytes("/every", body, name, value), "every 2 minutes");
        pollSource(explicit);
        assertThat(getTimeUntilDue(explicit)).hasMinutes(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Tue, 01 Jan 2041 00:00:00 GMT |
            Tue, 15 Dec 2026 12:30:00 GMT |
            Tue, 15 Dec 2026 11:30:00 GMT | Tue, 15 Dec 2026 11:30:00 GMT
            2041-01-01 00:00:00           |
        2020-01-01 00:00:00 +2300     | 2020-01-01 00:00:00 +2300
        yesterday                     | yesterday
            """)
    void neverSendsBackFutureLastModified(String lastModified, String expectedHeader) {
        Location location = addSource(serveBytes("/f", FEED, "Last-Modified", lastModified), "");
        pollSource(location);
        clock.advance(Duration.ofHours(1));
        pollSource(location);
        assertThat(site.getRequestHeaders("/f").get(1).getFirst("If-Modified-Since"))
                .isEqualTo(expectedHeader);
    }

    @Test
    void omitsValidatorsOnceAfterWeekOfStatus304() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        for (int day = 0; day <= 15; day++) {
            assertThat(pollSource(location).isFailed()).isFalse();
            clock.advance(Duration.ofDays(1));
        }
        assertThat(IntStream.rangeClosed(0, 15)
                        .filter(day -> !site.getRequestHeaders("/f").get(day).containsKey("If-None-Match")))
                .containsExactly(0, 7, 14);
    }

    @ParameterizedTest
    @CsvSource({"503, true", "429, false"})
    void pausesSourceAfter503AndHostAfter429AcrossRestart(int status, boolean expectedOtherPolled) {
        String otherUrl = site.serveDocument("/other", createRss("A"));
        PollResult failure = pollSource(site.serveStatus("/f", status, "Retry-After", "600"));
        Location location = failure.source().location();
        assertThat(failure.state().error()).contains(String.valueOf(status), "waits for the time in Retry-After");
        assertThat(refreshSource(addSource(otherUrl, "")).join().isPresent()).isEqualTo(expectedOtherPolled);

        poller.close();
        poller = new Poller(settings, environment, clock, this, new SimpleMeterRegistry(), logger);
        poller.addSource(failure.source(), failure.state(), true).join();
        assertThat(refreshSource(addSource(otherUrl, "")).join().isPresent()).isEqualTo(expectedOtherPolled);
        assertThat(refreshSource(location).join()).isEmpty();
        clock.advance(Duration.ofMinutes(10));
        assertThat(refreshSource(location).join()).isPresent();
    }

    @ParameterizedTest
    @CsvSource({"zlib, deflate", "raw, deflate", "zstd, zstd", "zstd, identity"})
    void decodesDeflateAndZstd(String format, String contentEncoding) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (Deflater deflater = new Deflater(6, format.equals("raw"));
                OutputStream output = format.equals("zstd")
                        ? new ZstdOutputStream(compressed)
                        : new DeflaterOutputStream(compressed, deflater)) {
            output.write(FEED);
        }
        assertThat(getNewTitles(
                        pollSource(serveBytes("/f", compressed.toByteArray(), "Content-Encoding", contentEncoding))))
                .containsExactly("A");
        byte[] truncated = Arrays.copyOf(compressed.toByteArray(), 40);
        assertThat(pollSource(serveBytes("/cut", truncated, "Content-Encoding", contentEncoding))
                        .state()
                        .error())
                .contains("corrupt or truncated");
    }
}
