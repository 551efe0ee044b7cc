package org.roses.dissemination.dispatch;

/** Determines which recipients this process delivers to, when several processes have the same recipients. */
public interface DeliveryOwnership {
    /** The ownership of a standalone process. */
    DeliveryOwnership ALL = (id, recipient) -> true;

    /** Returns whether this process delivers to {@code recipient}. Called frequently. */
    boolean ownsRecipient(Object id, Recipient recipient);

    /** Called after a failed attempt, and after the first successful attempt that follows a failure. */
    default void onRetryStateChanged(Object id, Recipient recipient, RetryState retryState) {}
}
