package org.roses.dissemination.deliver;

/** A page rendered for a subscription. */
@SuppressWarnings("ArrayRecordComponent") // The array is never compared or modified.
record DeliveryPayload(byte[] bytes, String contentType) {}
