package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.Script;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.batch.BatchJob;
import org.roses.engine.batch.ProgressListener;

class DocumentationTest {
    private static final Path README = Path.of("../README.md");
    private static final Path DOCS_DIRECTORY = Path.of("../docs");
    private static final Pattern SCRIPT_PATTERN = Pattern.compile("(?s)```(?:roses|sql)\n(.*?)```");
    private static final Pattern SSDL_PATTERN = Pattern.compile("(?s)```ssdl\n(.*?)```");
    private static final Pattern REQUEST_BODY_PATTERN = Pattern.compile("--data-binary '(create [^']*)'");
    private static final Pattern HEADING_PATTERN = Pattern.compile("(?m)^#+ (.*)$");
    private static final Pattern LINK_PATTERN = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    private static List<Path> listPages() throws IOException {
        try (Stream<Path> files = Files.list(DOCS_DIRECTORY)) {
            return Stream.concat(
                            Stream.of(README),
                            files.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    private static List<Path> listPagesWithScripts() throws IOException {
        return listPages().stream()
                .filter(page -> !findMatches(page, SCRIPT_PATTERN).isEmpty())
                .toList();
    }

    private static List<String> findMatches(Path page, Pattern pattern) {
        try {
            return pattern.matcher(Files.readString(page))
                    .results()
                    .map(match -> match.group(1))
                    .toList();
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    /** Validates the statements as {@code roses check} does, including their plans for search sources. */
    private static BatchJob loadScript(List<String> examples, Path directory) {
        return new BatchJob(
                List.of(new Script("example", String.join("\n", examples), directory, Script.Owner.FILE)),
                new EngineContext(Settings.defaults(), Map.of(), new ManualClock(), new ConsumerLogger(_ -> {})));
    }

    @ParameterizedTest
    @MethodSource("listPagesWithScripts")
    void everyExampleLoadsAfterPrecedingExamplesOfItsPage(Path page, @TempDir Path directory) throws IOException {
        Files.write(directory.resolve("shop.ssdl"), findMatches(page, SSDL_PATTERN));
        List<String> examples = findMatches(page, SCRIPT_PATTERN);
        // Each prefix is loaded, because a later example may drop the feed of an earlier one.
        assertThat(IntStream.rangeClosed(1, examples.size())
                        .mapToObj(exampleCount -> loadScript(examples.subList(0, exampleCount), directory))
                        .toList())
                .anyMatch(batchJob -> !batchJob.getFeeds().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"http.md", "streams.md"})
    void statementsInRequestsLoadWithTour(String page) throws IOException {
        String tour = Files.readString(Path.of("../examples/tour.roses"));
        int tourFeedCount = loadScript(List.of(tour), DOCS_DIRECTORY).getFeeds().size();
        assertThat(findMatches(DOCS_DIRECTORY.resolve(page), REQUEST_BODY_PATTERN))
                .isNotEmpty()
                .allSatisfy(statement -> assertThat(loadScript(List.of(tour, statement), DOCS_DIRECTORY)
                                .getFeeds())
                        .hasSize(tourFeedCount + 1));
    }

    @Test
    void everyRecipeProducesItems() {
        BatchJob batchJob =
                loadScript(findMatches(DOCS_DIRECTORY.resolve("recipes.md"), SCRIPT_PATTERN), DOCS_DIRECTORY);
        assertThat(batchJob.run(batchJob.getFeeds(), batchJob.pollSources(batchJob.getFeeds(), ProgressListener.NO_OP))
                        .getPages())
                .hasSize(7)
                .allSatisfy(page -> assertThat(page.items()).as(page.name()).isNotEmpty());
    }

    @Test
    void everyLinkResolvesToFileAndHeading() throws IOException {
        for (Path page : listPages()) {
            for (MatchResult link :
                    LINK_PATTERN.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(findMatches(target, HEADING_PATTERN))
                            .as("%s in %s", link.group(), page)
                            .map(DocumentationTest::toAnchor)
                            .contains(link.group(2));
                }
            }
        }
    }

    /** Returns the anchor that GitHub generates for {@code heading}. */
    private static String toAnchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
    }
}
