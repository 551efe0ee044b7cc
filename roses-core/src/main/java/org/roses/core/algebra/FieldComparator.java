package org.roses.core.algebra;

import java.util.stream.Stream;
import org.roses.core.text.Literals;
import org.roses.core.text.Phrase;
import org.roses.core.text.QuantityParser;
import org.roses.core.text.Similarity;
import org.roses.core.text.UrlEquality;

/** Compares the values of two fields. */
public sealed interface FieldComparator {
    /** Compares two values of {@code item} or of its window item. */
    boolean test(FieldValue left, FieldValue right, AnalysedItem item);

    /** Returns the window item's fields that {@link #test} reads in addition to the two values. */
    default Stream<Field> getContextFields() {
        return Stream.empty();
    }

    /** True if the words of the right value occur consecutively in the left value. */
    record Containment() implements FieldComparator {
        @Override
        public boolean test(FieldValue left, FieldValue right, AnalysedItem item) {
            return Phrase.containsSequence(right.getTokens(), left.getTokens());
        }

        @Override
        public String toString() {
            return "contains";
        }
    }

    /** True if the normalized texts or URLs are equal. */
    record Equality(boolean asUrls) implements FieldComparator {
        @Override
        public boolean test(FieldValue left, FieldValue right, AnalysedItem item) {
            return left.getNormalizedText(asUrls).equals(right.getNormalizedText(asUrls))
                    && (!asUrls || UrlEquality.haveCompatibleFragments(left.getText(), right.getText()));
        }

        @Override
        public String toString() {
            return "=";
        }
    }

    /** True if the word similarity is at least {@code threshold}. */
    record Similar(double threshold) implements FieldComparator {
        @Override
        public boolean test(FieldValue left, FieldValue right, AnalysedItem item) {
            return Similarity.meetsThreshold(left.getSignificantWords(), right.getSignificantWords(), threshold);
        }

        @Override
        public String toString() {
            return "similar(" + Literals.formatNumber(threshold) + ")";
        }
    }

    /**
     * The comparator of {@code distinct}: true if the values are equal and non-empty, or are similar and satisfy the
     * rules of {@link DuplicateCandidate}. The right value belongs to the window item.
     *
     * @param strict whether {@code similar} has no written threshold
     */
    record Duplicate(FieldComparator delegate, boolean strict) implements FieldComparator {
        private static final Field WINDOW_SOURCE = new Field.WindowField(Field.Standard.SOURCE);
        private static final Field WINDOW_ITEM = new Field.WindowField(Field.Standard.ITEM);

        @Override
        public boolean test(FieldValue left, FieldValue right, AnalysedItem item) {
            return delegate instanceof Similar(double threshold)
                    ? left.getDuplicateCandidate(item)
                            .isDuplicateOf(
                                    right.getDuplicateCandidate(item.getFieldOwner(WINDOW_ITEM)), threshold, strict)
                    : delegate.test(left, right, item) && !left.getText().isEmpty();
        }

        @Override
        public Stream<Field> getContextFields() {
            if (!(delegate instanceof Similar)) {
                return Stream.empty();
            }
            return strict ? Stream.of(WINDOW_SOURCE, WINDOW_ITEM) : Stream.of(WINDOW_SOURCE);
        }

        @Override
        public String toString() {
            return strict ? "similar" : delegate.toString();
        }
    }

    /** True if both values are numbers and satisfy {@code comparison}. */
    record NumericOrder(Comparison comparison) implements FieldComparator {
        @Override
        public boolean test(FieldValue left, FieldValue right, AnalysedItem item) {
            return comparison.test(
                    QuantityParser.parse(left.getText()).orElse(Double.NaN),
                    QuantityParser.parse(right.getText()).orElse(Double.NaN));
        }

        @Override
        public String toString() {
            return comparison.toString();
        }
    }
}
