package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.FormatStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.text.VisibleText;

/**
 * Parses the dates of one document leniently and records those that are invalid. A date without a zone is UTC. The day
 * of the week is ignored, because it is often wrong or in another language.
 */
final class FeedDateParser {
    private static final int MAX_LENGTH = 80;
    private static final Pattern TIME =
            Pattern.compile("(?<![\\d:+])(\\d{1,2}):(\\d{1,2})(?::(\\d{1,2})(?:[.,]\\d+)?)?(?: ?([ap])\\.?m\\b\\.?)?"
                    + " ?(?:(?:gmt|utc?)? ?([-+])(\\d{1,2}):?(\\d\\d)?(?::00)?(?!\\d)|(\\p{Lower}{1,5})\\b)?");
    private static final Pattern TOKEN = Pattern.compile("\\d{1,9}|\\p{L}[\\p{L}\\p{M}.]*");
    private static final Pattern COMPACT =
            Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:t?(\\d\\d)(\\d\\d)(\\d\\d)(z|[-+]\\d{2,4})?)?");
    private static final Pattern DATE_WITH_OFFSET = Pattern.compile("^(\\d{4}-\\d\\d-\\d\\d)(?=[-+]\\d\\d:\\d\\d$)");
    private static final Pattern LEADING_AM_PM = Pattern.compile("(?:(下午|午後|오후)|上午|午前|오전) ?([\\d:]+)");
    private static final Pattern REGION_ZONE_ID =
            Pattern.compile("\\[?(\\p{Upper}\\p{Lower}+(?:/\\p{Upper}[\\p{Alpha}_-]+)+)]?\\s*$");
    private static final Pattern EPOCH_TIMESTAMP = Pattern.compile("1\\d{9}(?:\\d{3})?");

    private static final Pattern NUMERIC_DATE =
            Pattern.compile("(?<![\\d:./-])(\\d\\d?)([/-])(\\d\\d?)\\2(\\d{4}|(?<=/)\\d\\d)(?!\\d)");

    private final List<String> recordedTexts = new ArrayList<>();
    // The date texts of each item for which none could be parsed.
    private final List<List<String>> unparsedTexts = new ArrayList<>();
    // Positive if the document writes the day first, negative if it writes the month first, 0 if that is unknown.
    private int dayFirstScore;

    /** Returns the first of {@code texts} that parses as a date. */
    Optional<Instant> parseFirstValid(List<String> texts) {
        for (String text : texts) {
            Optional<Instant> date = parseAndRecord(text);
            if (date.isPresent()) {
                return date;
            }
        }
        List<String> nonBlankTexts =
                texts.stream().filter(text -> !text.isBlank()).toList();
        if (!nonBlankTexts.isEmpty()) {
            unparsedTexts.add(nonBlankTexts);
        }
        return Optional.empty();
    }

    /** Parses {@code text}, and records it for {@link #inferFieldOrder}. */
    Optional<Instant> parseAndRecord(String text) {
        recordedTexts.add(text);
        return parse(text);
    }

    boolean hasAmbiguousDate() {
        return unparsedTexts.stream().anyMatch(texts -> !findCandidates(texts).isEmpty());
    }

    /** Determines the order of day and month from the recorded dates, otherwise from {@code languageTag}. */
    void inferFieldOrder(String languageTag) {
        if (!hasAmbiguousDate()) {
            return;
        }
        int score = recordedTexts.stream()
                .mapToInt(text -> Boolean.compare(
                        parseInOrder(text, true).isPresent(),
                        parseInOrder(text, false).isPresent()))
                .sum();
        // English without a region has no single order, and neither has a language that writes the year first.
        String pattern = languageTag.isEmpty() || languageTag.equalsIgnoreCase("en")
                ? ""
                : DateTimeFormatterBuilder.getLocalizedDateTimePattern(
                        FormatStyle.SHORT, null, IsoChronology.INSTANCE, Locale.forLanguageTag(languageTag));
        dayFirstScore = score != 0 ? score : pattern.startsWith("d") ? 1 : pattern.startsWith("M") ? -1 : 0;
    }

    /** Returns the possible dates, earliest first, of the first of {@code texts} that is like {@code 01/02/2019}. */
    List<Instant> findCandidates(List<String> texts) {
        for (String text : texts) {
            List<Instant> dates = Stream.concat(parseInOrder(text, true).stream(), parseInOrder(text, false).stream())
                    .distinct()
                    .toList();
            if (!dates.isEmpty()) {
                return dayFirstScore == 0
                        ? dates.stream().sorted().toList()
                        : List.of(dayFirstScore > 0 ? dates.getFirst() : dates.getLast());
            }
        }
        return List.of();
    }

    private static Optional<Instant> parseInOrder(String text, boolean dayFirst) {
        Matcher date = NUMERIC_DATE.matcher(text);
        return date.find() ? parse(date.replaceFirst(dayFirst ? "$1.$3.$4" : "$3.$1.$4")) : Optional.empty();
    }

    /** Returns a warning about the dates that are invalid or remain ambiguous, or an empty string. */
    String getWarning() {
        return Stream.of(
                        formatWarning(0, "is invalid", "Such items count as undated"),
                        formatWarning(2, "is ambiguous", "The later date that is not in the future is used"))
                .flatMap(Optional::stream)
                .collect(Collectors.joining("; "));
    }

    private Optional<String> formatWarning(int candidateCount, String defect, String consequence) {
        List<List<String>> items = unparsedTexts.stream()
                .filter(texts -> findCandidates(texts).size() == candidateCount)
                .toList();
        return items.stream()
                .findFirst()
                .map(texts -> (items.size() == 1 ? "1 item has" : items.size() + " items have") + " a date that "
                        + defect + ", such as '" + MessageExcerpt.of(texts.getFirst()) + "'. " + consequence);
    }

    static Optional<Instant> parse(String rawText) {
        String text = VisibleText.collapseWhitespace(rawText);
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        Optional<Instant> standardDate = parseStandardFormat(text);
        if (standardDate.isPresent()) {
            return standardDate;
        }
        Matcher region = REGION_ZONE_ID.matcher(text);
        if (text.indexOf('/') < 0
                || !region.find()
                || !ZoneId.getAvailableZoneIds().contains(region.group(1))) {
            return parse(text, ZoneOffset.UTC);
        }
        return parse(text.substring(0, region.start()), ZoneId.of(region.group(1)));
    }

    /** Fast path for a date that conforms to RSS or Atom, as most do. */
    private static Optional<Instant> parseStandardFormat(String text) {
        boolean isRfc1123 = text.startsWith(", ", 3);
        ParsePosition position = new ParsePosition(isRfc1123 ? 5 : 0);
        try {
            TemporalAccessor date = (isRfc1123
                            ? DateTimeFormatter.RFC_1123_DATE_TIME
                            : DateTimeFormatter.ISO_OFFSET_DATE_TIME)
                    .parseUnresolved(text, position);
            if (date == null
                    || position.getIndex() < text.length()
                    || !date.isSupported(ChronoField.SECOND_OF_MINUTE)
                    || date.isSupported(ChronoField.DAY_OF_WEEK)) {
                return Optional.empty();
            }
            LocalTime time = LocalTime.of(
                    date.get(ChronoField.HOUR_OF_DAY),
                    date.get(ChronoField.MINUTE_OF_HOUR),
                    date.get(ChronoField.SECOND_OF_MINUTE));
            return createDate(
                            Integer.toString(date.get(ChronoField.YEAR)),
                            date.get(ChronoField.MONTH_OF_YEAR),
                            date.get(ChronoField.DAY_OF_MONTH))
                    .map(day -> day.atTime(time).toInstant(ZoneOffset.from(date)));
        } catch (DateTimeException exception) {
            return Optional.empty();
        }
    }

    /** {@code defaultZone} applies if the text specifies no zone. */
    private static Optional<Instant> parse(String rawText, ZoneId defaultZone) {
        String text = rawText.toLowerCase(Locale.ROOT);
        if (EPOCH_TIMESTAMP.matcher(text).matches()) {
            return Optional.of(Instant.ofEpochSecond(Long.parseLong(text.substring(0, 10))));
        }
        text = LEADING_AM_PM
                .matcher(text)
                .replaceFirst(match -> match.group(2) + (match.group(1) != null ? "pm" : "am"));
        text = DATE_WITH_OFFSET.matcher(text).replaceFirst("$1 00:00");
        Matcher compact = COMPACT.matcher(text);
        if (compact.matches()) {
            text = compact.replaceFirst(compact.group(4) == null ? "$1-$2-$3" : "$1-$2-$3 $4:$5:$6$7");
        }
        try {
            Matcher time = TIME.matcher(text);
            if (!time.find()) {
                return parseDate(text).map(day -> day.atStartOfDay(defaultZone).toInstant());
            }
            // The word that matched as a zone name may be the month.
            int suffixStart = time.start(8) >= 0 ? time.start(8) : time.end();
            long seconds = parseSecondOfDay(time);
            ZoneId effectiveZone = time.group(5) == null && time.group(8) == null
                    ? defaultZone
                    : ZoneOffset.ofTotalSeconds(parseOffsetSeconds(time));
            return parseDate(text.substring(0, time.start()) + " "
                            + text.substring(suffixStart).replaceFirst("\\(.*", ""))
                    .map(day -> day.atStartOfDay()
                            .plusSeconds(seconds)
                            .atZone(effectiveZone)
                            .toInstant());
        } catch (DateTimeException exception) {
            return Optional.empty();
        }
    }

    private static long parseSecondOfDay(Matcher time) {
        int hour = parseIntOrZero(time.group(1));
        if (time.group(4) != null && hour <= 12) {
            hour = hour % 12 + (time.group(4).equals("p") ? 12 : 0);
        }
        int minute = parseIntOrZero(time.group(2));
        int second = parseIntOrZero(time.group(3));
        // 24:00 is the end of the day, and second 60 is a leap second.
        return hour == 24 && minute == 0
                ? 86_400
                : LocalTime.of(hour, minute, second == 60 ? 59 : second).toSecondOfDay();
    }

    private static int parseOffsetSeconds(Matcher time) {
        if (time.group(5) == null) {
            return DateNames.getZoneOffsetMinutes(requireNonNullElse(time.group(8), "")) * 60;
        }
        int sign = time.group(5).equals("-") ? -1 : 1;
        return ZoneOffset.ofHoursMinutes(sign * parseIntOrZero(time.group(6)), sign * parseIntOrZero(time.group(7)))
                .getTotalSeconds();
    }

    private static Optional<LocalDate> parseDate(String text) {
        List<String> numbers = new ArrayList<>();
        Deque<String> words = new ArrayDeque<>();
        for (Matcher matcher = TOKEN.matcher(text); matcher.find(); ) {
            if (Character.isDigit(text.charAt(matcher.start()))) {
                numbers.add(matcher.group());
            } else {
                words.push(matcher.group().replace(".", ""));
            }
        }
        // Searches from the last word, because a leading "mar" means Tuesday in several languages.
        int month = numbers.size() == 2
                ? words.stream()
                        .flatMap(word -> DateNames.findMonth(word).stream())
                        .findFirst()
                        .orElse(0)
                : 0;
        if (month > 0) {
            int yearIndex = numbers.get(0).length() == 4 ? 0 : 1;
            return createDate(numbers.get(yearIndex), month, parseIntOrZero(numbers.get(1 - yearIndex)));
        }
        return numbers.size() == 3 ? parseNumericDate(numbers, text.contains(".")) : Optional.empty();
    }

    private static Optional<LocalDate> parseNumericDate(List<String> numbers, boolean dotSeparated) {
        int first = parseIntOrZero(numbers.get(0));
        int second = parseIntOrZero(numbers.get(1));
        if (numbers.get(0).length() == 4) {
            return createDate(numbers.get(0), second, parseIntOrZero(numbers.get(2)));
        }
        if (numbers.get(2).length() != 4 && !dotSeparated) {
            return Optional.empty();
        }
        if (dotSeparated || first > 12 || first == second) {
            return createDate(numbers.get(2), second, first);
        }
        // A date such as 01/02/2026 is ambiguous.
        return second > 12 ? createDate(numbers.get(2), first, second) : Optional.empty();
    }

    private static Optional<LocalDate> createDate(String yearText, int month, int day) {
        int year = parseIntOrZero(yearText);
        if (yearText.length() == 2) {
            year += year < 50 ? 2000 : 1900; // RFC 5322, section 4.3
        }
        return year >= 1000 && year <= 9000 ? Optional.of(LocalDate.of(year, month, day)) : Optional.empty();
    }

    private static int parseIntOrZero(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
