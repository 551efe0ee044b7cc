package org.roses.dissemination.dispatch;

import java.time.Duration;
import org.roses.core.RosesException;
import org.roses.core.web.WebClient;

/** Thrown when a recipient responds with an error, or when the items of a delivery cannot be rendered for it. */
public final class DeliveryRejectedException extends RosesException {
    private static final long serialVersionUID = 1L;

    private final Duration retryAfter;
    private final Kind kind;

    /** What a rejection applies to. */
    public enum Kind {
        /** Any delivery would have failed at that time. */
        TARGET,
        /** The size or the items of the delivery, so that another delivery might be accepted. */
        CONTENT,
        /** Like {@link #CONTENT}, after an attempt that used up its time or memory limit. */
        RESOURCE_LIMIT,
        /** The target no longer exists. */
        GONE,
        /** One item, which is now a dead letter. The recipient is not failing. */
        DEAD_LETTER
    }

    public DeliveryRejectedException(String message, Duration retryAfter, Kind kind) {
        super(message);
        this.retryAfter = retryAfter;
        this.kind = kind;
    }

    public DeliveryRejectedException(String message, Kind kind) {
        this(message, Duration.ZERO, kind);
    }

    /** The message ends with {@code bodyExcerpt}, unless that is empty. */
    public static void throwIfUnsuccessful(WebClient.ClientResponse response, String bodyExcerpt) {
        if (!response.isSuccess()) {
            throw new DeliveryRejectedException(
                    response.statusText()
                            + (response.status() / 100 == 3 ? ", and redirects are not followed" : "")
                            + (bodyExcerpt.isEmpty() ? "" : ": " + bodyExcerpt),
                    response.retryAfter(),
                    switch (response.status()) {
                        case 400, 413, 422 -> Kind.CONTENT;
                        case 410 -> Kind.GONE;
                        default -> Kind.TARGET;
                    });
        }
    }

    /** Returns {@link Kind#TARGET} if {@code failure} is no rejection. */
    public static Kind getKind(Throwable failure) {
        return unwrapCause(failure) instanceof DeliveryRejectedException rejection ? rejection.kind : Kind.TARGET;
    }

    /** Returns the delay that the recipient requested, or zero. */
    public static Duration getRetryAfter(Throwable failure) {
        return unwrapCause(failure) instanceof DeliveryRejectedException rejection
                ? rejection.retryAfter
                : Duration.ZERO;
    }
}
