package org.roses.core.text;

import java.math.BigDecimal;

/** Formats values as literals of the query language. */
public final class Literals {
    private Literals() {}

    public static String quoteString(String text) {
        return '"' + text.replace("\"", "\"\"") + '"';
    }

    public static String formatNumber(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
