package org.roses.engine.catalog;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.SourceBindings;
import org.roses.core.source.Source;
import org.roses.core.source.SourceBinding;
import org.roses.core.source.SourceRegistry;
import org.roses.core.source.SourceTable;
import org.roses.core.syntax.Script;
import org.roses.engine.ConfinedExecutor;
import org.roses.evaluation.normalization.NormalForms;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.preview.PreviewPlan;
import org.roses.evaluation.pull.SearchPlanner;

/** The declarations, their normal forms and the sources. The catalog thread modifies them, and any thread may read. */
public final class CatalogState {
    private final ConfinedExecutor executor;
    private final Catalog catalog;
    private final NormalForms normalForms = new NormalForms();
    // Guarded by its own lock, which commits take while a reader may hold that of the catalog.
    private final Int2ObjectMap<StandingQuery> queriesByResultSet = new Int2ObjectOpenHashMap<>();
    private final SourceBindings sourceBindings = new SourceBindings();
    private final SourceRegistry sourceRegistry = new SourceRegistry(sourceBindings::getBinding);
    private final SourceTable sourceTable = new SourceTable();
    private final SourceNameIndex sourceNames = new SourceNameIndex();
    private final LaggingFeeds laggingFeeds = new LaggingFeeds();

    public CatalogState(Map<String, String> environment, ConfinedExecutor executor) {
        this.catalog = new Catalog(environment, sourceBindings, sourceRegistry);
        this.executor = executor;
    }

    /** Returns the executor of the catalog thread. */
    public ConfinedExecutor getExecutor() {
        return executor;
    }

    /** Returns the catalog without locking, for the catalog thread to prepare diffs. */
    public Catalog getCatalog() {
        executor.checkThread();
        return catalog;
    }

    public SourceTable getSourceTable() {
        return sourceTable;
    }

    public LaggingFeeds getLaggingFeeds() {
        return laggingFeeds;
    }

    /** Returns the queries of all feeds and subscriptions that are not suspended. */
    public List<StandingQuery> getQueries() {
        synchronized (queriesByResultSet) {
            return List.copyOf(queriesByResultSet.values());
        }
    }

    /** Finds a source by any of its names or by its {@link Source#getId() id}. */
    public Optional<Location> findSource(String nameOrId) {
        return sourceNames.find(nameOrId);
    }

    /** Returns the queries of the feeds with {@code resultSetIds}. A suspended feed has none. */
    public List<StandingQuery> findQueries(IntStream resultSetIds) {
        synchronized (queriesByResultSet) {
            return resultSetIds
                    .mapToObj(queriesByResultSet::get)
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    public CatalogChange applyVersion(CatalogVersion version) {
        executor.checkThread();
        CatalogDiff diff = version.diff();
        // Members are resolved with the new bindings, while the declarations must not precede their sources.
        diff.sourceBindings().forEach(this::setSourceBinding);
        diff.getRemovedDeclarations().forEach(declaration -> sourceNames.remove(declaration.name()));
        List<SourceRegistry.Update> updates = new ArrayList<>();
        updates.add(sourceRegistry.declareSources(
                diff.sources(), diff.unusedSources(), list -> loadMembers(list, version)));
        version.changedLists()
                .forEach(list -> updates.add(sourceRegistry.updateMembers(list, loadMembers(list, version))));

        Map<Location, Source> present = new LinkedHashMap<>();
        Set<Location> removed = new LinkedHashSet<>();
        Set<Location> addedToLists = new HashSet<>();
        List<Source> formerMembers = new ArrayList<>();
        for (SourceRegistry.Update update : updates) {
            for (Location location : update.removed()) {
                present.remove(location);
                removed.add(location);
                Source previous = sourceTable.get(sourceTable.getSourceId(location));
                if (!previous.lists().isEmpty() && !version.changedLists().isEmpty()) {
                    formerMembers.add(previous);
                }
                sourceNames.remove(previous);
                sourceTable.removeFromLists(location);
            }
            for (Source source : update.addedOrChanged()) {
                int sourceId = version.sources().getSourceId(source.location());
                Source previous = sourceTable.get(sourceId);
                if (!previous.getInputLocations().containsAll(Lists.map(source.lists(), Source::location))) {
                    addedToLists.add(source.location());
                }
                if (!source.getInputLocations().containsAll(Lists.map(previous.lists(), Source::location))) {
                    formerMembers.add(previous);
                }
                sourceTable.registerSource(sourceId, source);
                sourceNames.put(source);
                present.put(source.location(), source);
                removed.remove(source.location());
            }
        }
        return new CatalogChange(
                version,
                applyDeclarations(version),
                present.values(),
                List.copyOf(removed),
                addedToLists,
                formerMembers);
    }

    /** Sets or removes a stored binding. Must precede the validation of the stored statements that depend on it. */
    public synchronized void setSourceBinding(String key, Optional<SourceBinding> binding) {
        sourceBindings.setBinding(key, binding);
    }

    public synchronized <T> T readCatalog(Function<Catalog, T> reader) {
        return reader.apply(catalog);
    }

    public synchronized PreviewPlan createPreviewPlan(Script statement) {
        Catalog.PreviewFeed preview = catalog.analyzePreview(statement);
        SearchPlanner.validatePreview(preview);
        return new PreviewPlan(preview.feed().expression(), normalForms::getNormalForm);
    }

    /** Returns the titles of each member of {@code list}, by source id. */
    private Map<Location, List<String>> loadMembers(Location list, CatalogVersion version) {
        Map<Location, List<String>> titlesById = new LinkedHashMap<>();
        version.sources()
                .getMembers(list)
                .forEach((member, titles) -> titlesById.put(sourceBindings.getSourceId(member), titles));
        return titlesById;
    }

    private synchronized NormalForms.QueryDiff applyDeclarations(CatalogVersion version) {
        catalog.apply(version.diff());
        NormalForms.QueryDiff queryDiff = normalForms.applyDiff(
                version.diff(), name -> version.getAssignment(name).resultSetId());
        synchronized (queriesByResultSet) {
            queryDiff.removed().forEach(query -> queriesByResultSet.remove(query.getTargetId()));
            queryDiff.added().forEach(query -> queriesByResultSet.put(query.getTargetId(), query));
        }
        return queryDiff;
    }
}
