package org.roses.dissemination.dispatch;

import java.time.Duration;
import org.roses.core.RosesException;

/**
 * The failures of one recipient since its last successful delivery.
 *
 * @param notBefore the earliest time of the next attempt
 */
public record RetryState(int failureCount, long notBefore, String error) {
    static final RetryState NO_FAILURES = new RetryState(0, 0, "");

    private static final Duration INITIAL_BACKOFF = Duration.ofSeconds(2);
    private static final Duration MAX_BACKOFF = Duration.ofHours(1);

    RetryState withFailure(Throwable failure, long now) {
        long backoffMillis = Math.min(MAX_BACKOFF.toMillis(), INITIAL_BACKOFF.toMillis() << Math.min(failureCount, 20));
        long retryAfterMillis = DeliveryRejectedException.getRetryAfter(failure).toMillis();
        return new RetryState(
                failureCount + 1,
                now + Math.max(backoffMillis, retryAfterMillis),
                RosesException.formatMessage(failure));
    }

    /** Records the error of a failure that is followed by a different delivery, and does not lengthen the backoff. */
    RetryState withError(Throwable failure) {
        return new RetryState(Math.max(1, failureCount), 0, RosesException.formatMessage(failure));
    }
}
