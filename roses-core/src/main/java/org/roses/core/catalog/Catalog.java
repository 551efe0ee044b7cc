package org.roses.core.catalog;

import it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.source.Source;
import org.roses.core.source.SourceRegistry;
import org.roses.core.source.SourceUsage;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;

/** The currently declared sources, feeds and subscriptions. Not thread-safe. */
public final class Catalog {
    private final Map<String, String> environment;
    private final SourceUsage sourceUsage;
    private final SourceBindings sourceBindings;
    private final Object2ObjectOpenHashMap<Identifier, Definition> definitions = new Object2ObjectOpenHashMap<>();
    private final Map<Location, Source> sources = new HashMap<>();
    private final ReferenceIndex references = new ReferenceIndex();
    private final SourceReferenceCounts feedCounts = new SourceReferenceCounts();

    private final Map<Identifier, FeedSearchRequirements> requirements = new HashMap<>();
    private final Map<Identifier, Suspension> suspensions = new LinkedHashMap<>();
    // Contains the missing name of each suspension, and possibly those of earlier suspensions.
    private final Set<Identifier> missingNames = new HashSet<>();
    private final Set<Location> searchLocations = new HashSet<>();

    /** A validated feed that is not added to the catalog. */
    public record PreviewFeed(Declaration feed, FeedSearchRequirements requirements) {}

    /** Creates an empty catalog. {@code env "NAME"} reads from {@code environment}. */
    public Catalog(Map<String, String> environment, SourceBindings sourceBindings, SourceUsage sourceUsage) {
        this.sourceBindings = sourceBindings;
        this.environment = environment;
        this.sourceUsage = sourceUsage;
    }

    /** Creates an empty catalog for scripts that are loaded once. */
    public Catalog(Map<String, String> environment) {
        this(environment, new SourceBindings(), new SourceRegistry());
    }

    /**
     * Validates the first scripts of a process. {@code storedUsage} describes the sources of the previous process.
     * A stored statement that references an unknown name is suspended.
     *
     * @throws ScriptException with all diagnostics
     */
    public CatalogDiff prepareStartup(List<Script> scripts, SourceUsage storedUsage) {
        return new ScriptAnalyzer(this, List.of(), storedUsage).prepareUpdate(scripts, true);
    }

    /**
     * Validates {@code scripts} as additions to the catalog, and returns the diff.
     *
     * @throws ScriptException with all diagnostics
     */
    public CatalogDiff prepareUpdate(List<Script> scripts) {
        return createAnalyzer(List.of()).prepareUpdate(scripts);
    }

    /**
     * Validates {@code scripts} as the replacement of all previously loaded script files.
     *
     * @throws ScriptException with all diagnostics
     */
    public CatalogDiff prepareReload(List<Script> scripts) {
        return createAnalyzer(Stream.concat(
                                getDeclarations(), suspensions.values().stream().map(Suspension::declaration))
                        .filter(existing -> existing.getOwner() == Script.Owner.FILE)
                        .toList())
                .prepareUpdate(scripts);
    }

    /**
     * Validates {@code scripts} as the replacement of the declarations of {@code names}.
     *
     * @throws ScriptException with all diagnostics
     */
    public CatalogDiff prepareReplacement(Collection<Identifier> names, List<Script> scripts) {
        return createAnalyzer(names.stream()
                        .flatMap(name -> findDefinition(name).stream())
                        .map(Definition::declaration)
                        .toList())
                .prepareUpdate(scripts);
    }

    /** Applies {@code diff}, which must be the most recently prepared diff. */
    public void apply(CatalogDiff diff) {
        definitions.ensureCapacity(diff.definitions().size());
        // The diff includes all dependents of what it changes, so no other feed has a path that changes.
        List<Declaration> superseded = Stream.concat(
                        diff.getRemovedDeclarations().stream().map(Declaration::name),
                        diff.definitions().stream().map(Definition::getName))
                .filter(definitions::containsKey)
                .distinct()
                .map(name -> findDefinition(name).orElseThrow().declaration())
                .toList();
        feedCounts.addPaths(superseded, -1, this);
        superseded.forEach(references::remove);
        for (Declaration removed : diff.getRemovedDeclarations()) {
            definitions.remove(removed.name());
            suspensions.remove(removed.name());
            requirements.remove(removed.name());
        }
        for (Definition definition : diff.definitions()) {
            suspensions.remove(definition.getName());
            definitions.put(definition.getName(), definition);
            references.add(definition.declaration());
        }
        feedCounts.addPaths(Lists.map(diff.definitions(), Definition::declaration), 1, this);
        for (Suspension suspension : diff.suspensions()) {
            suspensions.put(suspension.declaration().name(), suspension);
            missingNames.add(suspension.missingName());
        }
        requirements.putAll(diff.requirements());
        diff.sourceBindings().forEach(sourceBindings::setBinding);
        diff.unusedSources().forEach(searchLocations::remove);
        diff.sources().stream().filter(Source::isSearch).forEach(source -> searchLocations.add(source.location()));
        diff.unusedSources().forEach(sources::remove);
        diff.sources().forEach(source -> sources.put(source.location(), source));
    }

