package org.roses.core.algebra;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.text.DuplicateFeatures;
import org.roses.core.text.Similarity;
import org.roses.core.text.TitleSuffix;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;

/**
 * One value of an item, prepared for {@code distinct on similar}. A pair that the rules cannot decide is not a
 * duplicate. Not thread-safe.
 */
public final class DuplicateCandidate {
    // The minimum counts of significant words before a suffix. After fewer, it is likely to be the subject of the
    // value, as in "Podcast - Good News", "Top stories - World News" and "Senior Software Engineer - Acme".
    private static final int MIN_WORD_COUNT = 2;
    private static final int MIN_WORD_COUNT_WITHIN_SITE = 4;
    private static final int MIN_WORD_COUNT_FOR_UNKNOWN_NAME = 5;

    private final AnalysedItem item;
    private final FieldValue wholeValue;
    private final String link;
    private final String authority;
    private final FieldValue valueWithoutPublisher;
    /** The omitted suffixes, or an empty string. */
    private final String publisherSuffix;
    /** The same as {@code valueWithoutPublisher}, unless the value ends with a name that is not a known publisher. */
    private final FieldValue valueWithoutName;

    private @Nullable List<DuplicateFeatures> itemTexts;

    DuplicateCandidate(FieldValue wholeValue, AnalysedItem item) {
        this.item = item;
        this.wholeValue = wholeValue;
        this.link = item.getStreamItem().item().link();
        this.authority = UrlEquality.extractAuthority(link);
        FieldValue value = wholeValue;
        FieldValue nameless = wholeValue;
        for (FieldValue head : wholeValue.getHeads()) {
            TitleSuffix suffix = TitleSuffix.parse(value.getText()).orElseThrow();
            if (!(head.getSignificantWords().size() >= MIN_WORD_COUNT && suffix.isPublisherName())
                    && streamPublisherNames(item, authority).noneMatch(suffix::matchesName)) {
                nameless = value.equals(wholeValue) && suffix.isProperName() ? head : value;
                break;
            }
            value = head;
            nameless = head;
        }
        this.valueWithoutPublisher = value;
        this.valueWithoutName = nameless;
        this.publisherSuffix = wholeValue.getText().substring(value.getText().length());
    }

    /** @param strict whether to apply the rules that a written threshold turns off */
    boolean isDuplicateOf(DuplicateCandidate other, double threshold, boolean strict) {
        FieldValue value = valueWithoutPublisher;
        FieldValue otherValue = other.valueWithoutPublisher;
        if (haveSameText(valueWithoutName, other.valueWithoutName) && acceptsUnknownName(other)) {
            value = valueWithoutName;
            otherValue = other.valueWithoutName;
        }
        boolean areSimilar = strict
                ? Similarity.meetsThreshold(value.getStems(), otherValue.getStems(), threshold)
                : Similarity.meetsThreshold(value.getSignificantWords(), otherValue.getSignificantWords(), threshold);
        if (!areSimilar) {
            return false;
        }
        if (haveSameText(value, otherValue)) {
            return !strict
                    || value.getSignificantWords().size() >= MIN_WORD_COUNT_WITHIN_SITE
                    || haveSameText(wholeValue, other.wholeValue)
                    || !isSeparatePageOfSite(other);
        }
        DuplicateFeatures features = value.getDuplicateFeatures();
        DuplicateFeatures otherFeatures = otherValue.getDuplicateFeatures();
        if (!features.hasSameNumbersAndNegations(otherFeatures)) {
            return false;
        }
        boolean areDifferentStories = strict
                && ((features.hasWordMissingFrom(other.getItemTexts())
                                && otherFeatures.hasWordMissingFrom(getItemTexts()))
                        || (!namesOtherPublisher(other) && isSeparatePageOfSite(other))
                        || features.hasOppositeWord(otherFeatures));
        return !areDifferentStories;
    }

