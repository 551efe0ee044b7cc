package org.roses.engine;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The error that prevents storing new items, if any. Each change is logged. Thread-safe. */
public final class StorageHealth {
    private final AtomicReference<String> error = new AtomicReference<>("");
    private final Logger logger;

    public StorageHealth(Logger logger) {
        this.logger = logger;
    }

    public void setError(String newError) {
        setError(newError, null);
    }

    /** Logs the stack trace of {@code cause} if it is an internal error. */
    public void setError(String newError, @Nullable Throwable cause) {
        if (!newError.equals(error.getAndSet(newError))) {
            logger.atError().setCause(cause).log("New items cannot be stored: {}", newError);
        }
    }

    public void clearError() {
        if (!"".equals(error.getAndSet(""))) {
            logger.info("New items are being stored again.");
        }
    }

    public Optional<String> getError() {
        return Optional.ofNullable(error.get()).filter(message -> !message.isEmpty());
    }
}
