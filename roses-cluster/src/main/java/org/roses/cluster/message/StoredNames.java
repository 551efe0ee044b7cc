package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.roses.core.feed.HubSubscription;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.PollResult;
import org.roses.dissemination.dispatch.RetryState;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.OperatorResult;

/** Jackson mix-ins with the names under which other modules' records are stored in Kafka. */
@SuppressWarnings("UnusedMethod") // Jackson reads the annotations.
final class StoredNames {
    static final Map<Class<?>, Class<?>> MIX_INS = Map.of(
            StreamItem.class,
            StreamItemNames.class,
            StreamPosition.class,
            StreamPositionNames.class,
            JoinMatch.class,
            JoinMatchNames.class,
            HubSubscription.class,
            HubSubscriptionNames.class,
            PollResult.Summary.class,
            PollSummaryNames.class,
            RetryState.class,
            RetryStateNames.class,
            OperatorResult.class,
            OperatorResultNames.class,
            ChangeKind.class,
            ChangeKindNames.class);

    private StoredNames() {}

    private interface StreamItemNames {
        @JsonProperty("place")
        StreamPosition position();

        @JsonProperty("acquired")
        long acquiredAt();

        @JsonProperty("modified")
        long modifiedAt();
    }

    private interface StreamPositionNames {
        @JsonProperty("source")
        int sourceId();

        @JsonProperty("number")
        long itemId();
    }

    private interface JoinMatchNames {
        @JsonProperty("join")
        String joinName();
    }

    private interface HubSubscriptionNames {
        @JsonProperty("expires")
        long expiresAt();
    }

    private interface PollSummaryNames {
        @JsonProperty("newItems")
        int newItemCount();

        @JsonProperty("editedItems")
        int editedItemCount();
    }

    private interface RetryStateNames {
        @JsonProperty("failures")
        int failureCount();
    }

    private interface OperatorResultNames {
        @JsonProperty("item")
        long itemId();

        @JsonProperty("membership")
        MatchResult matchResult();

        @JsonProperty("news")
        OperatorResult.NotificationMode notificationMode();
    }

    private enum ChangeKindNames {
        @JsonProperty("AGAIN")
        REPLAYED
    }
}
