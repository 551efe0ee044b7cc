package org.roses.core.text;

import static java.util.Objects.requireNonNullElse;

import java.util.Currency;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses an element's text as a number: a price with a currency, a measurement with a unit, or a duration. */
public final class QuantityParser {
    private static final int MAX_LENGTH = 64;
    private static final Pattern DURATION = Pattern.compile("(?:(\\d+):)?(\\d+):(\\d{1,2}(?:\\.\\d+)?)");
    private static final String CURRENCY_NAME = "(?i:kr|rs|rp|fr|zł|kč|ft|lei|tl|руб|грн|euros?)\\.?";
    private static final String CURRENCY_CODE = Currency.availableCurrencies()
            .map(Currency::getCurrencyCode)
            .collect(Collectors.joining("|", "(?=[A-Z]{3})(?:", ")"));
    private static final Pattern AMOUNT = Pattern.compile("(?<sign>[-+−]?)(?<prefix>[A-Z]{0,3}\\p{Sc}|[A-Z]{3} |"
            + CURRENCY_CODE + "|" + CURRENCY_NAME
            + "|) ?(?<innerSign>[-−]?)(?<digits>\\d(?:[\\d.,'’ ]*\\d)?|\\.\\d+)"
            + "(?<exponent>[eE][-+]?\\d{1,3})?(?<suffix>\\D*)");
    // A single comma before three digits is a thousands separator. Indian numbers have groups of two digits.
    private static final Pattern DECIMAL_POINT =
            Pattern.compile("(?:\\d*|[1-9]\\d{0,2}(?:[,'’ ]\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3})(?:\\.\\d+)?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("(?:\\d+|[1-9]\\d{0,2}(?:[.'’ ]\\d{3})+)(?:,\\d+)?");
    // The point is a thousands separator in a price, and a decimal separator in any other quantity.
    private static final Pattern AMBIGUOUS_POINT = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern CURRENCY = Pattern.compile("[\\p{Sc}&&[^₿]]|^,[-–]|(?<!\\p{L})(?:(?!ft)"
            + CURRENCY_NAME + "|"
            + Currency.availableCurrencies()
                    .filter(currency ->
                            currency.getDefaultFractionDigits() == 0 || currency.getDefaultFractionDigits() == 2)
                    .map(Currency::getCurrencyCode)
                    .collect(Collectors.joining("|"))
            + ")(?!\\p{L})");
    // The locales that write these symbols before the amount use a decimal point.
    private static final Set<String> DECIMAL_POINT_PREFIXES = Set.of("$", "US$", "£");

    private QuantityParser() {}

    public static OptionalDouble parse(String text) {
        if (text.length() > MAX_LENGTH) {
            return OptionalDouble.empty();
        }
        Matcher durationMatcher = DURATION.matcher(text);
        if (durationMatcher.matches()) {
            double hours = Double.parseDouble(requireNonNullElse(durationMatcher.group(1), "0"));
            return OptionalDouble.of(3600 * hours
                    + 60 * Double.parseDouble(durationMatcher.group(2))
                    + Double.parseDouble(durationMatcher.group(3)));
        }
        Matcher amountMatcher = AMOUNT.matcher(text);
        if (!amountMatcher.matches()) {
            return OptionalDouble.empty();
        }
        String digits = amountMatcher.group("digits");
        if (AMBIGUOUS_POINT.matcher(digits).matches() && isPriceWithDecimalComma(amountMatcher)) {
            digits = digits.replace(".", "");
        } else if (DECIMAL_POINT.matcher(digits).matches()) {
            digits = digits.replaceAll("[,'’ ]", "");
        } else if (DECIMAL_COMMA.matcher(digits).matches()) {
            digits = digits.replaceAll("[.'’ ]", "").replace(',', '.');
        } else {
            return OptionalDouble.empty();
        }
        double magnitude = Double.parseDouble(digits + requireNonNullElse(amountMatcher.group("exponent"), ""));
        boolean negative = !(amountMatcher.group("sign") + amountMatcher.group("innerSign"))
                .replace("+", "")
                .isEmpty();
        return OptionalDouble.of(negative ? -magnitude : magnitude);
    }

    private static boolean isPriceWithDecimalComma(Matcher amountMatcher) {
        String prefix = amountMatcher.group("prefix");
        return amountMatcher.group("exponent") == null
                && !DECIMAL_POINT_PREFIXES.contains(prefix)
                && CURRENCY.matcher(amountMatcher.group("suffix") + " " + prefix)
                        .find();
    }
}
