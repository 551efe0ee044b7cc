package org.roses.querybuilder;

import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.SubscriptionStatus;
import org.roses.core.item.Item;
import org.roses.core.web.HttpException;
import org.roses.core.web.Response;
import org.roses.engine.api.EngineService;
import org.roses.engine.read.SuspendedFeed;
import org.roses.querybuilder.ApiBodies.DeadLetterDetails;
import org.roses.querybuilder.ApiBodies.Definition;
import org.roses.querybuilder.ApiBodies.Page;
import org.roses.querybuilder.ApiBodies.SubscriptionDetails;

/** Handles {@code /api/subscriptions}. */
record SubscriptionsApi(EngineService engine, Clock clock) {
    Page<SubscriptionDetails> listSubscriptions(ApiRequest request) {
        Identifier after =
                Identifier.ofSubscription(request.getParameter("after").orElse(""));
        Optional<String> state = request.getParameter("state");
        Optional<Identifier> feed = request.getParameter("feed").map(Identifier::new);
        return request.createPage(
                streamSubscriptions(
                                after,
                                subscription -> feed.isEmpty() || feed.get().equals(subscription.feed()))
                        .filter(details -> !getName(details).equals(after)
                                && List.of(state.orElse(details.state()).split(",", -1))
                                        .contains(details.state())),
                SubscriptionDetails::name,
                details -> details);
    }

    SubscriptionDetails getSubscription(ApiRequest request) {
        SuspendedFeed suspended =
                engine.getCatalogReader().getSuspendedFeeds().get(Identifier.ofSubscription(request.getName()));
        return suspended != null ? toBody(suspended) : toBody(findSubscription(request.getName()));
    }

    Response retrySubscription(ApiRequest request) {
        SubscriptionStatus status = findSubscription(request.getName());
        SubscriptionDetails details =
                status.disabled() ? submitCommand(request, new OutboxCommand.Enable()) : toBody(status);
        engine.retrySubscription(status.feed().getName());
        return Json.createResponse(202, details);
    }

    Page<DeadLetterDetails> listDeadLetters(ApiRequest request) {
        long firstItemId = request.getParameter("after")
                .map(after -> parseId(after)
                                .orElseThrow(() -> new HttpException(400, "'after' must be the id of a dead letter."))
                        + 1)
                .orElse(0L);
        return request.createPage(
                readDeadLetters(request, firstItemId, request.getLimit() + 1).stream()
                        .map(SubscriptionsApi::toBody),
                DeadLetterDetails::id,
                Function.identity());
    }

    SubscriptionDetails replayDeadLetters(ApiRequest request) {
        return submitCommand(request, new OutboxCommand.ReplayDeadLetters(OptionalLong.empty(), clock.millis()));
    }

    SubscriptionDetails replayDeadLetter(ApiRequest request) {
        return submitCommand(request, new OutboxCommand.ReplayDeadLetters(getDeadLetterId(request), clock.millis()));
    }

    SubscriptionDetails discardDeadLetters(ApiRequest request) {
        return submitCommand(request, new OutboxCommand.DiscardDeadLetters(OptionalLong.empty()));
    }

    SubscriptionDetails discardDeadLetter(ApiRequest request) {
        return submitCommand(request, new OutboxCommand.DiscardDeadLetters(getDeadLetterId(request)));
    }

    private SubscriptionDetails submitCommand(ApiRequest request, OutboxCommand command) {
        Identifier name = findSubscription(request.getName()).feed().getName();
        request.awaitResult(engine.submitOutboxCommand(name, command));
        return getSubscription(request);
    }

    /** Returns the path parameter {@code id}, or throws a 404 error if the subscription has no such dead letter. */
    private OptionalLong getDeadLetterId(ApiRequest request) {
        String text = request.pattern().getParameter(request.http().getPath(), "id");
        return parseId(text)
                .filter(id -> readDeadLetters(request, id, 1).stream()
                        .anyMatch(letter -> letter.streamItem().position().itemId() == id))
                .map(OptionalLong::of)
                .orElseThrow(() -> new HttpException(
                        404, "The subscription '" + request.getName() + "' has no dead letter '" + text + "'."));
    }

    private List<DeadLetter> readDeadLetters(ApiRequest request, long firstItemId, int limit) {
        Identifier name = findSubscription(request.getName()).feed().getName();
        return engine.readDeadLetters(name, firstItemId, limit);
    }

    private static Optional<Long> parseId(String text) {
        return Optional.of(text).filter(id -> id.matches("\\d{1,18}")).map(Long::parseLong);
    }

    SubscriptionDetails replaceSecret(ApiRequest request) {
        request.awaitResult(engine.replaceKey(Identifier.ofSubscription(request.getName())));
        return getSubscription(request);
    }

    private SubscriptionStatus findSubscription(String name) {
        Identifier subscriptionName = Identifier.ofSubscription(name);
        return engine.getSubscriptions(subscriptionName, _ -> true)
                .findFirst()
                .filter(status -> status.feed().getName().equals(subscriptionName))
                .orElseThrow(() -> new HttpException(404, "No subscription is named '" + name + "'."));
    }

    /** Returns the active and suspended subscriptions that match {@code filter}, by name from {@code fromName}. */
    private Stream<SubscriptionDetails> streamSubscriptions(Identifier fromName, Predicate<Subscription> filter) {
        Stream<SubscriptionDetails> active =
                engine.getSubscriptions(fromName, filter).map(SubscriptionsApi::toBody);
        List<SubscriptionDetails> suspended = engine.getCatalogReader().getSuspendedFeeds().values().stream()
                .filter(entry -> entry.feed().getName().compareTo(fromName) >= 0
                        && entry.feed()
                                .declaration()
                                .subscription()
                                .filter(filter)
                                .isPresent())
                .map(SubscriptionsApi::toBody)
                .toList();
        return suspended.isEmpty()
                ? active
                : Stream.concat(active, suspended.stream()).sorted(Comparator.comparing(SubscriptionsApi::getName));
    }

    private static Identifier getName(SubscriptionDetails details) {
        return Identifier.ofSubscription(details.name());
    }

    private static SubscriptionDetails toBody(SuspendedFeed suspended) {
        return toBody(
                new SubscriptionStatus(
                        suspended.feed(),
                        suspended.pendingCount(),
                        suspended.deadLetterCount(),
                        false,
                        0,
                        0,
                        0,
                        suspended.reason()),
                "suspended");
    }

    private static SubscriptionDetails toBody(SubscriptionStatus status) {
        return toBody(status, status.getState());
    }

    private static SubscriptionDetails toBody(SubscriptionStatus status, String state) {
        Subscription subscription = status.getSubscription();
        return new SubscriptionDetails(
                status.feed().getName().toString(),
                subscription.feed().toString(),
                subscription.target().getChannel(),
                subscription.target().toString(),
                state,
                status.pendingCount(),
                status.deadLetterCount(),
                Json.formatTime(status.lastDeliveryAt()),
                Json.formatTime(status.nextAttemptAt()),
                status.failureCount(),
                Json.emptyToNull(status.error()),
                subscription.target() instanceof Subscription.WebhookTarget ? status.getSigningSecret() : null,
                Definition.of(status.feed().declaration()));
    }

    private static DeadLetterDetails toBody(DeadLetter letter) {
        Item item = letter.streamItem().item();
        return new DeadLetterDetails(
                Long.toString(letter.streamItem().position().itemId()),
                item.id(),
                Json.emptyToNull(item.title()),
                Json.emptyToNull(item.link()),
                Json.formatTime(letter.rejectedAt()),
                letter.error());
    }
}
