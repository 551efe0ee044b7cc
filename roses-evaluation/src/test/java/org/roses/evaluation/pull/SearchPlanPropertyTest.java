package org.roses.evaluation.pull;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.condition.SearchCondition;
import org.roses.core.fixtures.Iterations;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.Item;
import org.roses.core.language.SsdlDescriptionParser;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
import org.roses.evaluation.capability.CardinalityEstimator;
import org.roses.evaluation.capability.GenCompact;
import org.roses.evaluation.capability.GenModular;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.SourcePlan;
import org.roses.evaluation.optimizer.SearchStrategy;

class SearchPlanPropertyTest {
    private static final int SEED_COUNT = Integer.getInteger("seeds", Iterations.scaleCount(120));

    @TempDir
    Path directory;

    private CatalogDiff loadScript(RandomSearchSource randomSource, List<String> conditions) throws IOException {
        Files.writeString(directory.resolve("shop.ssdl"), randomSource.ssdl);
        String feeds = IntStream.range(0, conditions.size())
                .mapToObj(feed -> "create feed f" + feed + " from shop where " + conditions.get(feed) + ";")
                .collect(joining("\n"));
        return new Catalog(Map.of())
                .prepareUpdate(List.of(new Script(
                        "s", "register search 'shop.ssdl' as shop;\n" + feeds, directory, Script.Owner.FILE)));
    }

    private static SearchCostModel createCostModel(RandomSearchSource randomSource) {
        SourceCapabilities capabilities =
                SsdlDescriptionParser.parse(Scripts.createFileScript(randomSource.ssdl.toString()), Optional.empty());
        return new SearchCostModel(capabilities, new CardinalityEstimator(capabilities, List.of()));
    }

    @Test
    void genCompactAndGenModularFindPlansOfEqualCost() {
        int comparedCount = 0;
        int plannedCount = 0;
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            Random random = new Random(seed);
            RandomSearchSource randomSource = new RandomSearchSource(random);
            SearchCostModel costModel = createCostModel(randomSource);
            for (int iteration = 0; iteration < 4; iteration++) {
                SearchCondition condition = costModel
                        .capabilities()
                        .translateCondition(
                                Scripts.parsePredicate(randomSource.generateCondition(1 + random.nextInt(4))));
                Set<String> fields = random.nextInt(4) == 0 ? Set.of("author") : Set.of();
                double compactCost = new GenCompact(costModel)
                        .findPlan(condition, fields)
                        .map(SourcePlan::cost)
                        .orElse(-1.0);
                assertThat(compactCost)
                        .as("%s%n%s", randomSource.ssdl, condition)
                        .isCloseTo(
                                new GenModular(costModel)
                                        .findPlan(condition, fields)
                                        .map(SourcePlan::cost)
                                        .orElse(-1.0),
                                within(1e-6));
                comparedCount++;
                plannedCount += compactCost >= 0 ? 1 : 0;
            }
        }
        assertThat(plannedCount).isBetween(comparedCount / 3, comparedCount - comparedCount / 20);
    }

    @Test
    void sharedRequestsAreDerivableAndMatchFullScanResults() throws IOException {
        List<String> strategies =
                List.copyOf(new TreeSet<>(SearchStrategy.getAllByName().keySet()));
        int partialItemCount = 0;
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            Random random = new Random(seed);
            RandomSearchSource randomSource = new RandomSearchSource(random);
            SearchCostModel costModel = createCostModel(randomSource);
            List<String> conditions = Stream.generate(() -> randomSource.generateCondition(1 + random.nextInt(7)))
                    .limit(1 + random.nextInt(10))
                    .filter(condition -> new GenCompact(costModel)
                            .findPlan(
                                    costModel.capabilities().translateCondition(Scripts.parsePredicate(condition)),
                                    Set.of())
                            .isPresent())
                    .toList();
            CatalogDiff diff = loadScript(randomSource, conditions);
            SearchPlanner.validateChange(diff);
            SearchPlanner planner = new SearchPlanner(
                    Settings.defaults().with(Setting.PULL_STRATEGY, strategies.get(seed % strategies.size())));
            planner.applyChange(diff);
            Source source = diff.sources().get(0);
            SearchPlan plan = planner.createPlan(source, feed -> true, List.of(), inputs -> 0);
            assertThat(plan.requests())
                    .as("%s", randomSource.ssdl)
                    .allMatch(request -> randomSource.canDerive(request.query()));
            assertThat(plan.createExplanation("shop", 1).estimatedCost())
                    .isLessThanOrEqualTo(plan.unsharedCost() + 1e-6);

            Map<String, Item> fetchedItems = new HashMap<>();
            plan.requests()
                    .forEach(request -> randomSource
                            .executeRequest(request, source)
                            .forEach(item -> fetchedItems.merge(
                                    item.id(), item, (existing, other) -> other.mergeMissingFields(existing))));
            partialItemCount += (int) fetchedItems.values().stream()
                    .filter(item -> !item.credit().availableFields().all())
                    .count();
            for (Definition feed : diff.definitions()) {
                if (feed.declaration().expression() instanceof PlanNode.Filter filter) {
                    assertThat(findMatchingIds(fetchedItems.values(), filter.predicate(), source))
                            .as("%s%n%s%n%s", randomSource.ssdl, filter, plan.requests())
                            .isEqualTo(findMatchingIds(
                                    randomSource.items, Atom.Implied.unwrapConjuncts(filter.predicate()), source));
                }
            }
        }
        assertThat(partialItemCount).isPositive();
    }

    private static Set<String> findMatchingIds(Collection<Item> items, Predicate predicate, Source source) {
        return items.stream()
                .filter(item -> predicate.test(RandomSearchSource.analyseItem(item, source)))
                .map(Item::id)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
