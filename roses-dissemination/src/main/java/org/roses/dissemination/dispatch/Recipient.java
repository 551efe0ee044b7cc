package org.roses.dissemination.dispatch;

import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Identifier;

/** A target of deliveries. */
public interface Recipient {
    long IMMEDIATELY = 0;
    long NEVER = Long.MAX_VALUE;
    /** The size up to which a delivery may be prepared without a reservation. */
    int MAX_UNRESERVED_BYTES = 1 << 20;

    /** Returns the delivery channel, which is used as a metric label. */
    String getChannel();

    /** Returns the name of the feed or subscription whose changes can make a delivery due. */
    Identifier getFeedName();

    String getHost();

    default ConcurrencyLimits getConcurrencyLimits() {
        return ConcurrencyLimits.ofGroup(getChannel());
    }

    /** Returns the key under which recipients with equal {@link ConcurrencyLimits} share a limit. */
    default String getConcurrencyKey() {
        return getHost();
    }

    /** Returns the name of the recipient in log messages. */
    default String getLabel() {
        return getChannel() + " recipient (" + getHost() + ")";
    }

    /**
     * Returns the time of the next delivery. May block only after a change. Unless the dispatcher is notified of a
     * change, it does not call this method again before that time or {@link #getNextCheckTime}.
     */
    long getDueTime();

    /** Returns the time at which the due time may change without a notification. */
    default long getNextCheckTime() {
        return NEVER;
    }

    /** Returns whether the next delivery differs from those that failed, so that it need not wait for the backoff. */
    default boolean canSkipBackoff() {
        return false;
    }

    /** Sends the delivery that is due. May block while it prepares the request, but not for the response. */
    CompletableFuture<Void> sendNextDelivery();

    /** Returns the memory to reserve while the next delivery is prepared. Does not block. */
    default long getReservedBytes() {
        return 0;
    }

    /** Returns the memory that the last delivery holds while it is in flight. */
    default long getDeliveryBytes() {
        return 0;
    }

    /** Ends the current and all later renderings. Called when the recipient is removed or replaced, and at shutdown. */
    default void cancelRendering() {}

    /** Called when the delivery error changes. An empty {@code errorMessage} means that delivery has recovered. */
    default void reportStatus(String errorMessage) {}
}
