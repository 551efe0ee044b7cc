package org.roses.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.fixtures.Iterations;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
import org.roses.engine.api.EngineService;
import org.roses.engine.local.LocalRuntime;
import org.roses.evaluation.preview.Preview;
import org.roses.store.DataDirectory;
import org.roses.store.Store;

/**
 * Compares the whole engine, including its store, with {@link NaiveEngine}. The sources are files that are polled only
 * on request.
 */
class StreamsPropertyTest {
    private static final int INITIAL_SEED_COUNT = 6;
    private static final List<String> SOURCES = List.of("s0", "s1", "s2");

    private final ManualClock clock = new ManualClock();
    private final Catalog catalog = new Catalog(Map.of());
    private final NaiveEngine naiveEngine = new NaiveEngine(catalog);
    private final Set<Location> polledSources = new HashSet<>();
    private final List<String> log = new CopyOnWriteArrayList<>();

    // The feeds, each depending only on earlier ones; and for each source, a map from the id and date of each item to
    // its content.
    private final NavigableSet<Identifier> feeds = new TreeSet<>();
    private final Map<String, Map<String, String>> documents = new HashMap<>();

    private Random random;
    private RandomStreamGenerator generator;
    private boolean sharedIds;
    private DataDirectory dataDirectory;
    private LocalRuntime runtime;
    private EngineService engine;
    private int annotationCount;
    private Settings settings = Settings.defaults().with(Setting.PREVIEW_MILLIS, "600000");

    @TempDir
    Path directory;

    static IntStream getInitialSeeds() {
        return IntStream.range(0, Iterations.scaleCount(INITIAL_SEED_COUNT));
    }

    static IntStream getRemainingSeeds() {
        return IntStream.range(INITIAL_SEED_COUNT, Integer.getInteger("seeds", 18));
    }

    @Tag("slow")
    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("getRemainingSeeds")
    void feedsAndPreviewsAgreeForRemainingSeeds(int seed) throws IOException {
        feedsAndPreviewsAgreeWithTheNaiveEngine(seed);
    }

    /** Without a budget, each feed that needs more than word lookups lags behind each batch. */
    @Tag("slow")
    @ParameterizedTest
    @MethodSource("getInitialSeeds")
    void laggingFeedsAgreeWithTheNaiveEngine(int seed) throws IOException {
        settings = settings.with(Setting.BUDGET_PERCENT, "0");
        feedsAndPreviewsAgreeWithTheNaiveEngine(seed);
        assertThat(log).anyMatch(message -> message.contains("is lagging"));
    }

    @ParameterizedTest
    @MethodSource("getInitialSeeds")
    void feedsAndPreviewsAgreeWithTheNaiveEngine(int seed) throws IOException {
        random = new Random(seed);
        generator = new RandomStreamGenerator(random);
        sharedIds = seed % 3 == 0;
        startEngine();
        executeStatements(SOURCES.stream()
                        .map(name -> "register feed '%s.xml' as %1$s; create feed all-%1$s from %1$s;".formatted(name))
                        .collect(joining())
                + "create feed zz from s0 | s1 left join last 5 days on s1 | s2 with [title similar window.title]");
        for (int step = 0; step < 70; step++) {
            switch (step < 5 ? 0 : random.nextInt(12)) {
                case 0, 1 -> createFeeds();
                case 2 -> dropFeed();
                case 3 -> restartEngine();
                case 4 -> checkPreview();
                default -> publishItems(generator.pickRandom(SOURCES));
            }
            for (Identifier feed : feeds) {
                List<StreamItem> results = readFeed(feed);
                annotationCount += results.stream()
                        .mapToInt(result -> result.annotations().size())
                        .sum();
                assertThat(Lists.map(results, NaiveEngine::formatItem))
                        .as(() -> feed + " after\n" + String.join("\n", log))
                        .isEqualTo(naiveEngine.formatResults(naiveEngine.getResults(feed)));
            }
        }
        assertThat(annotationCount).isPositive();
    }

    @AfterEach
    void stopEngine() {
        runtime.close();
        dataDirectory.close();
    }

    private void startEngine() {
        dataDirectory = DataDirectory.open(directory);
        EngineContext context = new EngineContext(settings, Map.of(), clock, new ConsumerLogger(log::add));
        runtime = LocalRuntime.open(dataDirectory, new Store.Batching(500, 32), context, new SimpleMeterRegistry());
        engine = new EngineService(runtime);
        runtime.loadScripts(List.of()).join();
    }

    private void restartEngine() {
        log.add("restart");
        stopEngine();
        startEngine();
    }

    private void createFeeds() {
        Map<Integer, String> statements = new TreeMap<>();
        for (int count = 1 + random.nextInt(2); count > 0; count--) {
            int feedIndex = random.nextInt(10);
            statements.put(
                    feedIndex,
                    "create or replace feed f" + feedIndex + " from " + generateQuery(new Identifier("f" + feedIndex))
                            + ";");
        }
        executeStatements(String.join("\n", statements.values()));
    }

    private String generateQuery(Identifier upperBound) {
        List<String> names = new ArrayList<>(SOURCES);
        feeds.headSet(upperBound).stream()
                .map(Identifier::toString)
                .filter(name -> name.startsWith("f"))
                .forEach(names::add);
        return generator.generateQuery(SOURCES, names);
    }

