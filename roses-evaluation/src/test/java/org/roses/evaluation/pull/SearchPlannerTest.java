package org.roses.evaluation.pull;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.Lists;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.fixtures.Scripts;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.SearchRequestState;
import org.roses.core.syntax.Script;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.optimizer.SearchStrategy;

class SearchPlannerTest {
    private static final String GRAMMAR = """
            <query> ::= <by> | <about> | <by> and <about> => "{1}&{2}";
            <by>    ::= author = $ => "author={1}";
            <about> ::= title contains $ => "title={1}";
            """;

    @TempDir
    Path directory;

    private CatalogDiff loadScript(String rules, String feeds) {
        try {
            Files.writeString(
                    directory.resolve("shop.ssdl"), "endpoint 'https://shop.example/t0ken?{query}';\n" + rules);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        CatalogDiff diff = new Catalog(Map.of())
                .prepareUpdate(List.of(new Script(
                        "s",
                        "register search 'shop.ssdl' as shop with lookups;\n" + feeds,
                        directory,
                        Script.Owner.FILE)));
        SearchPlanner.validateChange(diff);
        return diff;
    }

    private static SearchPlan createPlan(CatalogDiff diff, List<SearchRequestState> history, double mainItemCount) {
        SearchPlanner planner = new SearchPlanner(Settings.defaults());
        planner.applyChange(diff);
        return planner.createPlan(diff.sources().get(0), feed -> true, history, inputs -> mainItemCount);
    }

    private static List<String> getQueries(SearchPlan plan) {
        return Lists.map(plan.requests(), SearchRequest::query);
    }

    @Test
    void sendsEachDistinctSpelling() {
        String feeds = """
        create feed a from shop where author = 'cs.AI'
        create feed b from shop where author = 'cs.ai'
        create feed c from shop where title contains any ('café', 'cafe')
        create feed d from shop where title contains 'CAFE'
        """;
        assertThat(getQueries(createPlan(loadScript(GRAMMAR, feeds), List.of(), 0)))
                .containsExactlyInAnyOrder("author=cs.AI", "author=cs.ai", "title=caf%C3%A9", "title=cafe");
    }

    @Test
    void sendsWholeWordForUnsupportedWildcardOnlyIfAccepted() {
        loadScript(GRAMMAR, "");
        CatalogDiff diff =
                new Catalog(Map.of()).prepareUpdate(List.of(new Script("s", """
                register search 'shop.ssdl' as shop;
                create feed a from shop where title contains any ('lava', '*wahl')
                """, directory, Script.Owner.FILE)));

        assertThatThrownBy(() -> SearchPlanner.validateChange(diff)).hasMessageContaining("*wahl");
        SearchPlanner.validateChange(diff, _ -> true);
        assertThat(getQueries(createPlan(diff, List.of(), 0))).containsExactlyInAnyOrder("title=lava", "title=wahl");
    }

    @Test
    void splitsPhraseIntoWordsForSubstringSource() {
        String rules =
                "matches substrings; <query> ::= <word> | <query> and <word> => '{1}+{2}'; <word> ::= title contains $ => '{1}';";
        assertThat(getQueries(createPlan(
                        loadScript(rules, "create feed a from shop where title contains 'hello, world'"),
                        List.of(),
                        0)))
                .containsExactly("hello+world");
    }

    private static List<SearchRequestState> createHistory(SearchPlan plan, int itemCount) {
        return Lists.map(
                plan.requests(),
                request -> new SearchRequestState(
                        request, true, 0, DocumentSnapshot.CacheValidators.NONE, 0, itemCount, true, List.of()));
    }

    private static String createFeedStatements(int feedCount, IntFunction<String> conditionFactory) {
        return IntStream.range(0, feedCount)
                .mapToObj(feed -> "create feed f" + feed + " from shop where " + conditionFactory.apply(feed) + ";")
                .collect(joining());
    }

    @Test
    void usesBroadRequestUntilItsObservedResultIsLarge() {
        CatalogDiff diff = loadScript(
                GRAMMAR, createFeedStatements(40, feed -> "title contains 'dreams' and author = 'a" + feed + "'"));
        SearchPlan initialPlan = createPlan(diff, List.of(), 0);
        assertThat(getQueries(initialPlan)).containsExactly("title=dreams");
        assertThat(getQueries(createPlan(diff, createHistory(initialPlan, 210), 0)))
                .containsExactly("title=dreams");
        assertThat(getQueries(createPlan(
                        diff,
                        Stream.concat(
                                        createHistory(initialPlan, 9_000).stream(),
                                        createHistory(
                                                createPlan(
                                                        loadScript(
                                                                GRAMMAR,
                                                                createFeedStatements(1, feed -> "author = 'x'")),
                                                        List.of(),
                                                        0),
                                                3)
                                                .stream())
                                .toList(),
                        0)))
                .hasSize(40);
    }

    @Test
    void mergesRequestsWithOrAndSplitsTruncatedRequests() {
        CatalogDiff diff = loadScript(
                "size 1000 items; page size 50 items; at most 4 terms; <query> ::= title contains $ => '{1}' | <query> or <query> => '{1},{2}';",
                createFeedStatements(8, feed -> "title contains 'w" + feed + "' and description matches 'x'"));
        SearchPlan initialPlan = createPlan(diff, List.of(), 0);
        assertThat(getQueries(initialPlan)).containsExactly("w0,w1,w2,w3", "w4,w5,w6,w7");
        List<SearchRequestState> truncatedHistory = Lists.map(
                initialPlan.requests(),
                request -> new SearchRequestState(
                        request, true, 0, DocumentSnapshot.CacheValidators.NONE, 0, 100, false, List.of()));
        assertThat(getQueries(createPlan(diff, truncatedHistory, 0))).hasSize(8);
    }

    @Test
    void widestBoundCoversNarrowerBounds() {
        assertThat(getQueries(createPlan(
                        loadScript(
                                "size 100 items; <query> ::= element 'price' <= $ => 'max={1}';",
                                createFeedStatements(3, feed -> "element 'price' < " + (10 + feed))),
                        List.of(),
                        0)))
                .containsExactly("max=12");
    }

    @Test
    void rejectsUnsupportedFeedAndNamesTheCause() {
        assertThat(
                        Scripts.collectErrors(
                                () -> loadScript(
                                        GRAMMAR + "exports <by>: title;",
                                        "create feed a from shop where title contains 'x' or link exists;\ncreate feed b from shop where author = 'x' distinct on link")))
                .allSatisfy(error -> assertThat(error)
                        .doesNotContain("t0ken")
                        .endsWith("Supported tests: author = VALUE, title contains VALUE."))
                .extracting(error -> error.substring(0, error.indexOf(". Supported")))
                .containsExactly(
                        "2:1 The search source at shop.example supports no request for [title contains \"x\" or link exists]. It cannot search for [link exists]. Replace that test, or combine it with a supported test by using 'and'",
                        "3:1 The search source at shop.example supports no request for [author = \"x\"]. The feed requires link, but the responses contain only title");
    }

    @Test
    void boundsSearchForLargePredicate() {
        String clauses = IntStream.range(0, 300)
                .mapToObj(clause -> "(title contains 'a%d' or author = 'b%d' and title contains 'c%d')"
                        .formatted(clause, clause, clause))
                .collect(joining(" and "));
        String terms = IntStream.range(0, 3_000)
                .mapToObj(term -> "title contains 'w" + term + "'")
                .collect(joining(" or "));
        assertThat(getQueries(createPlan(loadScript(GRAMMAR, createFeedStatements(1, feed -> clauses)), List.of(), 0)))
                .hasSize(2);
        assertThat(getQueries(createPlan(loadScript(GRAMMAR, createFeedStatements(1, feed -> terms)), List.of(), 0)))
                .hasSize(3_000);
    }

    @Test
    void semijoinModelReproducesPublishedCosts() {
        SourceCapabilities.RequestCosts requestCosts = new SourceCapabilities.RequestCosts(10, 1, 0);
        DoubleFunction<SemijoinCostModel> createModel = reducedSize -> new SemijoinCostModel(
                requestCosts,
                new SemijoinCostModel.Transfer(1, 6),
                new SemijoinCostModel.Transfer(1, 45),
                new SemijoinCostModel.Transfer(1, 3),
                new SemijoinCostModel.Transfer(1, reducedSize));
        assertThat(List.of(
                        createModel.apply(9).getCostWithoutSemijoin(),
                        createModel.apply(9).getCostWithSemijoin(),
                        createModel.apply(45).getCostWithSemijoin()))
                .containsExactly(71.0, 48.0, 84.0);
    }

    @Test
    void usesLookupOnlyIfCheaperAndWindowIsNotAlreadyFetched() {
        String join =
                "create feed j from 'a.xml' join last 1 week on shop[author = 'x'] with [window.title contains title];";
        assertThat(createPlan(loadScript(GRAMMAR, join), List.of(), 2).lookups())
                .hasSize(1);
        assertThat(getQueries(createPlan(loadScript(GRAMMAR, join), List.of(), 2)))
                .isEmpty();
        assertThat(getQueries(createPlan(loadScript(GRAMMAR, join), List.of(), 500)))
                .containsExactly("author=x");
        assertThat(createPlan(loadScript(GRAMMAR, join + createFeedStatements(1, feed -> "author = 'x'")), List.of(), 2)
                        .lookups())
                .isEmpty();
        assertThat(createPlan(loadScript(GRAMMAR, join.replace("1 week", "5 items")), List.of(), 2)
                        .lookups())
                .isEmpty();
    }

    @Test
    void strategiesAreDeterministicAndNeverBeatExactOptimum() {
        SearchCostModel costModel = createPlan(loadScript(GRAMMAR + "size 3000 items;", ""), List.of(), 0)
                .costModel();
        Random random = new Random(5);
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(costModel);
        for (int feed = 0; feed < 14; feed++) {
            optimizer.addRequirement(
                    costModel
                            .capabilities()
                            .translateCondition(Scripts.parsePredicate("author = 'a%d' and title contains 'w%d'"
                                    .formatted(random.nextInt(3), random.nextInt(6)))),
                    Set.of());
        }
        RequestCoverSpace space = optimizer.createSearchSpace();
        SearchStrategy.Result<RequestCoverSpace.Cover> optimum =
                SearchStrategy.getAllByName().get("exhaustive").getOptimizedPlan(space, 1, 1_000_000);
        assertThat(optimum.finished()).isTrue();
        assertThat(optimum.cost())
                .isLessThan(optimizer.getUnsharedCost())
                .isCloseTo(
                        SearchStrategy.getAllByName()
                                .get("dynamic")
                                .getOptimizedPlan(space, 1, 1_000_000)
                                .cost(),
                        within(1e-9));
        assertThat(SearchStrategy.getAllByName())
                .allSatisfy((name, strategy) -> assertThat(
                                strategy.getOptimizedPlan(space, 7, 500).cost())
                        .isBetween(optimum.cost() - 1e-9, optimum.cost() * 1.25)
                        .isEqualTo(strategy.getOptimizedPlan(space, 7, 500).cost()));
    }

    @Test
    void namesTestThatIsSupportedOnlyInCombination() {
        assertThat(Scripts.collectErrors(() -> loadScript(
                        "<query> ::= author = $ and title contains $ => '{1}&{2}';",
                        "create feed a from shop where author = 'x'")))
                .singleElement()
                .asString()
                .contains("no request that consists only of [author = \"x\"]");
    }
}
