package org.roses.core.source;

/**
 * A credential as it is written in a source's URL or header.
 *
 * @param parameterName the query parameter that has {@code value}, or empty
 * @param mayBeWord whether {@code value} may also be ordinary text, as that of {@code key=news} is
 */
public record Secret(String value, String parameterName, boolean mayBeWord) {
    public Secret(String value) {
        this(value, "", false);
    }

    /** Omits the value. */
    @Override
    public String toString() {
        return "Secret[" + parameterName + "]";
    }
}
