package org.roses.engine.local;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.UnavailableException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.feed.Secrets;
import org.roses.core.syntax.Script;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.api.Engine;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.catalog.FeedAssignment;
import org.roses.engine.catalog.FeedWriter;
import org.roses.engine.catalog.ResultSetAllocator;
import org.roses.engine.catalog.SubscriptionTransfer;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.Store;
import org.roses.store.StoreException;
import org.roses.store.Transaction;

/** Validates statements, commits them to the store, and passes the new catalog version to the engine. Runs on the catalog thread. */
record StatementExecutor(
        Engine engine,
        SourceSynchronizer sourceSynchronizer,
        ConfinedExecutor pipelineExecutor,
        Clock clock,
        AtomicBoolean restartRequired) {
    static final String RESTART_MESSAGE =
            "a failed change of the statements could not be reverted in memory. Restart the server";

    private static final Duration SOFT_DELETE_RETENTION = Duration.ofDays(30);
    private static final int STARTUP_TIMEOUT_SECONDS = 5;

    /** A committed version, and the old names of the subscriptions that it transferred, by new name. */
    private record Commit(CatalogVersion version, Map<Identifier, Identifier> transferredNames) {}

    /** Loads {@code scripts} together with the stored statements. */
    CompletableFuture<CatalogDiff> loadInitialScripts(List<Script> scripts) {
        String storedStatements =
                getStore().read(snapshot -> snapshot.statements().readScript());
        List<Script> allScripts = new ArrayList<>(scripts);
        allScripts.addFirst(new Script(
                "(statements sent over HTTP)",
                storedStatements,
                engine.getState().filesDirectory(),
                Script.Owner.API));
        CatalogDiff diff = getCatalog().prepareStartup(allScripts, StoredSourceUsage.restore(engine.getState()));
        getStore()
                .createStartupWriter()
                .updateOrDefer(transaction -> FeedWriter.convertLegacyDigests(diff, transaction.feeds()));
        CompletableFuture<CatalogDiff> activation = applyDiff(diff, true, transaction -> {
            // Feeds may have been removed from the scripts while the engine was stopped.
            Set<Identifier> declaredFeeds = diff.definitions().stream()
                    .filter(Definition::isFeed)
                    .map(Definition::getName)
                    .collect(Collectors.toSet());
            long now = clock.millis();
            transaction.feeds().prefetchAll().forEach((name, row) -> {
                if (!row.softDeleted() && !declaredFeeds.contains(name)) {
                    transaction.feeds().softDelete(name, now);
                }
            });
        });
        // A slow or failing backfill must not delay serving the other feeds, or the API that is needed to drop the
        // feed.
        return activation.completeOnTimeout(diff, STARTUP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }

    CompletableFuture<CatalogDiff> reloadScripts(List<Script> scripts) {
        CatalogDiff diff = getCatalog().prepareReload(scripts);
        long now = clock.millis();
        return applyDiff(
                diff,
                false,
                transaction ->
                        diff.undeclared().forEach(removed -> transaction.feeds().softDelete(removed.name(), now)));
    }

    /** If the result is a failure, the statements are not stored, unless it is an {@link UnavailableException} that says so. */
    CompletableFuture<CatalogDiff> executeStatements(Script statements) {
        CatalogDiff diff = getCatalog().prepareUpdate(List.of(statements));
        StatementUndoLog undoLog = StatementUndoLog.of(diff, getCatalog(), engine.getFeedRegistry());
        Commit commit = commitDiff(diff, false, transaction -> {
            for (Declaration dropped : diff.dropped()) {
                transaction.statements().remove(dropped.name());
                if (dropped.name().isSubscription()) {
                    transaction.feeds().detachSubscription(dropped.name());
                } else if (dropped instanceof Declaration.OfFeed) {
                    transaction.feeds().dropFeed(dropped.name());
                }
            }
            // The batch may resume declarations of script files.
            diff.declared().stream()
                    .filter(declaration -> declaration.getOwner() == Script.Owner.API)
                    .forEach(transaction.statements()::put);
        });
        try {
            CompletableFuture<CatalogDiff> activation = activateVersion(commit.version(), false);
            if (diff.dropped().stream().anyMatch(dropped -> dropped.name().isSubscription())) {
                purgeExpiredFeeds();
            }
            return activation;
        } catch (RuntimeException | Error failure) {
            revertStatements(undoLog, commit, failure);
            throw failure;
        }
    }

    private void revertStatements(StatementUndoLog undoLog, Commit commit, Throwable failure) {
        try {
            getStore()
                    .update(transaction -> undoLog.revertStore(transaction, commit.transferredNames(), clock.millis()));
        } catch (RuntimeException | Error _) {
            restartRequired.set(true);
            throw new UnavailableException("The statements are stored, but take effect only when the server restarts: "
                    + RosesException.formatMessage(failure) + ".");
        }
        try {
            undoLog.previousBindings().forEach(engine.getState().catalog()::setSourceBinding);
            var _ = applyDiff(
                    undoLog.prepareInverse(getCatalog(), engine.getState().filesDirectory()), false, _ -> {});
        } catch (RuntimeException | Error _) {
            restartRequired.set(true);
        }
    }

    void replaceKey(Identifier name) {
        engine.getFeedRegistry().findFeed(name).ifPresent(feed -> {
            String key = Secrets.generateSecret();
            getStore().update(transaction -> transaction.feeds().setKey(name, key));
            engine.getFeedRegistry().put(feed.withKey(key));
        });
    }

    /** Deletes the detached subscriptions, and the feeds soft-deleted for longer than {@code SOFT_DELETE_RETENTION}. */
    void purgeExpiredFeeds() {
        try {
            getStore().update(this::dropExpiredFeeds);
        } catch (StoreException exception) {
            // The next call deletes them.
            exception.throwUnlessDiskFull();
        }
        engine.getLifecycle().markResultSetsRetired();
    }

    /** The state in memory changes only after the transaction has committed. */
    private CompletableFuture<CatalogDiff> applyDiff(
            CatalogDiff diff, boolean isStartup, Consumer<Transaction> writeStatements) {
        return activateVersion(commitDiff(diff, isStartup, writeStatements).version(), isStartup);
    }

    private Commit commitDiff(CatalogDiff diff, boolean isStartup, Consumer<Transaction> writeStatements) {
        if (restartRequired.get()) {
            throw new UnavailableException("No statement can be executed, because " + RESTART_MESSAGE + ".");
        }
        engine.validateDiff(diff, isStartup);
        // On a full disk, the write of a startup runs again later. It must then store the keys that are in use.
        AtomicReference<@Nullable CatalogVersion> firstVersion = new AtomicReference<>();
        Function<Transaction, Commit> write = transaction -> {
            dropExpiredFeeds(transaction);
            Map<Identifier, Identifier> transferredNames =
                    SubscriptionTransfer.transferSubscriptions(diff, isStartup, transaction);
            writeStatements.accept(transaction);
            CatalogVersion version = writeVersion(diff, transaction, firstVersion.get());
            firstVersion.compareAndSet(null, version);
            return new Commit(version, transferredNames);
        };
        // The timestamp must not overtake a batch that is being evaluated, or subscriptions would miss its items.
        return pipelineExecutor.call(() -> isStartup
                ? getStore().createStartupWriter().writeOrDefer(write)
                : getStore().write(write));
    }

    /** A failed or interrupted backfill is retried, so it does not fail its statement, which is stored. */
    private CompletableFuture<CatalogDiff> activateVersion(CatalogVersion version, boolean isStartup) {
        CatalogChange change =
                engine.applyVersion(version, isStartup, applied -> sourceSynchronizer.updatePoller(applied, isStartup));
        CatalogDiff diff = version.diff();
        return engine.getLifecycle()
                .awaitActivation(change.feeds().added().stream().mapToInt(StandingQuery::getTargetId))
                .handle((_, _) -> diff);
    }

    private CatalogVersion writeVersion(
            CatalogDiff diff, Transaction transaction, @Nullable CatalogVersion firstVersion) {
        long now = firstVersion == null || firstVersion.timestamp() == 0 ? clock.millis() : firstVersion.timestamp();
        boolean needsTimestamp = !diff.sources().isEmpty()
                || !diff.requirements().isEmpty()
                || diff.definitions().stream()
                        .anyMatch(definition -> definition.getName().isSubscription());
        long timestamp = needsTimestamp ? transaction.items().allocateTimestamp(now) : 0;
        ResultSetAllocator allocator =
                new ResultSetAllocator(diff, transaction.feeds().getResultSetCount());
        Map<Identifier, FeedAssignment> assignments = new FeedWriter(getStore(), transaction, now, timestamp)
                .writeFeeds(
                        diff,
                        (feed, stored) -> {
                            FeedAssignment assignment = allocator.allocateStored(feed, stored);
                            return firstVersion == null ? assignment : firstVersion.getAssignment(feed.getName());
                        },
                        _ -> OptionalLong.empty());
        transaction.feeds().setResultSetCount(allocator.getResultSetCount());
        // Assign source ids here, so that they follow declaration order and not response order.
        diff.sources().forEach(source -> transaction.sources().getOrCreateId(source.location()));
        diff.sourceBindings().forEach(transaction.sources()::saveBinding);
        return new CatalogVersion(diff, assignments, List.of(), sourceSynchronizer, timestamp);
    }

    private void dropExpiredFeeds(Transaction transaction) {
        transaction.feeds().dropSoftDeletedBefore(clock.millis() - SOFT_DELETE_RETENTION.toMillis());
    }

    private Catalog getCatalog() {
        return engine.getState().catalog().getCatalog();
    }

    private Store getStore() {
        return engine.getState().store();
    }
}
