package org.roses.acquisition.reading;

import java.time.Month;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The month and time zone names that occur in feeds. */
final class DateNames {
    private static final int AMBIGUOUS = 0;

    // An ambiguous abbreviation has its RFC 822 meaning, otherwise its most common meaning in feeds.
    private static final String ZONE_OFFSET_HOURS =
            "gmt 0 utc 0 est -5 edt -4 cst -6 cdt -5 mst -7 mdt -6 pst -8 pdt -7 akst -9 akdt -8 hst -10 "
                    + "ast -4 adt -3 nst -3.5 ndt -2.5 brt -3 art -3 wet 0 west 1 bst 1 cet 1 cest 2 met 1 mest 2 mez 1 mesz 2 "
                    + "eet 2 eest 3 msk 3 msd 4 trt 3 wat 1 cat 2 sast 2 eat 3 idt 3 pkt 5 ist 5.5 ict 7 wib 7 hkt 8 sgt 8 pht 8 "
                    + "myt 8 awst 8 jst 9 kst 9 acst 9.5 acdt 10.5 aest 10 aedt 11 nzst 12 nzdt 13";

    private static final Map<String, Integer> ZONE_OFFSET_MINUTES = new HashMap<>();
    private static final Map<String, Integer> ENGLISH_MONTHS = new HashMap<>();

    static {
        String[] zones = ZONE_OFFSET_HOURS.split(" ", -1);
        for (int index = 0; index < zones.length; index += 2) {
            ZONE_OFFSET_MINUTES.put(zones[index], (int) (60 * Double.parseDouble(zones[index + 1])));
        }
        for (Month month : Month.values()) {
            addWithAbbreviations(month.name(), month, ENGLISH_MONTHS);
        }
    }

    private DateNames() {}

    /** Returns the number of the month that {@code word}, in lower case and without dots, names or abbreviates. */
    static Optional<Integer> findMonth(String word) {
        if (ZONE_OFFSET_MINUTES.containsKey(word) || (word.length() < 3 && word.charAt(0) < 128)) {
            return Optional.empty();
        }
        Integer englishMonth = ENGLISH_MONTHS.get(word);
        return Optional.ofNullable(englishMonth != null ? englishMonth : OtherLanguages.MONTHS.get(word))
                .filter(month -> month != AMBIGUOUS);
    }

    /** An unknown zone is treated as UTC (RFC 5322, section 4.3). */
    static int getZoneOffsetMinutes(String abbreviation) {
        return ZONE_OFFSET_MINUTES.getOrDefault(abbreviation, 0);
    }

    private static void addWithAbbreviations(String displayName, Month month, Map<String, Integer> months) {
        String name = displayName.toLowerCase(Locale.ROOT).replace(".", "").replaceFirst("^(de |d’)", "");
        for (int length = Math.min(3, name.length()); length <= name.length(); length++) {
            months.merge(
                    name.substring(0, length),
                    month.getValue(),
                    (existingMonth, newMonth) -> existingMonth.equals(newMonth) ? existingMonth : AMBIGUOUS);
        }
    }

    /** Lazy holder of month names from the JDK's locale data, which is slow to load and seldom needed. */
    private static final class OtherLanguages {
        private static final String LANGUAGES =
                "ar bg ca cs da de el es fi fr he hi hu id it nb nl pl pt ro ru sk sv th tr uk";
        static final Map<String, Integer> MONTHS = new HashMap<>(Map.of("mrz", 3));

        static {
            for (String language : LANGUAGES.split(" ", -1)) {
                for (TextStyle style : List.of(TextStyle.FULL, TextStyle.FULL_STANDALONE, TextStyle.SHORT)) {
                    for (Month month : Month.values()) {
                        addWithAbbreviations(
                                month.getDisplayName(style, Locale.forLanguageTag(language)), month, MONTHS);
                    }
                }
            }
        }
    }
}
