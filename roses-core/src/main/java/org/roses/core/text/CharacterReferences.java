package org.roses.core.text;

import org.jsoup.parser.Parser;
import org.jspecify.annotations.Nullable;

/** Decodes HTML character references such as &amp;eacute; with jsoup, and caches the recent ones. Thread-safe. */
public final class CharacterReferences {
    private static final int MAX_CACHED_LENGTH = 40;
    // Direct-mapped. Races are benign, because entries are immutable.
    private static final @Nullable Entry[] CACHE = new Entry[2_048];

    private record Entry(String reference, boolean inAttribute, String text) {}

    private CharacterReferences() {}

    /** Returns the end index of the characters that can belong to a reference that starts with the {@code &} at {@code start}. */
    static int findEnd(String html, int start) {
        int index = html.startsWith("#", start + 1) ? start + 2 : start + 1;
        while (index < html.length() && Characters.isAsciiLetterOrDigit(html.charAt(index))) {
            index++;
        }
        // In an attribute, a name before "=" is a query parameter and not a reference.
        return index < html.length() && ";=-_".indexOf(html.charAt(index)) >= 0 ? index + 1 : index;
    }

    /** Returns the text for the range that {@link #findEnd} gave. It is never longer than that range. */
    static String decodeRange(String html, int start, int end, boolean inAttribute) {
        String reference = html.substring(start, end);
        int slot = (2 * reference.hashCode() + (inAttribute ? 1 : 0)) & (CACHE.length - 1);
        Entry entry = CACHE[slot];
        if (entry == null || entry.inAttribute != inAttribute || !entry.reference.equals(reference)) {
            entry = new Entry(reference, inAttribute, Parser.unescapeEntities(reference, inAttribute));
            if (reference.length() <= MAX_CACHED_LENGTH) {
                CACHE[slot] = entry;
            }
        }
        return entry.text;
    }

    /** Decodes all references in {@code value} by the rules for an attribute value. */
    public static String decodeAttribute(String value) {
        int start = value.indexOf('&');
        if (start < 0) {
            return value;
        }
        StringBuilder decoded = new StringBuilder(value.length());
        int end = 0;
        for (; start >= 0; start = value.indexOf('&', end)) {
            decoded.append(value, end, start);
            end = findEnd(value, start);
            decoded.append(decodeRange(value, start, end, true));
        }
        return decoded.append(value, end, value.length()).toString();
    }
}
