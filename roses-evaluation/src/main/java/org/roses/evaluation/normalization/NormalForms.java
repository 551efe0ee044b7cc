package org.roses.evaluation.normalization;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;

/** The normal form of each feed and source in a catalog. Not thread-safe; the normal forms are immutable. */
public final class NormalForms {
    private final Definitions definitions = new Definitions(new Object2ObjectOpenHashMap<>(), new HashMap<>());
    private final Normalizer normalizer = new Normalizer(definitions::getNormalForm);

    private record Definitions(
            Object2ObjectOpenHashMap<Identifier, StandingQuery> feeds, Map<Identifier, PlanNode> sources) {
        PlanNode getNormalForm(Identifier name) {
            StandingQuery feed = feeds.get(name);
            return feed != null ? feed.normalForm() : requireNonNull(sources.get(name));
        }
    }

    /** The feeds that a catalog change adds, in dependency order, and the feeds that it removes. */
    public record QueryDiff(List<StandingQuery> added, List<StandingQuery> removed) {}

    /**
     * Updates the normal forms after a catalog change.
     *
     * @param feedIdByName returns the id under which a feed's matches are reported: small, non-negative, and new
     *     whenever the feed's digest changes or one of its input feeds gets a new id
     */
    public QueryDiff applyDiff(CatalogDiff catalogDiff, ToIntFunction<Identifier> feedIdByName) {
        definitions.feeds.ensureCapacity(catalogDiff.definitions().size());
        QueryDiff queryDiff = new QueryDiff(new ArrayList<>(), new ArrayList<>());
        for (Declaration removedDeclaration : catalogDiff.getRemovedDeclarations()) {
            normalizer.invalidateView(removedDeclaration.name());
            definitions.sources.remove(removedDeclaration.name());
            Optional.ofNullable(definitions.feeds.remove(removedDeclaration.name()))
                    .ifPresent(queryDiff.removed()::add);
        }
        for (Definition definition : catalogDiff.definitions()) {
            Identifier name = definition.getName();
            PlanNode expression = definition.declaration().expression();
            if (!definition.isFeed()) {
                normalizer.invalidateView(name);
                definitions.sources.put(name, expression);
                continue;
            }
            int feedId = feedIdByName.applyAsInt(name);
            StandingQuery previousQuery = definitions.feeds.get(name);
            if (previousQuery == null || previousQuery.getTargetId() != feedId) {
                normalizer.invalidateView(name);
                StandingQuery query =
                        StandingQuery.ofFeed(feedId, name, normalizer.normalize(name, feedId, expression));
                definitions.feeds.put(name, query);
                queryDiff.added().add(query);
                Optional.ofNullable(previousQuery).ifPresent(queryDiff.removed()::add);
            }
        }
        return queryDiff;
    }

    public PlanNode getNormalForm(Identifier name) {
        return definitions.getNormalForm(name);
    }
}
