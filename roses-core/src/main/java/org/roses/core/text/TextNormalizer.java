package org.roses.core.text;

import com.ibm.icu.text.Normalizer2;

/**
 * Removes the differences that comparisons ignore: compatibility forms, case, accents, invisible characters and
 * {@link SpellingVariants}.
 */
final class TextNormalizer {
    // Letters whose stroke or missing dot is not a combining mark in Unicode, and their base letters.
    private static final String STROKED_LETTERS = "łøđħŧı";
    private static final String BASE_LETTERS = "lodhti";

    private static final int CHUNK_LENGTH = 256;
    private static final int MAX_CONTEXT_GAP = 8;
    private static final char NOT_CACHED = 0;
    private static final char CONTEXT_DEPENDENT = Character.MAX_VALUE;

    // The normalized form of each character if that is one character in every context, otherwise CONTEXT_DEPENDENT.
    // Populated lazily. Races are benign, because all threads write the same value.
    private static final char[] CHAR_CACHE = new char[Character.MAX_VALUE + 1];

    static {
        for (char ascii = 0; ascii < 128; ascii++) {
            CHAR_CACHE[ascii] =
                    Characters.isSpace(ascii) ? ' ' : ascii < ' ' ? CONTEXT_DEPENDENT : Character.toLowerCase(ascii);
        }
        CHAR_CACHE[127] = CONTEXT_DEPENDENT;
    }

    private TextNormalizer() {}

    /** Returns the normalized text, trimmed and with each white space sequence replaced by one space. */
    static String normalize(String text) {
        return VisibleText.collapseWhitespace(normalizeWithContext(text));
    }

    /** Like {@link #normalize}, without folding {@link SpellingVariants}. Legacy digests depend on the result. */
    static String normalizeKeepingVariants(String text) {
        return VisibleText.collapseWhitespace(foldCharacters(text, false));
    }

    /**
     * Writes the same characters as {@link #normalize} to {@code buffer} and returns their count, or returns -1 if they
     * do not fit. {@code buffer} must be at least as long as {@code text}.
     */
    static int normalizeInto(String text, char[] buffer) {
        int length = 0;
        for (int index = 0; index < text.length(); ) {
            int chunkEnd = Math.min(text.length(), index + CHUNK_LENGTH);
            text.getChars(index, chunkEnd, buffer, length);
            int count = CharacterMapper.mapInPlace(CHAR_CACHE, buffer, length, length + chunkEnd - index, 0) - length;
            index += count;
            length += count;
            if (index == chunkEnd) {
                continue;
            }
            boolean isAfterSpace = length == 0 || buffer[length - 1] == ' ';
            char normalized = normalizeChar(text.charAt(index));
            if (normalized == ' ' && isAfterSpace) {
                index++;
            } else if (normalized == CONTEXT_DEPENDENT) {
                // The context is the preceding character, which is normalized again.
                int start = isAfterSpace ? index : index - 1;
                length -= index - start;
                index = findContextEnd(text, index);
                String segment = normalizeWithContext(text.substring(start, index));
                if (length + segment.length() + text.length() - index > buffer.length) {
                    return -1;
                }
                length = appendCollapsing(segment, buffer, length);
            }
        }
        return length > 0 && buffer[length - 1] == ' ' ? length - 1 : length;
    }

    /** Returns the end of a range from {@code start} that has context-dependent characters at short intervals. */
    private static int findContextEnd(String text, int start) {
        int end = start + 1;
        for (int index = end; index < Math.min(text.length(), end + MAX_CONTEXT_GAP); index++) {
            end = normalizeChar(text.charAt(index)) == CONTEXT_DEPENDENT ? index + 1 : end;
        }
        return end;
    }

    private static int appendCollapsing(String segment, char[] buffer, int length) {
        int newLength = length;
        for (int index = 0; index < segment.length(); index++) {
            if (segment.charAt(index) != ' ' || (newLength > 0 && buffer[newLength - 1] != ' ')) {
                buffer[newLength++] = segment.charAt(index);
            }
        }
        return newLength;
    }

    private static char normalizeChar(char character) {
        char normalized = CHAR_CACHE[character];
        if (normalized == NOT_CACHED) {
            String isolated = normalizeWithContext(String.valueOf(character));
            boolean contextFree = isolated.length() == 1
                    && !Character.isSurrogate(character)
                    && Characters.getCategory(isolated.charAt(0)) != Characters.MARK
                    && Normalizer2.getNFCInstance().hasBoundaryBefore(isolated.charAt(0));
            normalized = contextFree ? isolated.charAt(0) : CONTEXT_DEPENDENT;
            CHAR_CACHE[character] = normalized;
        }
        return normalized;
    }

    private static String normalizeWithContext(String text) {
        return SpellingVariants.foldVariants(foldCharacters(text, true));
    }

    /** The cache has spelling variants folded, so with {@code useCache} the result may have some of them folded. */
    private static String foldCharacters(String text, boolean useCache) {
        StringBuilder normalized = new StringBuilder(text.length());
        for (int index = 0; index < text.length(); ) {
            int codePoint = text.codePointAt(index);
            index += Character.charCount(codePoint);
            char cached = codePoint < (useCache ? CHAR_CACHE.length : 128) ? CHAR_CACHE[codePoint] : NOT_CACHED;
            if (cached != NOT_CACHED && cached != CONTEXT_DEPENDENT) {
                normalized.append(cached);
            } else {
                decompose(codePoint).codePoints().forEach(part -> appendUnlessAccent(part, normalized));
            }
        }
        return Normalizer2.getNFCInstance().normalize(normalized);
    }

    private static String decompose(int codePoint) {
        String original = Character.toString(codePoint);
        if (Characters.isSpace(original.charAt(0))) {
            return " ";
        }
        if (Character.isISOControl(codePoint)) {
            return "";
        }
        String compatible = Normalizer2.getNFKCCasefoldInstance().normalize(original);
        if (Characters.isSymbol(codePoint)
                && compatible.codePoints().anyMatch(part -> Characters.getCategory(part) != Characters.SEPARATOR)) {
            return original;
        }
        return Characters.isSymbol(codePoint)
                ? compatible
                : Normalizer2.getNFDInstance().normalize(compatible);
    }

    private static void appendUnlessAccent(int codePoint, StringBuilder normalized) {
        boolean isAccent = Characters.getCategory(codePoint) == Characters.MARK
                && !normalized.isEmpty()
                && Characters.isLatinOrGreek(normalized.codePointBefore(normalized.length()));
        if (!isAccent) {
            int strokedIndex = STROKED_LETTERS.indexOf(codePoint);
            normalized.appendCodePoint(strokedIndex < 0 ? codePoint : BASE_LETTERS.charAt(strokedIndex));
        }
    }
}
