package org.roses.core.algebra;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.WorkMeter;
import org.roses.core.condition.FieldSet;
import org.roses.core.item.ImpliedConditions;
import org.roses.core.item.StreamItem;
import org.roses.core.regex.Regex;
import org.roses.core.text.Durations;
import org.roses.core.text.Literals;
import org.roses.core.text.Phrase;
import org.roses.core.text.QuantityParser;
import org.roses.core.text.Similarity;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;
import org.roses.core.text.WordSet;

/**
 * An atomic predicate. An atom on a field is true if any value of the field satisfies it, so it is false for a missing
 * field.
 */
public sealed interface Atom extends Predicate {
    @Override
    default int size() {
        return 1;
    }

    /**
     * Expands a {@code contains} or {@code =} atom on {@code item} into one atom for each field in {@code parts}.
     * Returns an empty list for any other atom.
     */
    default List<Atom> expandItemField(List<Field.Standard> parts) {
        if (getFields().anyMatch(field -> field != Field.Standard.ITEM)) {
            return List.of();
        }
        return switch (this) {
            case Contains contains -> Lists.map(parts, part -> new Contains(part, contains.phrase()));
            case Equals equals ->
                Lists.map(parts, part -> new Equals(part, equals.normalizedText(), equals.originalText()));
            case Matches _, Similar _, Exists _, NumericComparison _, FieldComparison _, DateAtom _, Implied _ ->
                List.of();
        };
    }

    /**
     * A predicate on fields that a search source may have omitted. It is true for such an item if the item's
     * {@link ImpliedConditions} entail it.
     */
    record Implied(Predicate inner) implements Atom {
        /** Wraps each conjunct of {@code predicate} that reads a field outside {@code availableFields}. */
        public static Predicate wrapConjuncts(Predicate predicate, FieldSet availableFields) {
            return Predicate.and(Lists.map(
                    getConjuncts(predicate),
                    conjunct -> availableFields.containsAll(Field.getRequiredFieldNames(conjunct.getFields()))
                            ? conjunct
                            : new Implied(conjunct)));
        }

        public static Predicate unwrapConjuncts(Predicate predicate) {
            return getConjuncts(predicate).stream().noneMatch(Implied.class::isInstance)
                    ? predicate
                    : Predicate.and(Lists.map(
                            getConjuncts(predicate),
                            conjunct -> conjunct instanceof Implied implied ? implied.inner : conjunct));
        }

        private static List<Predicate> getConjuncts(Predicate predicate) {
            return predicate instanceof And and ? and.operands() : List.of(predicate);
        }

        @Override
        public boolean test(AnalysedItem item) {
            return item.getStreamItem().item().credit().availableFields().all()
                    ? inner.test(item)
                    : PredicateEntailment.isEntailed(inner, item);
        }

        @Override
        public Stream<Field> getFields() {
            return inner.getFields();
        }

        @Override
        public String toString() {
            return "credited(" + inner + ")";
        }
    }

    /** An atom that tests each value of one field separately. */
    sealed interface ValueAtom extends Atom {
        Field field();

        @Override
        default Stream<Field> getFields() {
            return Stream.of(field());
        }

        boolean testValue(FieldValue value, AnalysedItem item);

        @Override
        default boolean test(AnalysedItem item) {
            for (FieldValue value : item.getValues(field())) {
                WorkMeter.chargeSearch(value.getScanWork());
                if (testValue(value, item)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** {@code title contains "red panda"}. */
    record Contains(Field field, Phrase phrase) implements ValueAtom {
        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            return phrase.occursIn(value.getTokens());
        }

        @Override
        public Object getSpellingKey() {
            return phrase.getOriginalText().equalsIgnoreCase(phrase.toString())
                    ? this
                    : List.of(this, phrase.getOriginalText().toLowerCase(Locale.ROOT));
        }

        @Override
        public String toString() {
            return field + " contains " + Literals.quoteString(phrase.toString());
        }
    }

    /**
     * {@code category = "sport"}, with the literal normalized by {@link FieldValue#getNormalizedText}. Equality ignores
     * {@code originalText}, except for the fragment of a URL.
     */
    record Equals(Field field, String normalizedText, String originalText) implements ValueAtom {
        public static Equals of(Field field, String originalText) {
            String normalizedText = new FieldValue(originalText, TokenizedText::of).getNormalizedText(field.isUrl());
            return new Equals(
                    field, normalizedText, originalText.equals(normalizedText) ? normalizedText : originalText);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Equals otherAtom
                    && field.equals(otherAtom.field)
                    && normalizedText.equals(otherAtom.normalizedText)
                    && getFragment().equals(otherAtom.getFragment());
        }

        /** Returns the significant fragment of a URL literal, or an empty string. */
        public String getFragment() {
            return field.isUrl() ? UrlEquality.extractFragment(originalText) : "";
        }

        @Override
        public int hashCode() {
            return 31 * field.hashCode() + normalizedText.hashCode();
        }

        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            return value.getNormalizedText(field.isUrl()).equals(normalizedText)
                    && (!field.isUrl() || UrlEquality.haveCompatibleFragments(originalText, value.getText()));
        }

        @Override
        public Object getSpellingKey() {
            return originalText.equals(normalizedText) ? this : List.of(this, originalText);
        }

        @Override
        public String toString() {
            String fragment = getFragment();
            return field + " = " + Literals.quoteString(normalizedText + (fragment.isEmpty() ? "" : "#" + fragment));
        }
    }

    /** {@code title matches "CVE-\d+"}. */
    record Matches(Field field, Regex pattern) implements ValueAtom {
        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            return pattern.occursIn(value.getText(), value::getSearchText);
        }

        @Override
        public String toString() {
            return field + " matches " + Literals.quoteString(pattern.toString());
        }
    }

