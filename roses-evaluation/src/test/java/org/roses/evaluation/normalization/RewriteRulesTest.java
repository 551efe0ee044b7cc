package org.roses.evaluation.normalization;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.fixtures.Scripts;

class RewriteRulesTest {
    private static final String SOURCES =
            IntStream.range(0, 30).mapToObj(index -> "s" + index).collect(joining("|"));

    /** Sources are named s0, s1 and so on, and the predicates "p" and "q" are placeholders for two atoms. */
    private static PlanNode parseExpression(String query) {
        String script =
                "create feed f from " + query.replace("[p]", "[link exists]").replace("[q]", "[title exists]") + ";"
                        + SOURCES.replaceAll("(s\\d+)\\|?", "register feed '$1' as $1;");
        return Scripts.loadScripts(script).declared().get(0).expression();
    }

    private static String applyRule(RewriteRule rule, String query) {
        return rule.apply(parseExpression(query))
                .map(result -> result.toString().replace("link exists", "p").replace("title exists", "q"))
                .orElse("does not apply");
    }

    @Test
    void expandsReference() {
        RewriteRule rule = new ExpandReference(name -> parseExpression("s1 | s2"));
        assertThat(applyRule(rule, "s0")).isEqualTo("s1 | s2");
        assertThat(applyRule(rule, "s0[p]")).isEqualTo("does not apply");
    }

    @Test
    void mergesFilters() {
        assertThat(applyRule(new MergeFilters(), "(s0[p])[q]")).isEqualTo("s0[p and q]");
        assertThat(applyRule(new MergeFilters(), "(s0[p])[p]")).isEqualTo("s0[p]");
        assertThat(applyRule(new MergeFilters(), "s0[p]")).isEqualTo("does not apply");
    }

    @Test
    void pushesFilterUnderUnion() {
        assertThat(applyRule(new PushFilterUnderUnion(), "(s0 | s1)[p]")).isEqualTo("s0[p] | s1[p]");
        assertThat(applyRule(new PushFilterUnderUnion(), "s0[p] | s1")).isEqualTo("does not apply");
    }

    @Test
    void flattensUnion() {
        assertThat(applyRule(new FlattenUnion(), "(s0 | s1) | s2")).isEqualTo("s0 | s1 | s2");
        assertThat(applyRule(new FlattenUnion(), "s0 | s1")).isEqualTo("does not apply");
    }

    @Test
    void mergesBranches() {
        assertThat(applyRule(new MergeBranches(), "s0[p] | s1 | s0[q]")).isEqualTo("s0[p or q] | s1");
        assertThat(applyRule(new MergeBranches(), "s0[p] | s0")).isEqualTo("s0");
        assertThat(applyRule(new MergeBranches(), "s0[p] | s1[p]")).isEqualTo("does not apply");
    }

    @Test
    void sharesLargeInput() {
        RewriteRule rule = new ShareLargeInput(new AtomicInteger()::incrementAndGet);
        assertThat(applyRule(rule, "(" + SOURCES + ")[p]")).isEqualTo("#1[p]");
        assertThat(applyRule(rule, "(" + SOURCES.replace("s0|s1|", "s1|s0|") + ")[q]"))
                .isEqualTo("#1[q]");
        assertThat(applyRule(rule, "(s0 | s1)[p]")).isEqualTo("does not apply");
    }

    @Test
    void normalizesToUnionOfFilteredSources() {
        Map<Identifier, PlanNode> normalForms = new HashMap<>();
        Normalizer normalizer = new Normalizer(normalForms::get);
        Scripts.loadScripts("""
                register feed https://a.example as a;
                create feed view from a[link exists] | https://b.example;
                create feed f from view | a[author exists] where title exists""")
                .definitions()
                .forEach(definition -> normalForms.put(
                        definition.getName(),
                        normalizer.normalize(definition.declaration().expression())));
        assertThat(normalForms.get(new Identifier("f")))
                .hasToString(
                        "\"a.example\"[(link exists or author exists) and title exists] | \"b.example\"[title exists]");
    }
}
