package org.roses.evaluation.explain;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.EvaluatorTestDriver;

class ExplanationTest {
    private static String formatTree(Explanation.Node node) {
        return node.test().replace("title contains ", "").replace("\"", "")
                + (node.targets().isEmpty() ? "" : "→" + String.join(",", node.targets()))
                + (node.children().isEmpty()
                        ? ""
                        : node.children().stream()
                                .map(ExplanationTest::formatTree)
                                .sorted()
                                .toList());
    }

    private static int countNodes(Explanation.Node node) {
        return 1
                + node.children().stream().mapToInt(ExplanationTest::countNodes).sum();
    }

    private static EvaluatorTestDriver createLargePlan(Settings settings) {
        String sourceUnion = IntStream.range(0, 50)
                .mapToObj(index -> "s" + index + "[link exists]")
                .collect(joining("|"));
        return new EvaluatorTestDriver(settings)
                .withSources(50)
                .executeScript("create feed every from " + sourceUnion + ";"
                        + IntStream.range(0, 6_000)
                                .mapToObj(index ->
                                        "create feed f%d from every where title contains 'longer%d' and title contains 'w%d'"
                                                .formatted(index, index % 60, index))
                                .collect(joining(";")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sta", "vca", "vcb"})
    void makesDisjunctionAncestorOfPredicatesThatImplyIt(String algorithm) {
        EvaluatorTestDriver driver = new EvaluatorTestDriver(
                        Settings.defaults().with(Setting.COST_MODEL, "scan").with(Setting.ALGORITHM, algorithm))
                .withSources(1)
                .executeScript("""
                create feed any from s0 where title contains any ('aa', 'bb', 'cc');
                create feed two from s0 where title contains any ('aa', 'bb');
                create feed one from s0 where title contains 'cc' and title contains 'dd'""");
        assertThat(formatTree(driver.explainPlan().trees().get(0).root()))
                .isEqualTo("[(aa or bb or cc)→any[(aa or bb)→two, cc and dd→one]]");
    }

    @Test
    void truncatesLargePlanToLimitAndReportsOmittedCounts() {
        Explanation plan = createLargePlan(Settings.defaults()).explainPlan(Optional.empty(), 10);
        assertThat(plan.summary().feeds()).isEqualTo(6_001);
        assertThat(plan.summary().sources()).isEqualTo(50);
        assertThat(plan.moreStreams()).isEqualTo(5_991);
        assertThat(plan.trees().size() + " " + plan.moreTrees()).isEqualTo("10 41");
        Explanation.Tree sharedTree = plan.trees().get(0);
        assertThat(sharedTree.input() + " " + Math.round(sharedTree.itemsPerDay()) + " "
                        + sharedTree.root().moreChildren())
                .isEqualTo("#1 250 50");
        assertThat(countNodes(sharedTree.root())).isLessThanOrEqualTo(41);
    }

    @Test
    void showsOnlyPathsOfSelectedFeed() {
        Explanation plan = createLargePlan(Settings.defaults()).explainPlan(Optional.of(new Identifier("F61")), 2);
        assertThat(plan.streams()).extracting(Explanation.NormalForm::name).containsExactly("f61", "#1");
        assertThat(plan.trees())
                .extracting(tree -> formatTree(tree.root()))
                .containsExactly("[longer1[w61→f61]]", "[link exists→#1]");
    }

    @Test
    void omitsDroppedFeed() {
        EvaluatorTestDriver driver = new EvaluatorTestDriver()
                .withSources(1)
                .executeScript("create feed a from s0; create feed b from s0")
                .executeScript("drop feed a");
        assertThat(formatTree(driver.explainPlan().trees().get(0).root())).isEqualTo("→b");
    }

    @Test
    void reportsFallbackWhenStaRejectsTree() {
        Explanation plan = createLargePlan(Settings.defaults().with(Setting.ALGORITHM, "sta"))
                .explainPlan(Optional.empty(), 1);
        assertThat(plan.trees().get(0).note())
                .isEqualTo("VCB was used instead of STA, because the subsumption graph has more than 5000 vertices");
    }
}