    /** Returns the hashes of this value's numbers and negations, one of which every duplicate shares. */
    public LongStream streamAssertionKeys() {
        return Stream.of(valueWithoutPublisher, valueWithoutName)
                .distinct()
                .mapToLong(value -> value.getDuplicateFeatures().hashAssertions());
    }

    /** Returns the stem keys of each word that is compared with the other item, whichever suffix is omitted. */
    public Stream<long[]> streamRequiredWords() {
        return Arrays.stream(valueWithoutName.getDuplicateFeatures().getStemKeysByWord());
    }

    /** Returns the stem keys of all words of the item, with repetitions. */
    public LongStream streamItemStemKeys() {
        return getItemTexts().stream().flatMapToLong(text -> Arrays.stream(text.getSortedStemKeys()));
    }

    private static boolean haveSameText(FieldValue value, FieldValue otherValue) {
        return value.getNormalizedText(false).equals(otherValue.getNormalizedText(false));
    }

    /**
     * An unknown name is a publisher's if it replaces a known one, or follows a headline that two sites share. Of two
     * unknown names, a single word is as likely to be a place or a product, as in "- London" and "- Paris".
     */
    private boolean acceptsUnknownName(DuplicateCandidate other) {
        return !publisherSuffix.isEmpty()
                || !other.publisherSuffix.isEmpty()
                || (!authority.equals(other.authority)
                        && valueWithoutName.getSignificantWords().size() >= MIN_WORD_COUNT_FOR_UNKNOWN_NAME
                        && (countNameWords() != 1 || other.countNameWords() == 0)
                        && (other.countNameWords() != 1 || countNameWords() == 0));
    }

    /** Returns the number of words in the unknown name, or 0 if the value has none. */
    private int countNameWords() {
        return TokenizedText.of(valueWithoutPublisher
                        .getText()
                        .substring(valueWithoutName.getText().length()))
                .getWordCount();
    }

    private boolean namesOtherPublisher(DuplicateCandidate other) {
        return !publisherSuffix.isEmpty()
                && !other.publisherSuffix.isEmpty()
                && !publisherSuffix.equals(other.publisherSuffix);
    }

    /** In an aggregator's feed, the hosts of the links or the items' {@code <source>} distinguish the sites. */
    private boolean isSeparatePageOfSite(DuplicateCandidate other) {
        return item.getStreamItem().position().sourceId()
                        == other.item.getStreamItem().position().sourceId()
                && !link.isEmpty()
                && !other.link.isEmpty()
                && authority.equals(other.authority)
                && !UrlEquality.areEqual(link, other.link)
                && getDeclaredPublishers().equals(other.getDeclaredPublishers());
    }

    /** Returns the values of {@code source} except the source's title and names, which can change between polls. */
    private List<String> getDeclaredPublishers() {
        List<String> names = new ArrayList<>(streamSourceNames(item).toList());
        names.remove(item.getStreamItem().item().origin().title());
        Stream.concat(Stream.of(item.getSource()), item.getSource().lists().stream())
                .flatMap(source -> source.names().stream())
                .forEach(name -> names.remove(name.toString()));
        return names;
    }

    private List<DuplicateFeatures> getItemTexts() {
        if (itemTexts == null) {
            itemTexts = Stream.concat(Stream.of(wholeValue), Arrays.stream(item.getValues(Standard.ITEM)))
                    .distinct()
                    .map(FieldValue::getDuplicateFeatures)
                    .toList();
        }
        return itemTexts;
    }

    /** Returns the names of the item's source, and the site name in its link: "herald" in news.herald.co.uk. */
    private static Stream<String> streamPublisherNames(AnalysedItem item, String authority) {
        Optional<String> siteName = List.of(authority.split("\\.", -1)).reversed().stream()
                .skip(1)
                .filter(label -> !label.equals("co") && !label.equals("com") && !label.equals("org"))
                .findFirst();
        return Stream.concat(siteName.stream(), streamSourceNames(item));
    }

    private static Stream<String> streamSourceNames(AnalysedItem item) {
        return Arrays.stream(item.getValues(Standard.SOURCE)).map(FieldValue::getText);
    }
}
