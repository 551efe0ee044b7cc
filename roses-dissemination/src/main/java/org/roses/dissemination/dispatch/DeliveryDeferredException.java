package org.roses.dissemination.dispatch;

/**
 * Thrown before anything is sent if a delivery needs more memory than {@link Recipient#getReservedBytes} reserved. It is
 * not a failure: the delivery waits for a new permit.
 */
public final class DeliveryDeferredException extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
