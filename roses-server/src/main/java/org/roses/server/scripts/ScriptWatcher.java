package org.roses.server.scripts;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.roses.core.Threads;
import org.roses.core.log.Failures;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.store.StoreException;
import org.slf4j.Logger;

/** Reloads scripts when they change. Polls instead of using file system events, so it works on every file system. */
public final class ScriptWatcher implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final int CHECKS_PER_RETRY = 20;

    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("scripts"));
    private final ScriptFiles files;
    private final Consumer<List<Script>> loader;
    private final Logger logger;
    private ScriptFiles.Versions loadedVersions;
    private ScriptFiles.Versions previousVersions;
    // Positive while an edit is waiting for disk space.
    private int checksUntilRetry;

    private ScriptWatcher(
            ScriptFiles files, ScriptFiles.Versions loadedVersions, Consumer<List<Script>> loader, Logger logger) {
        this.files = files;
        this.loader = loader;
        this.logger = logger;
        this.loadedVersions = loadedVersions;
        this.previousVersions = loadedVersions;
    }

    /** {@code loadedVersions} must have been captured before the current scripts were read. */
    public static ScriptWatcher start(
            ScriptFiles files, ScriptFiles.Versions loadedVersions, Consumer<List<Script>> loader, Logger logger) {
        ScriptWatcher watcher = new ScriptWatcher(files, loadedVersions, loader, logger);
        Threads.scheduleRepeating(watcher.executor, POLL_INTERVAL, watcher::checkForChanges);
        return watcher;
    }

    /** Reloads only when two consecutive checks agree, which makes reading a partially written file unlikely. */
    private void checkForChanges() {
        ScriptFiles.Versions currentVersions = files.getVersions();
        if (currentVersions.equals(previousVersions) && !currentVersions.equals(loadedVersions)) {
            loadedVersions = currentVersions;
            reloadScripts(false);
        } else if (checksUntilRetry > 0 && currentVersions.equals(loadedVersions) && --checksUntilRetry == 0) {
            reloadScripts(true);
        }
        previousVersions = currentVersions;
    }

    private void reloadScripts(boolean isRetry) {
        checksUntilRetry = 0;
        try {
            loader.accept(files.readScripts());
            logger.info("The scripts were loaded again.");
        } catch (RuntimeException | Error failure) {
            if (failure instanceof StoreException storeException && storeException.isDiskFull()) {
                checksUntilRetry = CHECKS_PER_RETRY;
                if (!isRetry) {
                    logger.warn("The edit will be loaded when the disk has space: {}", failure.getMessage());
                }
                return;
            }
            if (failure instanceof ScriptException scriptException) {
                scriptException
                        .getDiagnostics()
                        .forEach(diagnostic -> logger.warn("{}: {}", diagnostic.position(), diagnostic.message()));
            } else {
                Failures.logFailure(logger, "Reloading the scripts failed", failure);
            }
            logger.warn("The edit was not loaded. The previous scripts remain in effect.");
        }
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
