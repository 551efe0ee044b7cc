package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.Iterations;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.explain.Explanation;

class EvaluatorTest {
    static IntStream provideSeeds() {
        return IntStream.range(0, 40);
    }

    static IntStream provideChangeSeeds() {
        return IntStream.rangeClosed(1, Iterations.scaleCount(6));
    }

    /** Cycles through every algorithm and both cost models as {@code seed} increases. */
    private static Settings createSettings(int seed) {
        return Settings.defaults()
                .with(
                        Setting.ALGORITHM,
                        List.of("vcb", "vca", "sta", "vcb", "none").get(seed % 5))
                .with(Setting.STA_DEPTH, "2")
                .with(Setting.COST_MODEL, seed % 3 == 0 ? "scan" : "indexed");
    }

    private static List<String> createSourceNames(int count) {
        return new ArrayList<>(
                IntStream.range(0, count).mapToObj(index -> "s" + index).toList());
    }

    private static String createFeedScript(int count, IntFunction<String> query) {
        return IntStream.range(0, count)
                .mapToObj(index -> "create feed f" + index + " from " + query.apply(index) + ";\n")
                .collect(joining());
    }

    private static long computePlanSize(Explanation.Node node) {
        return 1
                + node.test().length() / 20
                + node.targets().size()
                + node.children().stream()
                        .mapToLong(EvaluatorTest::computePlanSize)
                        .sum();
    }

    private static long computePlanSize(Explanation plan) {
        return plan.trees().stream()
                .mapToLong(tree -> computePlanSize(tree.root()))
                .sum();
    }

    @ParameterizedTest
    @MethodSource("provideSeeds")
    void matchesNaiveInterpreterOnRandomScripts(int seed) {
        Random random = new Random(seed);
        RandomWorkload workload = new RandomWorkload(random, 12);
        int sourceCount = seed % 4 == 0 ? 40 : 3;
        List<String> names = createSourceNames(sourceCount);
        EvaluatorTestDriver driver = new EvaluatorTestDriver(createSettings(seed))
                .withSources(sourceCount)
                .executeScript(createFeedScript(40, index -> {
                    String query = workload.generateQuery(names);
                    if (index < 6) {
                        names.addAll(Collections.nCopies(1 + sourceCount / 8, "f" + index));
                    }
                    return query;
                }));
        assertThat(IntStream.of(1, 1, 3, 70, 1, 64, 9)
                        .map(count -> {
                            // Replans from the items matched so far.
                            driver.runBackgroundTasks();
                            return driver.assertMatchesReference(workload.generateItems(count, sourceCount));
                        })
                        .sum())
                .isPositive();
    }

    @ParameterizedTest
    @CsvSource({"8, indexed", "60, indexed", "400, indexed", "60, scan"})
    void matchesNaiveInterpreterOnThousandsOfConjunctions(int vocabularySize, String costModel) {
        RandomWorkload workload = new RandomWorkload(new Random(vocabularySize), vocabularySize);
        EvaluatorTestDriver driver = new EvaluatorTestDriver(Settings.defaults().with(Setting.COST_MODEL, costModel))
                .withSources(1)
                .executeScript(createFeedScript(5_000, index -> "s0 where " + workload.generateConjunction()));
        assertThat(driver.assertMatchesReference(workload.generateItems(65, 1))).isPositive();
    }

    @ParameterizedTest
    @MethodSource("provideChangeSeeds")
    void matchesNaiveInterpreterDuringFeedChangesAndRebuilds(int seed) {
        Random random = new Random(seed);
        RandomWorkload workload = new RandomWorkload(random, 12);
        EvaluatorTestDriver driver =
                new EvaluatorTestDriver().withSources(3).executeScript("create feed view from s0 | s1");
        List<String> inputs = List.of("s0", "s1", "s2", "view");
        List<String> queries =
                Stream.generate(() -> workload.generateQuery(inputs)).limit(3).toList();
        int rebuildCount = 0;
        for (int step = 0; step < 500; step++) {
            String name = "f" + random.nextInt(120);
            if (random.nextInt(40) == 0) {
                driver.executeScript(
                        "create or replace feed view from " + workload.generateQuery(inputs.subList(0, 3)));
            } else if (driver.feeds.contains(new Identifier(name)) && random.nextBoolean()) {
                driver.executeScript("drop feed " + name);
            } else {
                driver.executeScript("create or replace feed " + name + " from "
                        + (random.nextBoolean() ? queries.get(random.nextInt(3)) : workload.generateQuery(inputs)));
            }
            if (!driver.backgroundTasks.isEmpty() && random.nextInt(20) == 0) {
                (random.nextBoolean() ? driver.backgroundTasks.removeFirst() : driver.backgroundTasks.removeLast())
                        .run();
                rebuildCount++;
            }
            driver.assertMatchesReference(workload.generateItems(1 + random.nextInt(2), 3));
        }
        assertThat(rebuildCount).isPositive();
    }

