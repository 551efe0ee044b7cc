package org.roses.engine.api;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
import org.roses.engine.source.AcquisitionService;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.PlanSnapshot;

/** The commands that take another route in one process than in a cluster. No method blocks. */
public interface EngineRuntime {
    Engine getEngine();

    /** Returns the acquisition of the sources that this process polls. */
    AcquisitionService getAcquisition();

    /** Completes when the statements are stored and their feeds are live, waiting, or due for another backfill. */
    CompletableFuture<CatalogDiff> executeStatements(Script statements);

    /** Completes when {@code feed}, if it exists, is served under a new key. */
    CompletableFuture<?> replaceKey(Identifier feed);

    /** Polls one source now. Completes when the live feeds serve its items, with empty if its host requested a backoff. */
    CompletableFuture<Optional<PollResult.Summary>> pollSource(Source source);

    /** Completes when the initial poll of {@code source} has ended and the live feeds serve its items. */
    CompletableFuture<Void> awaitInitialPoll(Source source);

    void retrySubscription(Identifier subscription);

    CompletableFuture<PlanSnapshot> getPlan();

    /** Returns the work that this process has done for the feeds. */
    CostLedger getCostLedger();

    /** Returns a message if a thread that all feeds depend on has been running one task for {@code timeout}. */
    Optional<String> findStall(Duration timeout);

    Optional<String> getStorageError();
}
