package org.roses.core;

/** Thrown when a request temporarily cannot be served. The message may be sent to the client. */
public final class UnavailableException extends RosesException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(String message) {
        super(message);
    }
}
