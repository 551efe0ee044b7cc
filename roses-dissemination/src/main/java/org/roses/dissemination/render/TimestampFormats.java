package org.roses.dissemination.render;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Formats instants for output, in UTC with a precision of one second. */
public final class TimestampFormats {
    private static final DateTimeFormatter RFC_822 = DateTimeFormatter.ofPattern(
                    "EEE, dd MMM uuuu HH:mm:ss 'GMT'", Locale.US)
            .withZone(ZoneOffset.UTC);

    private TimestampFormats() {}

    static String formatIso(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Formats {@code instant} for RSS and for HTTP headers. */
    public static String formatRfc822(Instant instant) {
        return RFC_822.format(instant);
    }
}
