package org.roses.bench.measure;

import com.google.errorprone.annotations.FormatMethod;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;

/** A benchmark's output: human-readable lines while it runs, and one line of JSON at the end. */
public final class Report {
    private final PrintWriter out;
    private final ObjectNode result = new ObjectMapper().createObjectNode();

    public Report(PrintWriter out, String benchmark) {
        this.out = out;
        result.put("benchmark", benchmark);
        printLine("Java %s, %d cores", Runtime.version(), Runtime.getRuntime().availableProcessors());
    }

    @FormatMethod
    public void printLine(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }

    /** Adds {@code value} to the JSON result, rounded to four significant digits. */
    public Report put(String name, double value) {
        result.put(
                name,
                Double.isFinite(value)
                        ? new BigDecimal(BigDecimal.valueOf(value)
                                .round(new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString())
                        : null);
        return this;
    }

    public Report put(String name, String value) {
        result.put(name, value);
        return this;
    }

    public void printResult(String unit, double roses, double peer, double ratio) {
        put("unit", unit).put("roses", roses).put("peer", peer).put("ratio", ratio);
        printJson();
    }

    public void printJson() {
        out.println(result);
    }
}
