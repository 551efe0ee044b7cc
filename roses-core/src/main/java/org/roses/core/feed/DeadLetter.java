package org.roses.core.feed;

import org.roses.core.item.StreamItem;

/** An item that a subscription's target rejected with {@code error} at {@code rejectedAt}, in epoch milliseconds. */
public record DeadLetter(StreamItem streamItem, long rejectedAt, String error) {}
