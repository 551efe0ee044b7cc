package org.roses.acquisition.polling;

import java.util.Optional;
import org.roses.core.RosesException;
import org.roses.core.source.SourceState;

/**
 * Signals that another poller has polled the source concurrently, so the poll result is stale and the poll must be
 * retried.
 */
public final class StalePollException extends RosesException {
    private static final long serialVersionUID = 1L;

    private final transient Optional<SourceState> currentState;

    /** {@code currentState} is the source state to retry from, if it is known. */
    public StalePollException(Optional<SourceState> currentState) {
        super("another node has polled the source concurrently");
        this.currentState = currentState;
    }

    Optional<SourceState> getCurrentState() {
        return currentState;
    }
}
