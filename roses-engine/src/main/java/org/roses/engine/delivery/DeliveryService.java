package org.roses.engine.delivery;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.settings.Setting;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.web.WebClient;
import org.roses.dissemination.deliver.OutboxRepository;
import org.roses.dissemination.deliver.SubscriptionRegistry;
import org.roses.dissemination.dispatch.DeliveryOwnership;
import org.roses.dissemination.dispatch.Dispatcher;
import org.roses.dissemination.push.HubSubscriptionRepository;
import org.roses.dissemination.push.WebSubHub;
import org.roses.dissemination.serve.FeedPageFactory;
import org.roses.engine.EngineContext;
import org.roses.engine.read.FeedRegistry;

/** Connects result delivery, to subscriptions and to the hub's subscribers, with the store. */
public final class DeliveryService implements AutoCloseable {
    private final DeliveryRepositories repositories;
    private final EngineContext context;
    private final WebClient httpClient;

    private final Dispatcher dispatcher;
    private final SubscriptionRegistry subscriptions;
    private volatile Optional<WebSubHub> hub = Optional.empty();

    /** The repositories of pending deliveries, and which of the deliveries this process owns. */
    public record DeliveryRepositories(
            OutboxRepository outbox, HubSubscriptionRepository hubSubscriptions, DeliveryOwnership ownership) {}

    public DeliveryService(
            DeliveryRepositories repositories,
            FeedRegistry feedRegistry,
            WebClient httpClient,
            EngineContext context,
            MeterRegistry meters) {
        this.repositories = repositories;
        this.context = context;
        this.httpClient = httpClient;

        this.dispatcher = Dispatcher.start(repositories.ownership(), context.clock(), meters, context.logger());
        this.subscriptions = new SubscriptionRegistry(
                feedRegistry,
                repositories.outbox(),
                dispatcher,
                new SubscriptionRegistry.Dependencies(
                        context.settings(), httpClient, context.clock(), context.logger()));
        feedRegistry.setWatchListener(dispatcher::onFeedChanged);
        feedRegistry.setSubscriptionListener(
                (name, stream) -> stream.ifPresentOrElse(subscriptions::put, () -> subscriptions.remove(name)));
    }

    /**
     * Rejects subscriptions that cannot be delivered. Stored subscriptions are accepted at startup, because otherwise
     * they could never be dropped.
     */
    public void validateSubscriptions(CatalogDiff diff, boolean isStartup) {
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        for (Declaration declaration : diff.declared()) {
            declaration
                    .subscription()
                    .filter(_ -> !isStartup || declaration.getOwner() == Script.Owner.FILE)
                    .flatMap(subscription -> SubscriptionRegistry.validateSettings(subscription, context.settings())
                            .or(() -> SubscriptionRegistry.validateStylesheet(subscription)))
                    .ifPresent(error -> diagnostics.add(
                            declaration.getStartPosition(), "This subscription cannot be delivered: " + error + "."));
        }
        diagnostics.throwIfAny();
    }

    public SubscriptionRegistry getSubscriptions() {
        return subscriptions;
    }

    /** Must be called only once. */
    public WebSubHub openHub(FeedPageFactory pageFactory) {
        hub = Optional.of(new WebSubHub(
                pageFactory,
                repositories.hubSubscriptions(),
                dispatcher,
                httpClient,
                context.clock(),
                context.settings().get(Setting.HUB_SUBSCRIBERS)));
        return hub.orElseThrow();
    }

    /** Returns the hub, or empty before {@link #openHub} is called. */
    public Optional<WebSubHub> getHub() {
        return hub;
    }

    public Dispatcher getDispatcher() {
        return dispatcher;
    }

    @Override
    public void close() {
        dispatcher.close();
        SubscriptionRegistry.killIdleStylesheetProcesses();
    }
}
