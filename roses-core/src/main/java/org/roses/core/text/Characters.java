package org.roses.core.text;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacterCategory;
import com.ibm.icu.lang.UScript;

/** Classifies characters for tokenization. */
final class Characters {
    static final byte SEPARATOR = 1;
    static final byte LETTER_OR_DIGIT = 2;
    static final byte MARK = 3;
    /** A character of a script that is written without spaces, which is tokenized as a separate word. */
    static final byte SINGLE_CHARACTER_WORD = 4;

    // Populated lazily; 0 means not computed. Races are benign, because all threads write the same value.
    private static final byte[] CATEGORY_CACHE = new byte[Character.MAX_VALUE + 1];

    static {
        for (int ascii = 0; ascii < 128; ascii++) {
            CATEGORY_CACHE[ascii] = Character.isLetterOrDigit(ascii) ? LETTER_OR_DIGIT : SEPARATOR;
        }
    }

    private Characters() {}

    static byte getCategory(int codePoint) {
        if (codePoint >= CATEGORY_CACHE.length) {
            return computeCategory(codePoint);
        }
        byte category = CATEGORY_CACHE[codePoint];
        if (category == 0) {
            category = computeCategory(codePoint);
            CATEGORY_CACHE[codePoint] = category;
        }
        return category;
    }

    static boolean isAsciiLetterOrDigit(char character) {
        return character < 128 && CATEGORY_CACHE[character] == LETTER_OR_DIGIT;
    }

    static boolean isSymbol(int codePoint) {
        return switch (UCharacter.getType(codePoint)) {
            case UCharacterCategory.MATH_SYMBOL,
                    UCharacterCategory.CURRENCY_SYMBOL,
                    UCharacterCategory.MODIFIER_SYMBOL,
                    UCharacterCategory.OTHER_SYMBOL -> true;
            default -> false;
        };
    }

    static boolean isLatinOrGreek(int codePoint) {
        int script = UScript.getScript(codePoint);
        return script == UScript.LATIN || script == UScript.GREEK;
    }

    /** Returns whether {@code character} is Unicode white space, including no-break spaces. */
    static boolean isSpace(char character) {
        if (character < 128) {
            return character == ' ' || (character >= '\t' && character <= '\r');
        }
        return character == 0x85 || Character.isSpaceChar(character);
    }

    private static byte computeCategory(int codePoint) {
        boolean isMark = switch (UCharacter.getType(codePoint)) {
            case UCharacterCategory.NON_SPACING_MARK,
                    UCharacterCategory.COMBINING_SPACING_MARK,
                    UCharacterCategory.ENCLOSING_MARK -> true;
            default -> false;
        };
        if (!isMark && !UCharacter.isLetterOrDigit(codePoint) && codePoint != '〇') {
            return SEPARATOR;
        }
        return switch (UScript.getScript(codePoint)) {
            case UScript.HAN, UScript.HIRAGANA, UScript.KATAKANA, UScript.HANGUL, UScript.THAI -> SINGLE_CHARACTER_WORD;
            // The two kana scripts share some letters, such as the long vowel sign.
            default ->
                isMark
                        ? MARK
                        : UScript.hasScript(codePoint, UScript.KATAKANA) ? SINGLE_CHARACTER_WORD : LETTER_OR_DIGIT;
        };
    }
}
