package org.roses.core.text;

import java.util.Optional;

/** Extracts rendered text: tags, scripts and styles are removed, entities decoded, and white space collapsed. */
public final class VisibleText {

    // The control characters U+0080 to U+009F are never intended. As in HTML, they are decoded as Windows-1252.
    private static final String WINDOWS_PUNCTUATION = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";

    // For each character: a space for white space, 0 for a control character, otherwise the character that is shown.
    private static final char[] VISIBLE_CHARACTERS = new char[Character.MAX_VALUE + 1];

    static {
        for (int code = 0; code < VISIBLE_CHARACTERS.length; code++) {
            char character = (code & ~0x1F) == 0x80 ? WINDOWS_PUNCTUATION.charAt(code - 0x80) : (char) code;
            // U+3000 is the last space character.
            boolean isSpace = code <= 0x3000 && Characters.isSpace(character);
            VISIBLE_CHARACTERS[code] = isSpace ? ' ' : character < ' ' || character == 0x7F ? 0 : character;
        }
    }

    private VisibleText() {}

    /** Replaces the characters U+0080 to U+009F with those that Windows-1252 has at these codes. */
    public static String decodeWindows1252(String text) {
        for (int index = 0; index < text.length(); index++) {
            if ((text.charAt(index) & ~0x1F) == 0x80) {
                return text.chars()
                        .map(code -> (code & ~0x1F) == 0x80 ? WINDOWS_PUNCTUATION.charAt(code - 0x80) : code)
                        .filter(code -> code != 0)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString();
            }
        }
        return text;
    }

    public static String ofHtml(String html) {
        return HtmlScanner.scanHtml(html, Optional::of).text();
    }

    /** For text that may be HTML, such as an RSS title: HTML tags are markup, and {@code Vec<T>} is text. */
    public static String ofMixed(String text) {
        return ofHtml(HtmlDetector.toHtml(text));
    }

    /** Returns false if {@code html} renders the same as plain text, so that parsing can be skipped. */
    static boolean hasMarkup(String html) {
        return html.indexOf('<') >= 0 || html.indexOf('&') >= 0;
    }

    /** Trims {@code text}, replaces each white space sequence with one space, and removes control characters. */
    public static String collapseWhitespace(String text) {
        char[] chars = text.toCharArray();
        String collapsed = new String(chars, 0, collapseWhitespace(chars, chars.length));
        return collapsed.equals(text) ? text : collapsed;
    }

    /** Collapses the first {@code length} characters in place, and returns their new length. */
    static int collapseWhitespace(char[] chars, int length) {
        int removedCount = 0;
        int index = CharacterMapper.mapInPlace(VISIBLE_CHARACTERS, chars, 0, length, 0);
        while (index < length) {
            index = CharacterMapper.mapInPlace(VISIBLE_CHARACTERS, chars, index + 1, length, ++removedCount);
        }
        int newLength = length - removedCount;
        return newLength > 0 && chars[newLength - 1] == ' ' ? newLength - 1 : newLength;
    }

    /** Returns at most {@code maxLength} code points of {@code text}, followed by an ellipsis if it was truncated. */
    public static String truncate(String text, int maxLength) {
        return text.codePointCount(0, text.length()) <= maxLength
                ? text
                : text.substring(0, text.offsetByCodePoints(0, maxLength)) + "…";
    }
}
