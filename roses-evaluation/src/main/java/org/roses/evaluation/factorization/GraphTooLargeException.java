package org.roses.evaluation.factorization;

import org.roses.core.RosesException;

/** Thrown when the input exceeds the size or step limit of an algorithm. */
public final class GraphTooLargeException extends RosesException {
    private static final long serialVersionUID = 1L;

    public GraphTooLargeException(String message) {
        super(message);
    }
}
