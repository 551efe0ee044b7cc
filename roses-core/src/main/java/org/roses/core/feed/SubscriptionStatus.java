package org.roses.core.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import org.roses.core.catalog.Subscription;

/**
 * The delivery status of a subscription. Times are epoch milliseconds, or 0 for never.
 *
 * @param pendingCount the number of items in the outbox
 * @param error the error message of the last attempt, or empty
 */
public record SubscriptionStatus(
        ServedFeed feed,
        long pendingCount,
        long deadLetterCount,
        boolean disabled,
        long lastDeliveryAt,
        long nextAttemptAt,
        int failureCount,
        String error) {
    public Subscription getSubscription() {
        return feed.declaration().subscription().orElseThrow();
    }

    public String getState() {
        return disabled ? "disabled" : failureCount > 0 ? "failing" : "ok";
    }

    /** Returns the webhook signing secret in the Standard Webhooks format. */
    public String getSigningSecret() {
        return "whsec_" + Base64.getEncoder().encodeToString(feed.key().getBytes(UTF_8));
    }
}
