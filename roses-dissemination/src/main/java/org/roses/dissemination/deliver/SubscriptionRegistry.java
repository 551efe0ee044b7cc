package org.roses.dissemination.deliver;

import java.time.Clock;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.ServedFeed;
import org.roses.core.feed.SubscriptionStatus;
import org.roses.core.settings.Settings;
import org.roses.core.web.WebClient;
import org.roses.dissemination.dispatch.Dispatcher;
import org.roses.dissemination.dispatch.Recipient;
import org.roses.dissemination.dispatch.RetryState;
import org.roses.dissemination.serve.FeedReader;
import org.slf4j.Logger;

/** The active subscriptions. Thread-safe. */
public final class SubscriptionRegistry {
    private final NavigableMap<Identifier, SubscriptionWorker> workersByName = new ConcurrentSkipListMap<>();
    private final FeedReader feedReader;
    private final OutboxRepository outbox;
    private final Dispatcher dispatcher;
    private final Dependencies dependencies;
    private final SmtpClient smtpClient;

    /** The services that deliveries use. {@code logger} receives delivery errors. */
    public record Dependencies(Settings settings, WebClient httpClient, Clock clock, Logger logger) {}

    public SubscriptionRegistry(
            FeedReader feedReader, OutboxRepository outbox, Dispatcher dispatcher, Dependencies dependencies) {
        this.feedReader = feedReader;
        this.outbox = outbox;
        this.dispatcher = dispatcher;
        this.dependencies = dependencies;
        this.smtpClient = new SmtpClient(dependencies.settings);
    }

    /** Returns an error message if the stylesheet of {@code subscription} cannot be read or compiled. */
    public static Optional<String> validateStylesheet(Subscription subscription) {
        try {
            subscription.stylesheet().ifPresent(Stylesheet::readFile);
            return Optional.empty();
        } catch (RosesException exception) {
            return Optional.of(RosesException.formatMessage(exception));
        }
    }

    /** Returns an error message if {@code settings} lacks a setting that {@code subscription} requires. */
    public static Optional<String> validateSettings(Subscription subscription, Settings settings) {
        return subscription.target() instanceof Subscription.MailTarget
                ? SmtpClient.validateSettings(settings)
                : Optional.empty();
    }

    /** Ends the child processes that wait for the next run of a stylesheet. */
    public static void killIdleStylesheetProcesses() {
        StylesheetProcess.killIdleProcesses();
    }

    /** Adds a subscription, or updates its definition, result set id or key. */
    public void put(ServedFeed feed) {
        Subscription subscription = feed.declaration().subscription().orElseThrow();
        SubscriptionWorker worker = subscription.getOutputFile().isPresent()
                ? new FileSubscriptionWorker(feed, feedReader, dependencies)
                : new OutboxSubscriptionWorker(
                        feed, feedReader, outbox, createTransport(subscription, feed.key()), dependencies);
        workersByName.put(feed.getName(), worker);
        dispatcher.put(feed.getName(), worker);
    }

    public void remove(Identifier name) {
        workersByName.remove(name);
        dispatcher.remove(name);
    }

    /**
     * Returns the statuses of the subscriptions that match {@code filter}, in name order from {@code firstName}. May
     * block for each status.
     */
    public Stream<SubscriptionStatus> listStatuses(
            Identifier firstName, java.util.function.Predicate<Subscription> filter) {
        return workersByName.tailMap(firstName, true).values().stream()
                .filter(worker -> filter.test(worker.subscription))
                .map(this::getStatus);
    }

    /** Cancels the backoff delay of a failed subscription. */
    public void retryDelivery(Identifier name) {
        dispatcher.retryDelivery(name);
    }

    /** Signals that the outbox of {@code name} was changed other than by its worker in this process. */
    public void onOutboxChanged(Identifier name) {
        if (workersByName.get(name) instanceof OutboxSubscriptionWorker worker) {
            worker.invalidateDueTime();
            dispatcher.onRecipientChanged(name);
        }
    }

    /** Returns up to {@code limit} dead letters in item id order, starting at {@code firstItemId}. May block. */
    public List<DeadLetter> readDeadLetters(Identifier name, long firstItemId, int limit) {
        return outbox.readDeadLetters(name, firstItemId, limit);
    }

    /** Completes when {@code command} is durable and in effect. */
    public CompletableFuture<Void> submitCommand(Identifier name, OutboxCommand command) {
        return outbox.submitCommand(name, command).thenRun(() -> onOutboxChanged(name));
    }

    private SubscriptionStatus getStatus(SubscriptionWorker worker) {
        Identifier name = worker.feed.getName();
        RetryState retryState = dispatcher.getRetryState(name);
        long dueTime = worker.getDueTime();
        boolean disabled = worker.isDisabled();
        return new SubscriptionStatus(
                worker.feed,
                outbox.countPendingItems(name),
                outbox.countDeadLetters(name),
                disabled,
                worker.getLastDeliveryTime(),
                dueTime == Recipient.NEVER
                        ? 0
                        : Math.max(dependencies.clock.millis(), Math.max(dueTime, retryState.notBefore())),
                retryState.failureCount(),
                disabled ? OutboxSubscriptionWorker.DISABLED_ERROR : retryState.error());
    }

    private DeliveryTransport createTransport(Subscription subscription, String key) {
        return subscription.target() instanceof Subscription.MailTarget mail
                ? new MailTransport(subscription, mail.address(), smtpClient, dependencies.clock)
                : new WebhookTransport(
                        ((Subscription.WebhookTarget) subscription.target()).url(),
                        key,
                        dependencies.httpClient,
                        dependencies.clock);
    }
}
