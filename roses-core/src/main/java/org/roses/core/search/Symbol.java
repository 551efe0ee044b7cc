package org.roses.core.search;

import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.text.Literals;
import org.roses.core.text.TokenizedText;

/** One symbol of a grammar alternative. */
public sealed interface Symbol {
    /** {@code and} or {@code or}. */
    record Connective(SearchCondition.Kind kind) implements Symbol {}

    /** A reference to a rule. */
    record Call(int ruleIndex) implements Symbol {}

    /**
     * A test of one field, or {@code true}.
     *
     * @param test the field and operator, as in a {@link SearchTerm}
     * @param value the normalized value that the terminal accepts, or {@link #ANY}, {@link #WORD} or {@link #TAG}
     */
    record Terminal(String test, String value) implements Symbol {
        public static final String ANY = "\0any";
        public static final String WORD = "\0word";
        public static final String TAG = "\0tag";

        /** Accepts the start of a category, up to and including its first period. */
        public static final Terminal CATEGORY_PREFIX = new Terminal("category prefix contains", ANY);

        public static final Terminal TRUE = new Terminal("true", "");

        public boolean isPlaceholder() {
            return value.equals(ANY) || value.equals(WORD) || value.equals(TAG);
        }

        /** Formats this terminal as a test in a feed's condition. */
        String formatTest() {
            if (equals(CATEGORY_PREFIX)) {
                return "category contains PREFIX*";
            }
            return switch (value) {
                case ANY -> test + " VALUE";
                case WORD -> test + " WORD";
                case TAG -> test + " TAG";
                case "" -> test;
                default -> test + " " + Literals.quoteString(value);
            };
        }

        boolean matchesTerm(SearchTerm term) {
            return test.equals(term.fieldAndOperator())
                    && switch (value) {
                        case ANY -> true;
                        case WORD -> term.value().codePoints().allMatch(SearchValueEscaper::isWordCharacter);
                        case TAG -> SearchValueEscaper.isTag(term.value());
                        default -> value.equals(TokenizedText.of(term.value()).getNormalizedText());
                    };
        }
    }
}
