package org.roses.core.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.RosesException;
import org.roses.core.fixtures.Iterations;
import org.roses.core.fixtures.RecordingLogger;

class RedactedEventTest {
    private static String redactMessage(String message) {
        return RedactedEvent.of(message, null).message();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            https://example.org/s3cret?a=b#c          | https://example.org
            https://example.org?s3cret                | https://example.org
            HTTP://user:s3cret@example.org:81/x       | HTTP://example.org:81
            socks5://user:p@ss@proxy.lan:1080         | socks5://proxy.lan:1080
            https://user:s3c/ret@example.org/x        | https://
            https://example.org/@alice/s3cret         | https://example.org
            http://[::1]:8080/s3cret and http://[::1] | http://[::1]:8080 and http://[::1]
            https://bücher.example/$1                 | https://bücher.example
            read (https://a.org/x): 'http://b.org/y'. | read (https://a.org): 'http://b.org'.
            see https://example.org.                  | see https://example.org.
            "https:\\/\\/example.org\\/s3cret"        | "https://example.org"
            https%3A%2F%2Fexample.org%2Fs3cret        | https://example.org
            https%3A%2F%2Fs3cret%40example.org        | https://
            file:///home/s3cret                       | file://
            """)
    void reducesUrlToSchemeAndHost(String message, String expected) {
        assertThat(redactMessage(message)).isEqualTo(expected);
        assertThat(redactMessage(expected)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/feeds/news.atom?limit=5&key=s3cret",
                "/#token=s3cret",
                "hub.secret=s3cret",
                "PlainLoginModule required username=\"a\" password=\"two s3cret words\";",
                "Value not specified for key 's3cret' in JAAS config",
                "Authorization: Bearer s3cret",
                "set-cookie: id=s3cret",
                "GET{uri=/s3cret, connection=1}",
                "DefaultHttpRequest(version: HTTP/1.1)\nGET /s3cret HTTP/1.1\nx-api: s3cret",
                "DefaultHttpResponse(version: HTTP/1.1)\nHTTP/1.1 302 Found\nlocation: /s3cret"
            })
    void removesCredentials(String message) {
        assertThat(redactMessage(message)).doesNotContain("s3cret").contains("[redacted]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "world (example.org:81): the server returned 404 Not Found",
                "/srv/main.roses:2:53: No source or feed is named 'wrold'.",
                "subscription s (me@example.org): the mail server rejected mail.user and mail.password",
                "日本語, می\u200cخواهم and C:\\feeds\\a.xml"
            })
    void leavesOtherTextUnchanged(String message) {
        assertThat(redactMessage(message)).isEqualTo(message);
    }

    @Test
    void replacesLineBreaksAndEscapesControlCharacters() {
        assertThat(redactMessage("a\r\nERROR b\u2028c\u0085d\u001b[2Je\u009b1mf\u202eg\0"))
                .isEqualTo("a ERROR b c d\\u001b[2Je\\u009b1mf\\u202eg\\u0000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"://", "a", "@", ".", "GET ", "HTTP/1.1 200 ", "key=\"", "://[", "\n"})
    @Timeout(20)
    void redactsLongRepetitiveTextInLinearTime(String unit) {
        assertThat(redactMessage("http://example.org/" + unit.repeat(Iterations.scaleCount(300_000))))
                .startsWith("http://example.org");
    }

    @Test
    void redactsCausesAndSuppressedExceptionsAndKeepsTheirFrames() {
        IOException cause = new IOException("GET https://b.example/s3cret\nERROR forged");
        IllegalStateException failure = new IllegalStateException("bad https://a.example/s3cret", cause);
        failure.addSuppressed(new IllegalArgumentException("https://c.example/s3cret\u001b[0m"));
        cause.initCause(failure);
        String text = RedactedEvent.of("failed", failure).formatText();
        assertThat(text.lines())
                .startsWith("failed", "\tjava.lang.IllegalStateException: bad https://a.example")
                .contains(
                        "\t\tSuppressed: java.lang.IllegalArgumentException: https://c.example",
                        "\tCaused by: java.io.IOException: GET https://b.example ERROR forged");
        assertThat(text.lines().skip(1)).allMatch(line -> line.startsWith("\t"));
        assertThat(failure.getStackTrace()).allMatch(frame -> text.contains("\tat " + frame));
        assertThat(text).doesNotContain("s3cret");
    }

    @Test
    void expectedFailureIsOneLineEvenIfPassedAsThrowable() {
        RecordingLogger logger = new RecordingLogger();
        Throwable failure = new CompletionException(new RosesException("the disk is full", new IOException()));
        logger.error("Commit {} failed", 7, failure);
        logger.error("Commit failed: the disk is full", failure);
        Failures.logFailure(logger, "Backfill failed", failure);
        assertThat(logger.events)
                .containsExactly(
                        "ERROR Commit 7 failed: the disk is full",
                        "ERROR Commit failed: the disk is full",
                        "WARN Backfill failed: the disk is full");
    }

    @Test
    void internalErrorIsLoggedWithItsStackTrace() {
        RecordingLogger logger = new RecordingLogger();
        Failures.logFailure(logger, "Backfill failed", new CompletionException(new IllegalStateException("bug")));
        assertThat(logger.events)
                .singleElement()
                .asString()
                .startsWith("ERROR Backfill failed: internal error: java.lang.IllegalStateException at org.roses.")
                .contains("\tjava.lang.IllegalStateException: bug", "\tat org.junit.")
                .doesNotContain("CompletionException");
    }
}
