package org.roses.core.text;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats durations for scripts, settings and messages: {@code 6 hours}. */
public final class Durations {
    private static final Duration MAX_DURATION = Duration.ofDays(365L * 1000);
    private static final Pattern DURATION_PATTERN = Pattern.compile("(\\d{1,18})\\h*([a-z]+?)s?");
    private static final List<Map.Entry<String, Long>> SECONDS_BY_UNIT = List.of(
            Map.entry("year", 365 * 86_400L),
            Map.entry("month", 30 * 86_400L),
            Map.entry("week", 7 * 86_400L),
            Map.entry("day", 86_400L),
            Map.entry("hour", 3_600L),
            Map.entry("minute", 60L),
            Map.entry("second", 1L));

    private Durations() {}

    /** Parses a count and a unit. Returns empty for any other text, or for more than 1,000 years. */
    public static Optional<Duration> parse(String text) {
        Matcher matcher = DURATION_PATTERN.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!matcher.matches()) {
            return Optional.empty();
        }
        long count = Long.parseLong(matcher.group(1));
        return SECONDS_BY_UNIT.stream()
                .filter(unit ->
                        unit.getKey().equals(matcher.group(2)) && count <= MAX_DURATION.toSeconds() / unit.getValue())
                .map(unit -> Duration.ofSeconds(count * unit.getValue()))
                .findAny();
    }

    /** Formats the whole seconds of {@code duration} in the largest unit that divides them exactly. */
    public static String format(Duration duration) {
        long seconds = duration.toSeconds();
        Map.Entry<String, Long> unit = SECONDS_BY_UNIT.stream()
                .filter(candidate -> seconds % candidate.getValue() == 0)
                .findFirst()
                .orElseThrow();
        long count = seconds / unit.getValue();
        return count + " " + unit.getKey() + (count == 1 ? "" : "s");
    }
}
