package org.roses.querybuilder.plan;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.roses.evaluation.explain.Explanation;
import tools.jackson.databind.ObjectMapper;

/** The output formats of a plan. */
public enum PlanFormat {
    TEXT,
    JSON,
    DOT;

    /** The default maximum number of feeds, inputs and child nodes to show. */
    public static final int DEFAULT_LIMIT = 20;

    /** Returns the name as written on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String write(Explanation plan) {
        return switch (this) {
            case TEXT -> TextPlanWriter.write(plan);
            case JSON -> new ObjectMapper().valueToTree(plan).toPrettyString() + "\n";
            case DOT -> DotPlanWriter.write(plan);
        };
    }

    /** Formats {@code value} with three significant digits. */
    static String formatNumber(double value) {
        return new BigDecimal(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
