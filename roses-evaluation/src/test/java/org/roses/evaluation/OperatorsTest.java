package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.operator.OperatorSnapshot;
import org.roses.evaluation.window.JoinCounters;

/** Tests the edge cases and the work counters of joins and {@code distinct}. */
class OperatorsTest {
    private static final long HOUR_MILLIS = 3_600_000;
    private static final String SIMILARITY_JOIN = "s0 join last 1 week on s1 with [title similar window.title]";

    private final EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(2);
    private long nextItemId;

    private StreamItem createItem(int sourceId, long hour, ItemBuilder item) {
        long timestamp = hour * HOUR_MILLIS;
        return new StreamItem(
                new StreamPosition(timestamp, timestamp, sourceId, nextItemId),
                timestamp,
                timestamp,
                item.id("urn:test:" + nextItemId++).build());
    }

    private List<Identifier> matchTitle(int sourceId, long hour, String title) {
        return driver.matchItems(List.of(createItem(sourceId, hour, ItemBuilder.item(title))))
                .get(0);
    }

    private void fillWindow(int itemCount, IntFunction<String> title) {
        driver.matchItems(IntStream.range(0, itemCount)
                .mapToObj(index -> createItem(1, 0, ItemBuilder.item(title.apply(index))))
                .toList());
    }

    private OperatorSnapshot getOperatorSnapshot() {
        return driver.evaluator.createSnapshot().operators();
    }

    private JoinCounters.Snapshot getJoinCounters() {
        return getOperatorSnapshot().joins().values().iterator().next().counts();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            link = window.link                                   | hash join on window.link
            window.title contains title                          | indexed nested loop on window.title
            item similar window.description                      | indexed nested loop with prefix filter on window.description
            window.title contains 'x' and date > window.date     | indexed nested loop on window.title
            links = window.link or author = window.author        | hash join on window.link or hash join on window.author
            category = window.category and link = window.link    | hash join on window.link, then hash join on window.category
            link exists and link = window.link                   | main item filter on link exists, then hash join on window.link
            link exists                                          | main item filter on link exists, then nested loop
            link = window.link or date > window.date             | nested loop
            title not similar window.title                       | nested loop
            """)
    void explainsSelectedJoinMethod(String condition, String expectedMethod) {
        driver.executeScript("create feed f from s0 join last 1 day on s1 with [" + condition + "]");
        assertThat(driver.explainPlan().operators().probes())
                .singleElement()
                .extracting(Explanation.Probe::method)
                .isEqualTo(expectedMethod);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Linux 6.12.3 is out with fixes for many drivers    | Linux 6.12.4 is out with fixes for many drivers    | true
            Linux 6.12.3 is out with fixes for many drivers    | Linux 6.3.12 is out with fixes for many drivers    | true
            The long night train podcast, season 1, episode 2  | The long night train podcast, season 2, episode 1  | true
            The long night train podcast with friends, S01E11  | The long night train podcast with friends, S01E12  | true
            Linux 6.12.3 is out with fixes for many drivers    | Linux 6.12.3 is out, with fixes for many more drivers | false
            Volcano erupts in Iceland                          | ICELAND: volcano erupts!                           | false
            深夜列车播客节目第十一集 | 深夜列车播客节目第十二集 | true
            Final Fantasy VII remake gets a release date       | Final Fantasy VIII remake gets a release date      | true
            Volcano erupts in Iceland                          | Volcano erupts in Sicily                           | true
            Of the                                             | Of the                                             | true
            ''                                                 | ''                                                 | true
            """)
    void distinctOnSimilarDropsOnlyNearDuplicates(String firstTitle, String secondTitle, boolean expectedKept) {
        driver.executeScript("create feed f from s0 distinct on similar title");
        assertThat(matchTitle(0, 0, firstTitle)).hasSize(1);
        assertThat(matchTitle(0, 1, secondTitle)).hasSize(expectedKept ? 1 : 0);
    }

    @Test
    void distinctComparesWithKeptItemsOfLastSevenDays() {
        driver.executeScript("create feed f from s0 distinct on title");
        assertThat(LongStream.of(0, 167, 168, 169)
                        .mapToObj(hour -> matchTitle(0, hour, "Same").size()))
                .containsExactly(1, 0, 1, 0);
    }

    @Test
    void emptyElementIsNotDuplicate() {
        driver.executeScript("create feed f from s0 distinct on element 'g:id'");
        assertThat(driver.matchItems(Stream.of("", "", "7", "7")
                        .map(id -> createItem(0, 0, ItemBuilder.item("x").withExtension("g:id", id)))
                        .toList()))
                .extracting(List::size)
                .containsExactly(1, 1, 1, 0);
    }

