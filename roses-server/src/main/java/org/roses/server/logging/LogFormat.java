package org.roses.server.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import org.roses.core.log.RedactedEvent;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The layouts of a log event. */
enum LogFormat {
    /** The time, the level, the logger name of a library, and the message. */
    TEXT,
    /** As {@link #TEXT}, except that an INFO or WARN event of ROSES is written as its message alone. */
    BATCH_TEXT,
    /** One JSON object on one line. */
    JSON;

    private static final DateTimeFormatter TIME_FORMAT =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    String formatEvent(ILoggingEvent event, Instant time) {
        RedactedEvent content = RedactedEvent.of(
                event.getFormattedMessage(),
                event.getThrowableProxy() instanceof ThrowableProxy proxy ? proxy.getThrowable() : null);
        if (this == JSON) {
            ObjectNode json = JsonNodeFactory.instance
                    .objectNode()
                    .put("time", TIME_FORMAT.format(time))
                    .put("level", event.getLevel().toString())
                    .put("logger", event.getLoggerName())
                    .put("thread", event.getThreadName())
                    .put("message", content.message());
            content.formatStackTrace().ifPresent(stackTrace -> json.put("stackTrace", stackTrace));
            return json.toString();
        }
        boolean isLibrary = !event.getLoggerName().startsWith(Logging.LOGGER_NAME);
        boolean isUserMessage = !isLibrary
                && (event.getLevel().equals(Level.INFO) || event.getLevel().equals(Level.WARN));
        return this == BATCH_TEXT && isUserMessage
                ? content.formatText()
                : "%s %-5s %s%s"
                        .formatted(
                                TIME_FORMAT.format(time),
                                event.getLevel(),
                                isLibrary ? "[" + event.getLoggerName() + "] " : "",
                                content.formatText());
    }
}
