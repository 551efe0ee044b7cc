package org.roses.evaluation.clause;

/** Encodes a literal as an int: twice the check id, plus one if the check is negated. */
public final class Literal {
    private Literal() {}

    public static int of(int checkId, boolean negated) {
        return checkId << 1 | (negated ? 1 : 0);
    }

    public static int getCheckId(int literal) {
        return literal >>> 1;
    }

    public static boolean isNegated(int literal) {
        return (literal & 1) != 0;
    }
}
