package org.roses.core;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletionException;

/** An error that the user can act on. The message is a single line that can be displayed unchanged. */
public class RosesException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public RosesException(String message) {
        super(message);
    }

    public RosesException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Returns the cause inside any nested {@link CompletionException} wrappers. */
    public static Throwable unwrapCause(Throwable exception) {
        Throwable cause = exception.getCause();
        return exception instanceof CompletionException && cause != null ? unwrapCause(cause) : exception;
    }

    /** Returns whether {@code throwable} is unexpected, which means that it is not a {@code RosesException}. */
    public static boolean isInternalError(Throwable throwable) {
        return !(unwrapCause(throwable) instanceof RosesException);
    }

    /**
     * Formats any exception as one line, for a status or a response. An internal error is described by its class and
     * its first ROSES stack frame; the caller logs the stack trace.
     */
    public static String formatMessage(Throwable throwable) {
        Throwable exception = unwrapCause(throwable);
        if (exception instanceof RosesException) {
            return String.valueOf(exception.getMessage());
        }
        if (exception instanceof OutOfMemoryError) {
            return "out of memory. Give Java more, for example with JAVA_OPTS=-Xmx4g";
        }
        // The message is omitted because a library's message may contain a secret URL.
        return "internal error: " + exception.getClass().getName()
                + Arrays.stream(exception.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("org.roses."))
                        .findFirst()
                        .map(frame -> " at " + frame)
                        .orElse("");
    }

    /** Returns the reason for an I/O error, without the file name. */
    public static String getReason(IOException exception) {
        if (exception instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (exception instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (exception instanceof FileAlreadyExistsException) {
            return "file already exists";
        }
        String reason = exception instanceof FileSystemException fileSystemException
                ? fileSystemException.getReason()
                : exception.getMessage();
        return requireNonNullElse(reason, "I/O error").toLowerCase(Locale.ROOT);
    }
}
