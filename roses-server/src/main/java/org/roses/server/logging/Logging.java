package org.roses.server.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.jul.LevelChangePropagator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.io.PrintWriter;
import java.time.Clock;
import java.util.logging.LogManager;
import org.roses.core.log.Failures;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** A Logback context that writes to one stream. It uses the default settings until it is configured. Thread-safe. */
public final class Logging {
    static final String LOGGER_NAME = "org.roses";

    private final LoggerContext context;
    private final LineAppender appender;

    private Logging(LoggerContext context, PrintWriter output, Clock clock) {
        this.context = context;
        this.appender = new LineAppender(output, clock);
        appender.setContext(context);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        configureForServer(Settings.defaults());
    }

    /**
     * Creates the log of this process, which also receives the events of libraries and all uncaught exceptions. Must be
     * called before any other use of SLF4J.
     */
    public static Logging installGlobal(PrintWriter output, Clock clock) {
        // At its default verbosity, SLF4J would print the name of the provider.
        System.setProperty("slf4j.provider", UnconfiguredProvider.class.getName());
        System.setProperty("slf4j.internal.verbosity", "WARN");
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        LogManager.getLogManager().reset();
        SLF4JBridgeHandler.install();
        // Otherwise java.util.logging would format the events that Logback then discards.
        LevelChangePropagator propagator = new LevelChangePropagator();
        propagator.setContext(context);
        context.addListener(propagator);
        Logging logging = new Logging(context, output, clock);
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> Failures.logFailure(
                logging.getLogger(), "Uncaught exception in thread '" + thread.getName() + "'", failure));
        return logging;
    }

    /** Creates a log that receives only the events of {@link #getLogger}, and changes no global state. */
    public static Logging createIsolated(PrintWriter output, Clock clock) {
        return new Logging(new LoggerContext(), output, clock);
    }

    public Logger getLogger() {
        return context.getLogger(LOGGER_NAME);
    }

    /** Applies {@code log.level} and {@code log.format}. */
    public void configureForServer(Settings settings) {
        applySettings(settings, LogFormat.TEXT);
    }

    /** As {@link #configureForServer}, but text warnings have no prefix, like the other messages of the command. */
    public void configureForBatch(Settings settings) {
        applySettings(settings, LogFormat.BATCH_TEXT);
    }

    private void applySettings(Settings settings, LogFormat textFormat) {
        appender.format = settings.get(Setting.LOG_FORMAT).equalsIgnoreCase("json") ? LogFormat.JSON : textFormat;
        Level level = Level.toLevel(settings.get(Setting.LOG_LEVEL));
        context.getLogger(LOGGER_NAME).setLevel(level);
        LibraryLevels.applyLevels(context, level);
    }

    /** Writes each event with one call, so that the events of different threads do not interleave. */
    private static final class LineAppender extends UnsynchronizedAppenderBase<ILoggingEvent> {
        private final PrintWriter output;
        private final Clock clock;
        private volatile LogFormat format = LogFormat.TEXT;

        LineAppender(PrintWriter output, Clock clock) {
            this.output = output;
            this.clock = clock;
        }

        @Override
        protected void append(ILoggingEvent event) {
            output.println(format.formatEvent(event, clock.instant()));
            output.flush();
        }
    }
}