    @Test
    void separatelyAddedFeedsShareWindowAndProbe() {
        for (int feedIndex = 0; feedIndex < 50; feedIndex++) {
            driver.executeScript(
                    "create feed f%d from s0 %s join last 7 days on %s with [title similar window.title] as j%1$d"
                            .formatted(
                                    feedIndex,
                                    feedIndex % 2 == 0 ? "left" : "",
                                    feedIndex % 3 == 0 ? "s0 | s1" : "s1 | s0"));
        }
        matchTitle(1, 0, "night train");
        assertThat(matchTitle(0, 1, "night train")).hasSize(50);
        assertThat(getOperatorSnapshot().itemCountByWindow().values()).containsExactly(2);
        assertThat(getOperatorSnapshot().joins()).hasSize(1);
        assertThat(getJoinCounters().probeCount()).isEqualTo(1);

        driver.executeScript(IntStream.range(0, 50)
                .mapToObj(feedIndex -> "drop feed f" + feedIndex)
                .collect(joining(";")));
        assertThat(getOperatorSnapshot().itemCountByWindow()).isEmpty();
        assertThat(getOperatorSnapshot().joins()).isEmpty();
    }

    @Test
    void appliesFilterBeforeJoin() {
        driver.executeScript("create feed f from " + SIMILARITY_JOIN + " where title contains 'train'");
        matchTitle(0, 0, "night boat");
        assertThat(getJoinCounters().probeCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "title similar window.title",
                "title contains window.title",
                "window.title contains title",
                "title = window.title"
            })
    void frequentWordsDoNotIncreaseProbeCost(String condition) {
        driver.executeScript("create feed f from s0 join last 1 week on s1 with [" + condition + "]");
        IntFunction<String> title =
                index -> "Harbour Gazette Daily: a%d b%1$d c%1$d d%1$d e%1$d f%1$d".formatted(index);
        fillWindow(3_000, title);
        assertThat(matchTitle(0, 1, title.apply(77))).hasSize(1);
        assertThat(getJoinCounters().postingCount() + getJoinCounters().testCount())
                .isLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"title similar window.title", "window.title contains title", "title = window.title"})
    void domainVectorRejectsMostNonMatchingProbes(String condition) {
        driver.executeScript("create feed f from s0 join last 1 week on s1 with [" + condition + "]");
        fillWindow(1_000, index -> "a" + index + " b" + index);
        IntStream.range(0, 200).forEach(index -> matchTitle(0, 1, "x" + index + " y" + index));
        assertThat(getJoinCounters().rejectedCount()).isGreaterThan(170);
        assertThat(getJoinCounters().testCount()).isZero();
    }

    @Test
    void probeStopsAfterTwentyNewestMatches() {
        driver.executeScript("create feed f from s0 join last 1 week on s1 with [title = window.title]");
        fillWindow(1_000, index -> "Same");
        matchTitle(0, 1, "Same");
        assertThat(getJoinCounters().testCount()).isEqualTo(20);
    }

    @Test
    void matchesSimilarTextsWithHundredsOfWords() {
        driver.executeScript("create feed f from " + SIMILARITY_JOIN);
        BiFunction<Integer, Integer, String> words = (startIndex, endIndex) -> IntStream.range(startIndex, endIndex)
                .mapToObj(wordIndex -> "w" + wordIndex)
                .collect(joining(" "));
        fillWindow(9, index -> words.apply(0, 1_000));
        assertThat(matchTitle(0, 1, words.apply(500, 1_500))).hasSize(1);
        assertThat(matchTitle(0, 1, words.apply(501, 1_501))).isEmpty();
        assertThat(matchTitle(0, 1, words.apply(0, 250))).hasSize(1);
    }

    @Test
    void evictionRemovesExpiredItemsAndTheirIndexKeys() {
        driver.executeScript(
                "create feed f from s0 | s1 left join last 10 hours on s0 with [title similar window.title or title = window.title"
                        + " or title contains window.title or window.title contains title] distinct on similar title last 10 items");
        IntStream.range(0, 500).forEach(hour -> matchTitle(0, hour, "a" + hour + " b" + hour));
        assertThat(getOperatorSnapshot().itemCountByWindow().values()).containsExactly(10);
        assertThat(getOperatorSnapshot().indexKeyCount()).isEqualTo(10 * (2 + 1 + 1 + 2) + 10 * 2);

        driver.evaluator.evictExpired(600 * HOUR_MILLIS);
        assertThat(getOperatorSnapshot().itemCountByWindow().values()).containsExactly(0);
        assertThat(getOperatorSnapshot().indexKeyCount()).isEqualTo(10 * 2);
    }

    @Test
    void propagatesRatesThroughUnionsWindowsJoinsAndViews() {
        Explanation plan = driver.executeScript("""
                create feed every from s0 left join last 3 days on s0 | s1 with [link = window.link];
                create feed none from s0 anti join last 500 items on s1 with [date > window.date];
                create feed both from every | s1""").explainPlan();
        assertThat(plan.operators().windows())
                .extracting(window -> window.extent() + ": " + Math.round(window.itemsPerDay()) + " "
                        + Math.round(window.estimatedItems()))
                .containsExactlyInAnyOrder("last 3 days: 20 60", "last 500 items: 10 500");
        assertThat(plan.streams())
                .extracting(stream -> stream.name() + " " + Math.round(stream.itemsPerDay()))
                .contains("every 10", "none 0", "both 20");
        assertThat(plan.operators().unsharedCost()).isEqualTo((10 * 60 + 10 * 500) / 20.0);
        assertThat(plan.summary().feeds()).isEqualTo(3);
    }
}