    @Test
    void testsOnlyFeedsIndexedUnderItemWords() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript(createFeedScript(
                        10_000, index -> "s0 where item contains 'the' and item contains 'word" + index + "'"));
        assertThat(driver.matchItem(0, ItemBuilder.item("the word7 and word8").buildStreamItem()))
                .hasSize(2);
        assertThat(driver.evaluator.getMatchCounters().edgeCount()).isEqualTo(2);
    }

    @Test
    void evaluatesCostlyAtomLastAndAtMostOnce() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript(createFeedScript(
                        100, index -> "s0 where title matches '\\d$' and title contains 'w" + index + "'"));
        assertThat(driver.matchItem(0, ItemBuilder.item("nothing 1").buildStreamItem()))
                .isEmpty();
        assertThat(driver.evaluator.getMatchCounters().atomCount()).isZero();
        assertThat(driver.matchItem(0, ItemBuilder.item("w1 w2 w3").buildStreamItem()))
                .hasSize(3);
        assertThat(driver.evaluator.getMatchCounters().atomCount()).isEqualTo(1);
    }

    @Test
    void evaluatesRegexOnlyOnItemsWithRequiredLiterals() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript(createFeedScript(
                        100, index -> "s0 where title matches '(?i)(lot|batch)-\\d+ part" + index + "$'"));
        assertThat(driver.assertMatchesReference(
                        0, ItemBuilder.item("Lot-12 PART7").buildStreamItem()))
                .isEqualTo(1);
        assertThat(driver.assertMatchesReference(
                        0, ItemBuilder.item("Set-12 part7").buildStreamItem()))
                .isZero();
        assertThat(driver.evaluator.getMatchCounters().atomCount()).isEqualTo(1);
    }

    @Test
    void matchesLargeSourceSetsWhetherSharedOrInlined() {
        Random random = new Random(8);
        RandomWorkload workload = new RandomWorkload(random, 12);
        List<String> sourceSets = Stream.generate(() -> random.ints(0, 60)
                        .distinct()
                        .limit(30)
                        .mapToObj(index -> "s" + index)
                        .collect(joining("|")))
                .limit(40)
                .toList();
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(60)
                .executeScript(createFeedScript(
                        150, index -> sourceSets.get(random.nextInt(40)) + " where " + workload.generateConjunction()));
        assertThat(driver.assertMatchesReference(workload.generateItems(200, 60)))
                .isPositive();
    }

    @Test
    void plansLongAllowAndBlockListsInLinearSpace() {
        UnaryOperator<String> wordListBuilder = letter -> IntStream.range(0, 60_000)
                .mapToObj(index -> "'" + letter + index + "'")
                .collect(joining(",", "(", ")"));
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript("create feed f from s0 where title contains any " + wordListBuilder.apply("a")
                        + " and title not contains any " + wordListBuilder.apply("b"));
        assertThat(driver.assertMatchesReference(0, ItemBuilder.item("a7 a8").buildStreamItem()))
                .isEqualTo(1);
        assertThat(driver.assertMatchesReference(
                        0, ItemBuilder.item("a7 b59999").buildStreamItem()))
                .isZero();
    }

    @Test
    void plansDeeplyNestedViewsInLinearSpace() {
        int levelCount = 400;
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript(createFeedScript(
                        levelCount,
                        level -> "%s[title not contains 'a%d'] | %1$s[title contains 'b%2$d']"
                                .formatted(level == 0 ? "s0" : "f" + (level - 1), level)));
        assertThat(computePlanSize(driver.explainPlan())).isLessThan(100L * levelCount);
        assertThat(driver.matchItem(0, ItemBuilder.item("a3 b3 a200").buildStreamItem()))
                .hasSize(200);
    }

    @ParameterizedTest
    @CsvSource({"and, or", "or, and"})
    void plansPredicateWithExponentialNormalFormInLinearSpace(String outerOperator, String innerOperator) {
        String condition = IntStream.range(0, 30)
                .mapToObj(index ->
                        "(title contains 'a" + index + "' " + innerOperator + " title contains 'b" + index + "')")
                .collect(joining(" " + outerOperator + " "));
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript("create feed f from s0 where title exists and (" + condition + ")");
        assertThat(computePlanSize(driver.explainPlan())).isLessThan(200);
        String allWords = IntStream.range(0, 30).mapToObj(index -> "a" + index).collect(joining(" "));
        assertThat(driver.assertMatchesReference(
                        0, ItemBuilder.item(allWords + " b7").buildStreamItem()))
                .isEqualTo(1);
        assertThat(driver.assertMatchesReference(0, ItemBuilder.item("a1 b2").buildStreamItem()))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void planSizeIsLinearInFeedCountPlusSourceCount(boolean throughView) {
        String sourceUnion = String.join(" | ", createSourceNames(200));
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(200)
                .executeScript("create feed every from " + sourceUnion + ";"
                        + createFeedScript(
                                500,
                                index -> (throughView ? "every" : sourceUnion) + " where title contains 'w" + index
                                        + "'"));
        assertThat(computePlanSize(driver.explainPlan())).isLessThan(4 * (200 + 500));
        assertThat(driver.assertMatchesReference(137, ItemBuilder.item("w5 w6").buildStreamItem()))
                .isEqualTo(3);
    }
}
