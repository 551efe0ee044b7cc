package org.roses.core.log;

import org.roses.core.RosesException;
import org.slf4j.Logger;

/** Logs exceptions at the level that their type implies. */
public final class Failures {
    private Failures() {}

    /**
     * Logs a {@link RosesException} as a one-line warning, and any other {@code failure} as an error with its stack
     * trace. {@code context} names the operation, as in "Reloading the scripts failed".
     */
    public static void logFailure(Logger logger, String context, Throwable failure) {
        String message = context + ": " + RosesException.formatMessage(failure);
        if (RosesException.isInternalError(failure)) {
            logger.error(message, RosesException.unwrapCause(failure));
        } else {
            logger.warn(message);
        }
    }
}
