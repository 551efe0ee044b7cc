package org.roses.store;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

/** Records log events as "LEVEL message". */
final class RecordingLogger extends SubstituteLogger {
    private final Queue<SubstituteLoggingEvent> events;

    RecordingLogger() {
        this(new ConcurrentLinkedQueue<>());
    }

    private RecordingLogger(Queue<SubstituteLoggingEvent> events) {
        super("test", events, false);
        this.events = events;
    }

    /** Returns the events since the previous call. */
    List<String> drainMessages() {
        List<String> messages = events.stream()
                .map(event -> event.getLevel() + " "
                        + MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()))
                .toList();
        events.clear();
        return messages;
    }
}