    /**
     * {@code title similar(0.5) "Volcano erupts in Iceland"}, with the literal reduced to its significant words.
     *
     * @param spellings the significant words with their spelling variants kept, for search sources. Equality
     *     ignores them.
     */
    record Similar(Field field, WordSet words, List<String> spellings, double threshold) implements ValueAtom {
        public static final double DEFAULT_THRESHOLD = 0.5;

        public static Similar of(Field field, String text, double threshold) {
            List<String> spellings =
                    WordSet.of(TokenizedText.ofKeepingVariants(text)).toList();
            return new Similar(field, WordSet.of(TokenizedText.of(text)), spellings, threshold);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Similar otherAtom
                    && field.equals(otherAtom.field)
                    && words.equals(otherAtom.words)
                    && threshold == otherAtom.threshold;
        }

        @Override
        public int hashCode() {
            return 31 * field.hashCode() + words.hashCode();
        }

        @Override
        public Object getSpellingKey() {
            return List.of(this, spellings);
        }

        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            return Similarity.meetsThreshold(words, value.getSignificantWords(), threshold);
        }

        @Override
        public String toString() {
            return field + " similar(" + Literals.formatNumber(threshold) + ") "
                    + Literals.quoteString(String.join(" ", words.toList()));
        }
    }

    /** {@code enclosure exists}. */
    record Exists(Field field) implements ValueAtom {
        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            return true;
        }

        @Override
        public String toString() {
            return field + " exists";
        }
    }

    /** {@code element "g:price" < 100}. */
    record NumericComparison(Field field, Comparison comparison, double number) implements ValueAtom {
        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            OptionalDouble quantity = QuantityParser.parse(value.getText());
            return quantity.isPresent() && comparison.test(quantity.getAsDouble(), number);
        }

        @Override
        public String toString() {
            return field + " " + comparison + " " + Literals.formatNumber(number);
        }
    }

    /** {@code title contains author}: true if any pair of values from the two fields satisfies {@code comparator}. */
    record FieldComparison(Field field, FieldComparator comparator, Field otherField) implements ValueAtom {
        @Override
        public boolean testValue(FieldValue value, AnalysedItem item) {
            for (FieldValue right : item.getValues(otherField)) {
                WorkMeter.charge(right.getScanWork());
                if (comparator.test(value, right, item)) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public Stream<Field> getFields() {
            return Stream.concat(Stream.of(field, otherField), comparator.getContextFields());
        }

        @Override
        public String toString() {
            return field + " " + comparator + " " + otherField;
        }
    }

    /** An atom on publication dates. Each of its fields is {@code date} or {@code window.date}. */
    sealed interface DateAtom extends Atom {
        Field field();

        @Override
        default Stream<Field> getFields() {
            return Stream.of(field());
        }
    }

    /**
     * True if the item's date is before {@code limit}. Every comparison of {@code date} with an ISO literal is built
     * from this atom.
     */
    record Before(Field field, Instant limit) implements DateAtom {
        @Override
        public boolean test(AnalysedItem item) {
            return item.getFieldOwner(field).getStreamItem().getDate() < limit.toEpochMilli();
        }

        @Override
        public String toString() {
            return field + " < " + Literals.quoteString(limit.toString());
        }
    }

    /** {@code date >= 3 days ago}, relative to the item's acquisition time. */
    record AgeComparison(Field field, Comparison comparison, Duration age) implements DateAtom {
        @Override
        public boolean test(AnalysedItem item) {
            StreamItem streamItem = item.getFieldOwner(field).getStreamItem();
            return comparison.test((double) streamItem.getDate(), (double) (streamItem.acquiredAt() - age.toMillis()));
        }

        @Override
        public String toString() {
            return field + " " + comparison + " " + Durations.format(age) + " ago";
        }
    }

    /** {@code date > window.date}. */
    record DateComparison(Field field, Comparison comparison, Field otherField) implements DateAtom {
        @Override
        public boolean test(AnalysedItem item) {
            return comparison.test(
                    (double) item.getFieldOwner(field).getStreamItem().getDate(),
                    (double) item.getFieldOwner(otherField).getStreamItem().getDate());
        }

        @Override
        public Stream<Field> getFields() {
            return Stream.of(field, otherField);
        }

        @Override
        public String toString() {
            return field + " " + comparison + " " + otherField;
        }
    }
}
