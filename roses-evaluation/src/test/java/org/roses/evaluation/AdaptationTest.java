package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.explain.Explanation;

/** Tests that the plan adapts to the observed items. Work is measured by counters, not by time. */
class AdaptationTest {
    private static final String WORD_PAIR_FEEDS = IntStream.range(0, 600)
            .mapToObj(index -> "create feed f%d from s0 | s1 where item contains 'north%d' and item contains 'south%d';"
                    .formatted(index, index % 30, index / 30))
            .collect(joining());

    private static StreamItem createTopicItem(String topic, Random random) {
        return ItemBuilder.item(
                        random.ints(8, 0, 20).mapToObj(index -> topic + index).collect(joining(" ")))
                .buildStreamItem();
    }

    private static long countTestedEdges(EvaluatorTestDriver driver, int sourceId, StreamItem streamItem) {
        long initialEdgeCount = driver.evaluator.getMatchCounters().edgeCount();
        driver.assertMatchesReference(sourceId, streamItem);
        return driver.evaluator.getMatchCounters().edgeCount() - initialEdgeCount;
    }

    private static void matchRandomItems(EvaluatorTestDriver driver, int itemCount, IntFunction<String> topicOfSource) {
        Random random = new Random(1);
        for (int iteration = 0; iteration < itemCount; iteration++) {
            driver.matchItem(iteration % 2, createTopicItem(topicOfSource.apply(iteration % 2), random));
            driver.runBackgroundTasks();
        }
    }

    @Test
    void rebuildsTreeAfterTopicShiftAndThenStabilizes() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(2).executeScript(WORD_PAIR_FEEDS);
        Random random = new Random(2);
        matchRandomItems(driver, 6_000, sourceId -> "north");
        assertThat(countTestedEdges(driver, 0, createTopicItem("north", random)))
                .isZero();
        assertThat(countTestedEdges(driver, 0, createTopicItem("south", random)))
                .isPositive();
        matchRandomItems(driver, 12_000, sourceId -> "south");
        assertThat(countTestedEdges(driver, 0, createTopicItem("south", random)))
                .isZero();
        long rebuildCount = driver.explainPlan().summary().rebuilds();
        matchRandomItems(driver, 12_000, sourceId -> "south");
        assertThat(driver.explainPlan().summary().rebuilds()).isEqualTo(rebuildCount);
    }

    @Test
    void optimizesEachSourceTreeForItsWordFrequencies() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(2).executeScript(WORD_PAIR_FEEDS);
        matchRandomItems(driver, 1_000, sourceId -> sourceId == 0 ? "north" : "south");
        Random random = new Random(3);
        assertThat(countTestedEdges(driver, 0, createTopicItem("north", random))
                        + countTestedEdges(driver, 1, createTopicItem("south", random)))
                .isZero();
    }

    @Test
    void buildsSmallInitialPlanFromSample() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(1);
        IntStream.range(0, 100)
                .forEach(iteration -> driver.evaluator.recordItem(
                        driver.getSource(0), ItemBuilder.item("volcanoes").buildStreamItem()));
        driver.executeScript("create feed f from s0 where title contains 'volcanoes' and title contains 'of'");
        assertThat(driver.explainPlan().trees().get(0).root().children().get(0).test())
                .startsWith("title contains \"of\"");
    }

    @Test
    void continuesMatchingDuringRebuild() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(2).executeScript(WORD_PAIR_FEEDS);
        StreamItem bothTopicsItem = ItemBuilder.item("north1 south1 south2").buildStreamItem();
        while (driver.backgroundTasks.isEmpty()) {
            driver.matchItem(0, bothTopicsItem);
        }
        driver.executeScript("drop feed f31; create feed late from s0 where title contains 'north1'");
        assertThat(driver.assertMatchesReference(0, bothTopicsItem)).isEqualTo(2);
        driver.runBackgroundTasks();
        assertThat(driver.assertMatchesReference(0, bothTopicsItem)).isEqualTo(2);
        assertThat(driver.explainPlan().summary().rebuilds()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"scan", "indexed"})
    void estimatedCostIsCloseToObservedCost(String costModel) {
        RandomWorkload workload = new RandomWorkload(new Random(5), 300);
        EvaluatorTestDriver driver =
                new EvaluatorTestDriver(Settings.defaults().with(Setting.COST_MODEL, costModel)).withSources(1);
        IntStream.range(0, 2_000)
                .forEach(iteration -> driver.evaluator.recordItem(driver.getSource(0), workload.generateItem()));
        driver.executeScript(IntStream.range(0, 3_000)
                .mapToObj(index -> "create feed f" + index + " from s0 where " + workload.generateConjunction())
                .collect(joining(";")));
        IntStream.range(0, 500).forEach(iteration -> driver.matchItem(0, workload.generateItem()));
        Explanation.Summary summary = driver.explainPlan().summary();
        assertThat(summary.estimatedCost())
                .isCloseTo(summary.observedCost(), withinPercentage(20))
                .isLessThan(summary.flatCost());
    }

    @Test
    void derivesRatesFromTimestampsAndWeightsCostByRate() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver(Settings.defaults().with(Setting.COST_MODEL, "scan"))
                .withSources(2)
                .executeScript("""
                create feed a from s0 | s1 where title contains 'a'; create feed b from s1 where title contains 'b'""");
        for (int hour = 0; hour < 24 * 30; hour++) {
            StreamItem streamItem = ItemBuilder.item("x")
                    .published(Instant.ofEpochMilli(ItemBuilder.NOW)
                            .minus(Duration.ofHours(hour))
                            .toString())
                    .buildStreamItem();
            driver.evaluator.recordItem(driver.getSource(hour % 4 == 0 ? 1 : 0), streamItem);
        }
        Explanation plan = driver.explainPlan();
        assertThat(plan.trees())
                .extracting(tree -> tree.input() + " " + Math.round(tree.itemsPerDay()))
                .containsExactly("s0 18", "s1 6");
        assertThat(plan.summary().estimatedCost()).isCloseTo((18 * 1 + 6 * 2) / 24.0, within(0.01));
    }
}
