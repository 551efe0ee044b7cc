package org.roses.core.algebra;

import java.util.Arrays;

/** A comparison operator for numbers and dates. "Not equal" is represented as a negated atom. */
public enum Comparison {
    LESS("<"),
    LESS_OR_EQUAL("<="),
    EQUAL("="),
    GREATER_OR_EQUAL(">="),
    GREATER(">");

    private final String symbol;

    Comparison(String symbol) {
        this.symbol = symbol;
    }

    public static Comparison of(String symbol) {
        return Arrays.stream(values())
                .filter(comparison -> comparison.symbol.equals(symbol))
                .findAny()
                .orElseThrow();
    }

    boolean test(double left, double right) {
        return switch (this) {
            case LESS -> left < right;
            case LESS_OR_EQUAL -> left <= right;
            case EQUAL -> left == right;
            case GREATER_OR_EQUAL -> left >= right;
            case GREATER -> left > right;
        };
    }

    @Override
    public String toString() {
        return symbol;
    }
}
