package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.normalization.StandingQuery;

/** Matches batches under 1% of the budget, which is 0.5 ms of counted work for one short item. */
class BudgetTest {
    private static final String COSTLY_ATOM = "title matches '(\\w+\\W+){200}\\d{9}'";

    private final EvaluatorTestDriver driver = new EvaluatorTestDriver().withSources(1);

    @BeforeEach
    void setBudget() {
        driver.evaluator.setBudgetPercent(OptionalInt.of(1));
    }

    @Test
    void onlyFeedsThatDependOnACostlyAtomAreInvalid() {
        driver.executeScript("create feed costly from s0 where not " + COSTLY_ATOM + ";"
                + "create feed once from costly distinct on title; create feed reader from once;"
                + "create feed cheap from s0 where title matches 'night train'; create feed all from s0");

        assertThat(matchTitle("night train " + "word 1 ".repeat(1_000))).contains("cheap", "all");
        assertThat(getCostlyNames()).containsExactlyInAnyOrder("costly", "once", "reader");
        assertThat(driver.explainPlan().costliestFeeds().getFirst().feed()).isIn("costly", "once");
    }

    @Test
    void removedAtomCostsNothingUntilItsFeedReturns() {
        driver.executeScript("create feed costly from s0 where " + COSTLY_ATOM);
        String title = "a ".repeat(200) + "123456789";
        matchTitle("word 1 ".repeat(1_000) + title);
        List<StandingQuery> costlyFeeds = driver.evaluator.findCostlyFeeds();
        driver.evaluator.removeCostlyFeeds(costlyFeeds);

        assertThat(matchTitle(title)).isEmpty();
        assertThat(driver.evaluator.getBatchWork()).isZero();

        driver.evaluator.updateQueries(costlyFeeds, List.of());
        driver.evaluator.setBudgetPercent(OptionalInt.empty());
        assertThat(matchTitle(title)).containsExactly("costly");
    }

    @Test
    void manyModeratelyCostlyJoinsAreStoppedWithinAFewBudgets() {
        driver.executeScript(IntStream.range(0, 100)
                        .mapToObj(index -> "create feed join%d from s0 join last 1 day on s0".formatted(index)
                                + " with [window.title matches '^\\d{%d}$' or link = window.link];"
                                        .formatted(index + 1))
                        .collect(joining())
                + "create feed cheap from s0 where title matches 'night train'");
        List<StreamItem> items = IntStream.range(0, 30)
                .mapToObj(index -> createItem(index, "night train " + index))
                .toList();

        List<List<Identifier>> results = driver.matchItems(items);

        assertThat(results).allMatch(feeds -> feeds.contains(new Identifier("cheap")));
        assertThat(getCostlyNames()).hasSizeBetween(50, 99).doesNotContain("cheap");
        assertThat(driver.evaluator.getBatchWork()).isLessThan(8 * CostMeter.computeBudget(items) / 100);
    }

    @Test
    void ordinaryPatternsStayValidAfterCostlyOnesHaveUsedTheBudget() {
        List<String> words =
                IntStream.range(0, 100).mapToObj(index -> "word" + index + "x").toList();
        driver.executeScript(words.stream()
                .map(word -> "create feed %s from s0 where title matches '(?i)%s(s|ed|ing)?\\b';".formatted(word, word)
                        + "create feed costly_%s from s0 where title matches '(\\w+\\W+){200}%s\\d';"
                                .formatted(word, word))
                .collect(joining()));
        String title = "some text ".repeat(10_000) + String.join(" ", words);
        // At 1% of the budget, building a DFA is not negligible.
        driver.evaluator.setBudgetPercent(OptionalInt.of(10));
        assertThat(matchTitle(title)).containsExactlyInAnyOrderElementsOf(words);
        assertThat(getCostlyNames()).isNotEmpty().allMatch(name -> name.startsWith("costly"));
    }

    private List<String> matchTitle(String title) {
        return Lists.map(driver.matchItem(0, createItem(0, title)), Identifier::toString);
    }

    private List<String> getCostlyNames() {
        return Lists.map(driver.evaluator.findCostlyFeeds(), feed -> feed.name().toString());
    }

    private static StreamItem createItem(int itemId, String title) {
        return new StreamItem(
                new StreamPosition(1, 1, 0, itemId),
                1,
                1,
                ItemBuilder.item(title).build());
    }
}
