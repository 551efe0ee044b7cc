package org.roses.core.algebra;

import java.util.List;
import org.roses.core.text.TokenizedText;

/** A condition on the terms of an item, which an index can look up. See {@link TermExtractor}. */
public sealed interface TermQuery {
    /** The query that every item satisfies. */
    TermQuery TRUE = new AllOf(List.of());

    /** How the text of a term is looked up. Letter case is ignored. */
    enum Kind {
        /** One word. */
        WORD,
        /** Two or more consecutive words, as a canonical literal without wildcards. */
        PHRASE,
        /** The start of a word. */
        PREFIX,
        /** Three or more consecutive characters of a word. */
        WORD_FRAGMENT,
        /** A whole value. */
        VALUE,
        /** A substring of three or more characters. */
        FRAGMENT
    }

    /**
     * True if a value of {@code field} has the term.
     *
     * @param text the normalized text
     * @param spelling the text as the script has it, with its accents and case, for search sources
     */
    record Term(Field field, Kind kind, String text, String spelling) implements TermQuery {
        /** Returns the complete words of every value that has this term. */
        public List<String> getWords() {
            return switch (kind) {
                case WORD -> List.of(text);
                case PHRASE, VALUE -> TokenizedText.of(text).toList();
                case PREFIX, WORD_FRAGMENT, FRAGMENT -> List.of();
            };
        }
    }

    /** True if every operand is true. */
    record AllOf(List<TermQuery> operands) implements TermQuery {}

    /** True if at least {@code minCount} operands are true. {@code minCount} is positive. */
    record AtLeast(int minCount, List<TermQuery> operands) implements TermQuery {
        /** Returns a size such that any that many operands include a true one if this query is true. */
        public int getCoverSize() {
            return Math.max(0, operands.size() - minCount + 1);
        }
    }
}