    /** A feed that has dependents is redeclared in the same script. */
    private void dropFeed() {
        Identifier feed = new Identifier("f" + random.nextInt(10));
        if (feeds.contains(feed)) {
            boolean hasDependents = feeds.stream()
                    .anyMatch(other ->
                            getDeclaration(other).expression().hasAnyLeaf(Set.of(new PlanNode.Reference(feed))));
            executeStatements("drop feed " + feed + ";"
                    + (hasDependents ? getDeclaration(feed).getText() : ""));
        }
    }

    private void executeStatements(String statements) {
        log.add(statements);
        engine.executeStatements(statements).join();
        CatalogDiff diff = catalog.prepareUpdate(List.of(createScript(statements)));
        diff.definitions().stream()
                .filter(definition -> catalog.findDefinition(definition.getName())
                                .map(Definition::digest)
                                .orElse(0L)
                        != definition.digest())
                .map(Definition::getName)
                .forEach(naiveEngine::stopFeed);
        diff.findDependentsOfDroppedFeeds().forEach(feed -> naiveEngine.stopFeed(feed.getName()));
        diff.dropped().stream()
                .map(Declaration::name)
                .peek(naiveEngine::stopFeed)
                .forEach(feeds::remove);
        diff.definitions().stream()
                .filter(Definition::isFeed)
                .map(Definition::getName)
                .forEach(feeds::add);
        catalog.apply(diff);
        startReadyFeeds();
    }

    private void startReadyFeeds() {
        for (Identifier feed : feeds) {
            if (!naiveEngine.isRunning(feed)
                    && polledSources.containsAll(catalog.findSourceLocations(
                            naiveEngine.findStatefulFeeds(feed).toList()))) {
                naiveEngine.startFeed(feed);
            }
        }
    }

    /** A source may fail on its first polls. After that, each call adds a few items and edits some. */
    private void publishItems(String name) throws IOException {
        clock.advance(Duration.ofHours(generator.pickRandom(List.of(0, 0, 1, 12, 12, 36))));
        Map<String, String> document = documents.computeIfAbsent(name, _ -> new LinkedHashMap<>());
        if (!document.isEmpty() || random.nextInt(3) > 0) {
            document.replaceAll((idAndDate, text) -> random.nextInt(15) == 0 ? generator.generateItemContent() : text);
            for (int count = document.isEmpty() ? 15 : random.nextInt(4); count > 0; count--) {
                String id = (sharedIds && random.nextBoolean() ? "all" : name) + ":" + document.size();
                String content = generator.generateItemContent();
                document.put(
                        "<guid>urn:%s</guid><g:id>urn:%1$s</g:id>".formatted(id)
                                + generator.generateDate(clock.instant()),
                        // With the same link, the items with a shared id are copies of one article.
                        id.startsWith("all") && random.nextInt(3) > 0
                                ? content.replaceFirst("(?<=<link>)[^<]*", "http://e.example/" + document.size())
                                : content);
            }
            Files.writeString(
                    dataDirectory.getFilesDirectory().resolve(name + ".xml"),
                    document.entrySet().stream()
                            .map(item -> "<item>" + item.getKey() + item.getValue() + "</item>")
                            .collect(joining("", "<rss version='2.0' xmlns:g='urn:g'><channel>", "</channel></rss>")));
        }
        Source source = engine.findSource(name).orElseThrow().source();
        log.add(name + " "
                + engine.refreshSource(source).join().sourcePoll().orElseThrow().outcome() + " at " + clock.instant());
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .until(() -> engine.countLaggingFeeds() == 0);
        polledSources.add(source.location());
        naiveEngine.acquireItems(source, readFeed(new Identifier("all-" + name)), List.copyOf(feeds));
        startReadyFeeds();
    }

    private void checkPreview() {
        if (polledSources.size() < SOURCES.size()) {
            return;
        }
        String statement = "create feed f0 from " + generateQuery(new Identifier("g"));
        NavigableMap<StreamPosition, Set<NaiveEngine.Match>> expectedResults = naiveEngine.backfillFeeds(
                catalog.analyzePreview(createScript(statement)).feed().expression());
        List<String> expected = naiveEngine.formatResults(expectedResults);
        Preview preview =
                engine.previewFeed(statement, 1_000, Optional.empty()).join().preview();
        assertThat(Lists.map(preview.results(), result -> NaiveEngine.formatItem(result.streamItem())))
                .as(statement)
                .isEqualTo(expected);
        assertThat(preview.steps().getLast().keptCount()).as(statement).isEqualTo(expectedResults.size());
        assertThat(preview.results()).allMatch(Preview.ItemDecision::kept);
        assertThat(preview.dropped()).noneMatch(Preview.ItemDecision::kept);
        assertThat(preview.partial()).isFalse();
    }

    private List<StreamItem> readFeed(Identifier feed) {
        return engine.getFeedReader().readPage(engine.getFeeds().get(feed), StreamPosition.END, 10_000);
    }

    private Declaration getDeclaration(Identifier feed) {
        return catalog.findDefinition(feed).orElseThrow().declaration();
    }

    private Script createScript(String statements) {
        return new Script("request", statements, dataDirectory.getFilesDirectory(), Script.Owner.API);
    }
}
