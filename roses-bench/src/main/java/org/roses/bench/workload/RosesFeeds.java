package org.roses.bench.workload;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.syntax.Script;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.normalization.NormalForms;
import org.roses.evaluation.retrieval.InMemoryItemReader;
import org.roses.evaluation.retrieval.ItemReader;

/** Drives the ROSES catalog and evaluator in the same way as the engine. */
public final class RosesFeeds {
    private final Evaluator evaluator;
    private final Catalog catalog = new Catalog(Map.of());
    private final NormalForms normalForms = new NormalForms();
    private final ItemReader itemReader;

    /** An item's source id is the index of the source's statement in {@code registrationScript}. */
    public RosesFeeds(Evaluator evaluator, String registrationScript) {
        this.evaluator = evaluator;
        CatalogDiff registrationDiff = applyStatements(registrationScript);
        updatePlan(registrationDiff);
        this.itemReader = new InMemoryItemReader(registrationDiff.sources()::get);
    }

    /** Passes recent items to the evaluator's statistics, as the engine does after a restart. */
    public void observeItems(List<StreamItem> streamItems) {
        streamItems.forEach(streamItem ->
                evaluator.recordItem(itemReader.getSource(streamItem.position().sourceId()), streamItem));
    }

    /** Parses {@code statements} and applies them to the catalog. */
    public CatalogDiff applyStatements(String statements) {
        CatalogDiff diff =
                catalog.prepareUpdate(List.of(new Script("generated", statements, Path.of(""), Script.Owner.FILE)));
        catalog.apply(diff);
        return diff;
    }

    /** A feed's id is the number that follows the first letter of its name. */
    public void updatePlan(CatalogDiff diff) {
        NormalForms.QueryDiff difference = normalForms.applyDiff(
                diff, name -> Integer.parseInt(name.getKey(), 1, name.getKey().length(), 10));
        evaluator.updateQueries(difference.added(), difference.removed());
    }

    public Evaluator getEvaluator() {
        return evaluator;
    }

    public void matchItems(List<StreamItem> streamItems, Consumer<MatchResult> resultConsumer) {
        evaluator.matchItems(streamItems, itemReader, (streamItem, matchResult) -> resultConsumer.accept(matchResult));
    }
}
