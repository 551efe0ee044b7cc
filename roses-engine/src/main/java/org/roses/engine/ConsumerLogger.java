package org.roses.engine;

import java.util.function.Consumer;
import org.roses.core.log.RedactingLogger;
import org.slf4j.event.Level;

/** Passes each event of level INFO or higher to a consumer, as one redacted string that includes any stack trace. */
public final class ConsumerLogger extends RedactingLogger {
    public ConsumerLogger(Consumer<String> consumer) {
        super(level -> level.toInt() >= Level.INFO.toInt(), (_, event) -> consumer.accept(event.formatText()));
    }
}
