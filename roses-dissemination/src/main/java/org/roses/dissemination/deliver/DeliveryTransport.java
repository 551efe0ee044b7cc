package org.roses.dissemination.deliver;

import java.util.concurrent.CompletableFuture;
import org.roses.dissemination.dispatch.ConcurrencyLimits;
import org.roses.dissemination.render.FeedPage;

/** Sends a delivery to the target of a subscription. */
interface DeliveryTransport {
    String getHost();

    ConcurrencyLimits getConcurrencyLimits();

    /** Returns the maximum item count of a delivery when the subscription has no {@code at most} clause. */
    int getDefaultBatchSize();

    /** Sends {@code page} to the target. May block for {@code renderer}, but not for the target. */
    CompletableFuture<Void> deliverPage(FeedPage page, PayloadRenderer renderer, String idempotencyKey);
}
