package org.roses.core.log;

import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** Redacts each event before it reaches a destination that an embedding program has supplied. */
public class RedactingLogger extends LegacyAbstractLogger {
    private final transient Predicate<Level> levelFilter;
    private final transient BiConsumer<Level, RedactedEvent> destination;

    protected RedactingLogger(Predicate<Level> levelFilter, BiConsumer<Level, RedactedEvent> destination) {
        this.name = "org.roses";
        this.levelFilter = levelFilter;
        this.destination = destination;
    }

    /** Returns a logger that has the level of {@code delegate} and passes the redacted events to it. */
    public static Logger wrapLogger(Logger delegate) {
        return new RedactingLogger(
                delegate::isEnabledForLevel,
                (level, event) -> delegate.atLevel(level)
                        .setCause(event.internalError().orElse(null))
                        .log(event.message()));
    }

    @Override
    public boolean isTraceEnabled() {
        return levelFilter.test(Level.TRACE);
    }

    @Override
    public boolean isDebugEnabled() {
        return levelFilter.test(Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
        return levelFilter.test(Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
        return levelFilter.test(Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
        return levelFilter.test(Level.ERROR);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        destination.accept(level, RedactedEvent.of(MessageFormatter.basicArrayFormat(pattern, arguments), failure));
    }
}
