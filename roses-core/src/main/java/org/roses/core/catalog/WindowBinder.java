package org.roses.core.catalog;

import java.time.Duration;
import org.roses.core.algebra.WindowSize;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Query;
import org.roses.core.text.Durations;

/** Validates and binds a window size. */
final class WindowBinder {
    static final WindowSize DEFAULT_DISTINCT_WINDOW = new WindowSize.Time(Duration.ofDays(7));

    private WindowBinder() {}

    static WindowSize bindWindow(Query.Window window, DiagnosticCollector diagnostics) {
        String count = window.count().text().replaceFirst("^0+", "");
        if (count.isEmpty()) {
            return rejectWindow(window, "A window of 0 " + window.unit().text() + " would be empty.", diagnostics);
        }
        if (window.unit().isKeyword("item") || window.unit().isKeyword("items")) {
            return count.length() <= 9
                    ? new WindowSize.Count(Integer.parseInt(count))
                    : rejectWindow(window, "A window must contain fewer than a billion items.", diagnostics);
        }
        return Durations.parse(count + " " + window.unit().text())
                .<WindowSize>map(WindowSize.Time::new)
                .orElseGet(() -> rejectWindow(window, "A window is at most 1000 years long.", diagnostics));
    }

    private static WindowSize rejectWindow(Query.Window window, String message, DiagnosticCollector diagnostics) {
        diagnostics.add(window.count(), message);
        return DEFAULT_DISTINCT_WINDOW;
    }
}
