package org.roses.store;

/** A read found derived data damaged. The reader catches this exception and rebuilds the data. */
final class DamagedDataException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DamagedDataException(String reason) {
        super(reason);
    }
}
