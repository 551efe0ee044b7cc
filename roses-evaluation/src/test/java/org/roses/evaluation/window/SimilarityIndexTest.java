package org.roses.evaluation.window;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.ItemBuilder.item;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Location;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.Similarity;

class SimilarityIndexTest {
    private static final Source SOURCE = new Source(new Location.File(Path.of("a")), List.of(), SourceOptions.NONE);

    private final JoinCounters counters = new JoinCounters();

    private static AnalysedItem analyseTitle(String title) {
        return new AnalysedItem(item(title).buildStreamItem(), SOURCE);
    }

    private static FieldValue[] getTitles(AnalysedItem item) {
        return item.getValues(Field.Standard.TITLE);
    }

    /** Word frequencies are skewed, and every third word has a hashed key. */
    private static String generateTitle(Random random, int maxWordCount, int vocabularySize) {
        return random.doubles(1 + random.nextInt(maxWordCount))
                .mapToInt(fraction -> (int) (fraction * fraction * vocabularySize))
                .mapToObj(word -> (word % 3 == 0 ? "достопримечательность" : "w") + word)
                .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource({"4, 12, 600", "12, 60, 600", "60, 150, 400", "700, 1500, 120"})
    void findsAllSimilarValuesAndFewOthers(int maxWordCount, int vocabularySize, int itemCount) {
        Random random = new Random(maxWordCount);
        SimilarityIndex index = new SimilarityIndex(FieldValue::getSignificantWords);
        TreeMap<Integer, FieldValue> valuesBySlot = new TreeMap<>();
        int matchCount = 0;
        int candidateCount = 0;
        for (int slot = 0; slot < itemCount; slot++) {
            AnalysedItem item = analyseTitle(generateTitle(random, maxWordCount, vocabularySize));
            FieldValue value = getTitles(item)[0];
            double threshold = (1 + random.nextInt(10)) / 10.0;
            List<Integer> expected = new ArrayList<>(valuesBySlot.keySet());
            expected.removeIf(otherSlot -> !Similarity.meetsThreshold(
                    value.getSignificantWords(), valuesBySlot.get(otherSlot).getSignificantWords(), threshold));

            RoaringBitmap candidates =
                    index.findCandidates(value, item, new FieldComparator.Similar(threshold), counters);

            assertThat(expected).allMatch(candidates::contains);
            assertThat(candidates.stream().allMatch(valuesBySlot::containsKey)).isTrue();
            candidateCount += candidates.getCardinality();
            matchCount += expected.size();
            index.add(slot, getTitles(item), item);
            valuesBySlot.put(slot, value);
            if (valuesBySlot.size() > itemCount / 4) {
                int removedSlot = valuesBySlot.ceilingKey(random.nextInt(slot));
                index.remove(removedSlot, new FieldValue[] {valuesBySlot.remove(removedSlot)});
            }
        }
        assertThat(matchCount).isGreaterThan(itemCount);
        assertThat(candidateCount).isLessThan(matchCount * 6 / 5);
        valuesBySlot.forEach((slot, value) -> index.remove(slot, new FieldValue[] {value}));
        assertThat(index.getKeyCount()).isZero();
    }

    @Test
    void featureIndexExistsOnlyWhileTitlesComeFromOneTemplate() {
        List<AnalysedItem> items = new ArrayList<>();
        DuplicateIndex index = new DuplicateIndex(true, Field.Standard.TITLE, items::get);

        slideWindow(index, items, number -> "Security update for " + number + " on stable release");
        assertThat(index.hasFeatureIndex()).isTrue();

        slideWindow(index, items, number -> "a%d b%1$d c%1$d".formatted(number));
        assertThat(index.hasFeatureIndex()).isFalse();
    }

    /** Probes and adds 300 items, in a window of 100. */
    private void slideWindow(DuplicateIndex index, List<AnalysedItem> items, IntFunction<String> titleFactory) {
        FieldComparator relation = new FieldComparator.Duplicate(new FieldComparator.Similar(0.8), true);
        for (int count = 0; count < 300; count++) {
            int slot = items.size();
            AnalysedItem item = analyseTitle(titleFactory.apply(slot));
            index.findCandidates(getTitles(item)[0], item, relation, counters);
            index.add(slot, getTitles(item), item);
            items.add(item);
            if (slot >= 100) {
                index.remove(slot - 100, getTitles(items.get(slot - 100)));
            }
        }
    }
}
