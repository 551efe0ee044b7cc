package org.roses.core.index;

import java.util.List;
import org.roses.core.algebra.Field;

/**
 * A query for the entries of an index segment that contain {@code text} in any of {@code fields}.
 *
 * @param text normalized, and truncated to {@link #MAX_TERM_LENGTH} like the indexed terms
 */
public record IndexQuery(List<Field.Standard> fields, Kind kind, String text) {
    /** The maximum number of indexed characters of a word or value. */
    public static final int MAX_TERM_LENGTH = 64;

    /** The fields whose words are indexed. */
    public static final List<Field.Standard> WORD_FIELDS = Field.Standard.ITEM_FIELDS;

    /** The fields whose whole values are indexed too. */
    public static final List<Field.Standard> VALUE_FIELDS = List.of(Field.Standard.AUTHOR, Field.Standard.CATEGORY);

    /** Finds the entries whose terms are not indexed, and which may therefore match any query. No word is a space. */
    public static final IndexQuery SKIPPED_ENTRIES = new IndexQuery(List.of(Field.Standard.TITLE), Kind.WORD, " ");

    /** Matches a whole word, a word prefix, or a whole value. */
    public enum Kind {
        WORD,
        PREFIX,
        VALUE
    }

    public IndexQuery {
        text = truncateTerm(text);
    }

    public static String truncateTerm(String text) {
        return text.length() <= MAX_TERM_LENGTH ? text : text.substring(0, MAX_TERM_LENGTH);
    }

    /** Returns false if {@code text} may be truncated, so that results may include terms that only share its prefix. */
    public boolean isExact() {
        return text.length() < MAX_TERM_LENGTH;
    }
}
