package org.roses.server.logging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.RosesException;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.log.RedactingLogger;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.server.TestClient;
import org.slf4j.Logger;
import tools.jackson.databind.JsonNode;

class LoggingTest {
    private final StringWriter output = new StringWriter();
    private final Logging logging = Logging.createIsolated(new PrintWriter(output), new ManualClock());
    private final Logger logger = logging.getLogger();

    private List<String> getLines() {
        return output.toString().lines().toList();
    }

    @ParameterizedTest
    @CsvSource({"error, e", "warn, ew", "INFO, ewi", "debug, ewid", "trace, ewidt"})
    void levelSettingFiltersEvents(String level, String expectedMessages) {
        logging.configureForServer(Settings.defaults().withEnvironment(Map.of("ROSES_LOG_LEVEL", level)));
        for (Logger testedLogger : List.of(logger, RedactingLogger.wrapLogger(logger))) {
            output.getBuffer().setLength(0);
            testedLogger.error("e");
            testedLogger.warn("w");
            testedLogger.info("i");
            testedLogger.debug("d");
            testedLogger.trace("t");
            assertThat(output.toString().replaceAll(".* (.)\\R", "$1")).isEqualTo(expectedMessages);
        }
    }

    @Test
    void textEventIsOneLineUnlessItHasAnInternalError() {
        logger.warn("{}: {}", "https://example.org/s3cret", "a\n2026-12-15T12:00:00.000Z ERROR \u001b[31m");
        logger.error("Commit failed", new RosesException("the disk is full"));
        logger.error("Commit failed", new IllegalStateException("https://example.org/s3cret"));
        assertThat(getLines())
                .startsWith(
                        "2026-12-15T12:00:00.000Z WARN  https://example.org: a 2026-12-15T12:00:00.000Z ERROR \\u001b[31m",
                        "2026-12-15T12:00:00.000Z ERROR Commit failed: the disk is full",
                        "2026-12-15T12:00:00.000Z ERROR Commit failed",
                        "\tjava.lang.IllegalStateException: https://example.org");
        assertThat(getLines().get(4)).startsWith("\t\tat org.roses.server.logging.LoggingTest.");
    }

    @Test
    void jsonEventIsOneObjectOnOneLine() {
        logging.configureForServer(Settings.defaults().with(Setting.LOG_FORMAT, "JSON"));
        logger.info("\"}\n{\"level\":\"ERROR");
        logger.error("failed", new IllegalStateException("https://example.org/s3cret"));
        assertThat(getLines()).hasSize(2);
        assertThat(getLines().getFirst())
                .isEqualTo("""
                {"time":"2026-12-15T12:00:00.000Z","level":"INFO","logger":"org.roses","thread":"%s",\
                "message":"\\"} {\\"level\\":\\"ERROR"}""".formatted(Thread.currentThread().getName()));
        JsonNode errorEvent = TestClient.parseJson(getLines().getLast());
        assertThat(errorEvent.get("stackTrace").asString())
                .startsWith("java.lang.IllegalStateException: https://example.org" + System.lineSeparator() + "\tat ");
    }

    @Test
    void batchCommandWritesWarningsWithoutPrefix() {
        logging.configureForBatch(Settings.defaults().with(Setting.LOG_LEVEL, "debug"));
        logger.warn("warning: a lookup failed");
        logger.debug("polled");
        assertThat(getLines()).containsExactly("warning: a lookup failed", "2026-12-15T12:00:00.000Z DEBUG polled");
    }
}
