package org.roses.core.text;

import com.ibm.icu.text.Normalizer2;

/** Folds the spellings that writers use interchangeably. The input is case-folded and in NFC. */
final class SpellingVariants {
    // Two apostrophes, alef with wasla or wavy hamza, and Persian yeh and kaf, with their replacements.
    private static final String VARIANTS = "\u02BC\u2019\u0671\u0672\u0673\u06CC\u06A9";
    private static final String REPLACEMENTS = "''\u0627\u0627\u0627\u064A\u0643";
    // The composed letters that have an ignored mark: ё, alef with madda or hamza, and three letters with nukta.
    private static final String COMPOSED_VARIANTS = "ё\u0622\u0623\u0625\u0929\u0931\u0934";
    private static final char DIAERESIS = 0x308;
    private static final char CYRILLIC_IE = 0x435;
    private static final char ALEF = 0x627;
    private static final char TATWEEL = 0x640;
    private static final char NUKTA = 0x93C;

    private SpellingVariants() {}

    static String foldVariants(String text) {
        String expanded = expandLigatures(text);
        if (!mayHaveVariant(expanded)) {
            return expanded;
        }
        StringBuilder folded = new StringBuilder(expanded.length());
        int base = ' ';
        for (int codePoint :
                Normalizer2.getNFDInstance().normalize(expanded).codePoints().toArray()) {
            if (Characters.getCategory(codePoint) == Characters.MARK) {
                if (!isIgnoredMark(codePoint, base)) {
                    folded.appendCodePoint(codePoint);
                }
            } else if (codePoint != TATWEEL) {
                int variantIndex = VARIANTS.indexOf(codePoint);
                base = variantIndex < 0 ? codePoint : REPLACEMENTS.charAt(variantIndex);
                folded.appendCodePoint(base);
            }
        }
        return Normalizer2.getNFCInstance().normalize(folded);
    }

    /** Replaces the frequent letters that normalize to two letters. {@code text} need not be normalized. */
    static String expandLigatures(String text) {
        return text.replace("æ", "ae").replace("œ", "oe").replace("ß", "ss");
    }

    private static boolean mayHaveVariant(String text) {
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            if (character >= 0x2BC
                    && character <= 0x2019
                    && (character == TATWEEL
                            || character == DIAERESIS
                            || VARIANTS.indexOf(character) >= 0
                            || COMPOSED_VARIANTS.indexOf(character) >= 0
                            || (Characters.getCategory(character) == Characters.MARK
                                    && isIgnoredMark(character, ALEF)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isIgnoredMark(int mark, int base) {
        // A Latin or Greek letter still has a mark only if a tatweel separated them.
        if (Characters.isLatinOrGreek(base) && !Characters.isSymbol(base)) {
            return true;
        }
        return switch (mark) {
            case DIAERESIS -> base == CYRILLIC_IE;
            // Madda, hamza above and hamza below are significant on other letters.
            case 0x653, 0x654, 0x655 -> base == ALEF;
            case NUKTA -> true;
            // The Hebrew and Arabic blocks, and the Arabic extensions.
            default -> (mark >= 0x590 && mark <= 0x6FF) || (mark >= 0x870 && mark <= 0x8FF);
        };
    }
}
