package org.roses.core.feed;

import java.util.List;
import org.roses.core.item.StreamItem;

/**
 * The items of one delivery.
 *
 * @param idempotencyKey unique to this delivery, and constant across retries
 * @param items in reverse arrival order
 * @param isTruncated whether claimed items are missing, because {@code items} has reached its size limit
 */
public record DeliveryBatch(String idempotencyKey, List<StreamItem> items, boolean isTruncated) {
    /** The {@link StreamItem#estimateBytes size} at which a delivery ends. It is equal on all nodes of a cluster. */
    public static final int MAX_BYTES = 16 << 20;
}
