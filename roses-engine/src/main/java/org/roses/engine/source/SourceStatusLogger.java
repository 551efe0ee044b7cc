package org.roses.engine.source;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.algebra.Location;
import org.roses.core.source.PollResult;
import org.slf4j.Logger;

/** Logs a message when a source's error or warning appears, changes or clears. Thread-safe. */
final class SourceStatusLogger implements CommitHook {
    private final Map<Location, String> lastMessages = new ConcurrentHashMap<>();
    private final Logger logger;

    SourceStatusLogger(Logger logger) {
        this.logger = logger;
    }

    @Override
    public CompletableFuture<Void> afterCommit(PollResult poll) {
        Location location = poll.source().location();
        String message = poll.state().getMessage();
        String previousMessage = requireNonNullElse(
                message.isEmpty() ? lastMessages.remove(location) : lastMessages.put(location, message), "");
        if (message.isEmpty() && !previousMessage.isEmpty()) {
            logger.info("{}: poll recovered", poll.source());
        } else if (!message.equals(previousMessage)) {
            logger.warn("{}: {}", poll.source(), message);
        }
        return CompletableFuture.completedFuture(null);
    }
}
