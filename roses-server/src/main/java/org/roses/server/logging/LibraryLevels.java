package org.roses.server.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import java.util.List;
import org.slf4j.Logger;

/**
 * Derives the levels of library loggers from {@code log.level}. By default they are off, because ROSES reports each
 * failure once and a library reports every retry. {@code debug} enables their INFO events, and {@code trace} their
 * DEBUG events.
 */
final class LibraryLevels {
    /** These report exceptions on library threads, which do not reach the default uncaught exception handler. */
    private static final List<String> UNCAUGHT_EXCEPTION_LOGGERS = List.of(
            "io.netty.util.concurrent.AbstractEventExecutor",
            "io.netty.util.concurrent.SingleThreadEventExecutor",
            "org.apache.kafka.common.utils.internals.KafkaThread");

    /**
     * The loggers whose DEBUG events contain no request targets, headers or payloads. This is an allowlist because
     * redaction cannot recognize a secret in a wire dump.
     */
    private static final List<String> DEBUG_ALLOWLIST = List.of(
            "io.netty.buffer",
            "io.netty.handler.ssl",
            "io.netty.resolver",
            "io.netty.util",
            "jakarta.mail",
            "org.apache.kafka",
            "org.eclipse.angus.mail",
            "org.sqlite",
            "reactor.netty.transport");

    /** Its DEBUG events contain token claims and the responses of the token endpoint. */
    private static final String KAFKA_OAUTH_LOGGER = "org.apache.kafka.common.security.oauthbearer";

    private LibraryLevels() {}

    static void applyLevels(LoggerContext context, Level configuredLevel) {
        Level baseLevel = configuredLevel.isGreaterOrEqual(Level.INFO) ? Level.OFF : Level.INFO;
        Level allowlistLevel = configuredLevel.equals(Level.TRACE) ? Level.DEBUG : baseLevel;
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(baseLevel);
        context.getLogger(KAFKA_OAUTH_LOGGER).setLevel(baseLevel);
        DEBUG_ALLOWLIST.forEach(name -> context.getLogger(name).setLevel(allowlistLevel));
        UNCAUGHT_EXCEPTION_LOGGERS.forEach(name -> context.getLogger(name).setLevel(Level.WARN));
    }
}