    /**
     * Validates one {@code create feed} statement without declaring the feed, so its name need not be unique.
     *
     * @throws ScriptException with all diagnostics
     */
    public PreviewFeed analyzePreview(Script statement) {
        return createAnalyzer(List.of()).analyzePreview(statement);
    }

    public Optional<Definition> findDefinition(Identifier name) {
        return Optional.ofNullable(definitions.get(name));
    }

    public List<Suspension> getSuspensions() {
        return List.copyOf(suspensions.values());
    }

    public Optional<Suspension> findSuspension(Identifier name) {
        return Optional.ofNullable(suspensions.get(name));
    }

    public SourceBindings getSourceBindings() {
        return sourceBindings;
    }

    public Optional<Source> findSource(Location location) {
        return Optional.ofNullable(sources.get(location));
    }

    /** Returns the sources that {@code names} read, directly or through views. */
    public Set<Location> findSourceLocations(Collection<Identifier> names) {
        return createUnion(names).streamSources(true, this::findExpression).collect(Collectors.toSet());
    }

    /** Returns {@code names} and their transitive dependencies. */
    public Set<Identifier> findReachableNames(Collection<Identifier> names) {
        return createUnion(names)
                .streamReachableNodes(true, this::findExpression)
                .flatMap(node ->
                        node instanceof PlanNode.Reference reference ? Stream.of(reference.name()) : Stream.empty())
                .collect(Collectors.toSet());
    }

    /**
     * Returns the sources of the main stream of {@code feed}, followed by the sources of each window that it depends
     * on.
     */
    public Stream<Set<Location>> findInputSources(Identifier feed) {
        PlanNode root = new PlanNode.Reference(feed);
        return Stream.concat(
                        Stream.of(root),
                        root.streamReachableNodes(true, this::findExpression).filter(PlanNode.Window.class::isInstance))
                .map(stream -> stream.streamSources(false, this::findExpression).collect(Collectors.toSet()));
    }

    Optional<PlanNode> findExpression(Identifier name) {
        return findDefinition(name).map(definition -> definition.declaration().expression());
    }

    private static PlanNode createUnion(Collection<Identifier> names) {
        return new PlanNode.Union(
                names.stream().<PlanNode>map(PlanNode.Reference::new).toList());
    }

    /** Returns the transitive dependents of {@code name} in breadth-first order. */
    public List<Declaration> findDependents(Identifier name) {
        return DependencyResolver.findDependents(
                List.of(name), dependency -> streamDirectDependents(dependency).toList(), (_, _) -> {});
    }

    Stream<Declaration> streamDirectDependents(Identifier name) {
        return references.getDirectDependents(name).stream()
                .flatMap(dependent -> findDefinition(dependent).stream())
                .map(Definition::declaration);
    }

    /** Returns the number of feeds that read each source or OPML list, directly or through views. */
    public Map<Location, Double> countFeedsBySource() {
        return sources.keySet().stream().collect(Collectors.toMap(source -> source, feedCounts::getFeedCount));
    }

    FeedSearchRequirements getSearchRequirements(Identifier feed) {
        return requirements.getOrDefault(feed, FeedSearchRequirements.NONE);
    }

    /** Returns a view of the files that subscriptions write. */
    public Set<Path> getOutputPaths() {
        return references.getOutputPaths();
    }

    boolean hasSuspensions() {
        return !suspensions.isEmpty();
    }

    boolean isSuspendedOrMissing(Identifier name) {
        return suspensions.containsKey(name) || (missingNames.contains(name) && !definitions.containsKey(name));
    }

    boolean isEmpty() {
        return definitions.isEmpty();
    }

    boolean hasSearchSources() {
        return !searchLocations.isEmpty();
    }

    /** Returns all declarations in unspecified order. */
    public Stream<Declaration> getDeclarations() {
        return definitions.values().stream().map(Definition::declaration);
    }

    ReferenceIndex getReferences() {
        return references;
    }

    Map<String, String> getEnvironment() {
        return environment;
    }

    private ScriptAnalyzer createAnalyzer(List<Declaration> replacedDeclarations) {
        return new ScriptAnalyzer(this, replacedDeclarations, sourceUsage);
    }
}
