package org.roses.core.log;

import java.util.IdentityHashMap;
import java.util.Map;

/** A copy of an exception that prints the same stack trace, with every message redacted. */
final class RedactedException extends Exception {
    private static final long serialVersionUID = 1L;

    private RedactedException(Throwable original) {
        super(LogRedactor.redactText(original.toString()));
        setStackTrace(original.getStackTrace());
    }

    static Throwable copyOf(Throwable original) {
        return copyRecursively(original, new IdentityHashMap<>());
    }

    /** {@code copies} terminates the recursion if the causes form a cycle. */
    private static Throwable copyRecursively(Throwable original, Map<Throwable, Throwable> copies) {
        Throwable copy = copies.get(original);
        if (copy == null) {
            copy = new RedactedException(original);
            copies.put(original, copy);
            Throwable cause = original.getCause();
            if (cause != null) {
                copy.initCause(copyRecursively(cause, copies));
            }
            for (Throwable suppressed : original.getSuppressed()) {
                copy.addSuppressed(copyRecursively(suppressed, copies));
            }
        }
        return copy;
    }

    /** The message already starts with the class name of the original. */
    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
        return String.valueOf(getMessage());
    }
}
