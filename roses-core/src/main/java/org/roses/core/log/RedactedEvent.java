package org.roses.core.log;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;

/**
 * The content of a log event, with URLs reduced to scheme and host, credentials removed and control characters escaped.
 *
 * @param message a single line
 * @param internalError a redacted copy of the event's exception, unless that is a {@link RosesException}
 */
public record RedactedEvent(String message, Optional<Throwable> internalError) {
    /** If {@code failure} is a {@link RosesException}, only its message is kept, as a suffix of {@code message}. */
    public static RedactedEvent of(@Nullable String message, @Nullable Throwable failure) {
        String text = String.valueOf(message);
        if (failure != null && !RosesException.isInternalError(failure)) {
            String reason = RosesException.formatMessage(failure);
            return of(text.contains(reason) ? text : text + ": " + reason, null);
        }
        return new RedactedEvent(
                LogRedactor.redactText(text), Optional.ofNullable(failure).map(RedactedException::copyOf));
    }

    /** Returns the stack trace of the internal error, with its causes and suppressed exceptions. */
    public Optional<String> formatStackTrace() {
        return internalError.map(error -> {
            StringWriter stackTrace = new StringWriter();
            error.printStackTrace(new PrintWriter(stackTrace));
            return stackTrace.toString().stripTrailing();
        });
    }

    /** Returns the message and the stack trace, which is indented so that none of its lines looks like an event. */
    public String formatText() {
        return message
                + formatStackTrace().stream()
                        .flatMap(String::lines)
                        .map(line -> System.lineSeparator() + "\t" + line)
                        .collect(Collectors.joining());
    }
}
