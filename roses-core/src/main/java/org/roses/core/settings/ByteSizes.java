package org.roses.core.settings;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats byte sizes such as {@code 32 MB}, where 1 KB is 1,024 bytes. */
public final class ByteSizes {
    private static final Pattern SIZE_PATTERN = Pattern.compile("([0-9]{1,7})\\h*([KMG])B");

    private ByteSizes() {}

    static Optional<Integer> parse(String text) {
        Matcher matcher = SIZE_PATTERN.matcher(text.toUpperCase(Locale.ROOT));
        if (!matcher.matches()) {
            return Optional.empty();
        }
        long bytes = Long.parseLong(matcher.group(1)) << (10 * ("KMG".indexOf(matcher.group(2)) + 1));
        return bytes > 0 && bytes <= 1 << 30 ? Optional.of((int) bytes) : Optional.empty();
    }

    public static String formatSize(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MB" : (bytes >> 10) + " KB";
    }
}
