package org.roses.bench.workload;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.roses.core.RosesException;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Writes a workload as files, for {@code roses run} and {@code roses serve}. */
@Command(name = "generate", description = "Write generated queries as queries.roses, with a feed file for each source.")
public final class GenerateCommand implements Callable<Integer> {
    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(names = "--out", paramLabel = "DIR", required = true, description = "The output directory.")
    private Path outputDirectory = Path.of("");

    @Option(names = "--sources", paramLabel = "N", description = "The number of sources.")
    private int sourceCount = 10;

    @Option(
            names = "--sources-per-query",
            paramLabel = "N",
            description = "The maximum number of sources per query, or 0 for a view of all sources.")
    private int maxSourcesPerQuery = 3;

    @Option(names = "--shape", paramLabel = "SHAPE", description = "conjunctive, complex or mix.")
    private PredicateKind predicateKind = PredicateKind.CONJUNCTIVE;

    @Override
    public Integer call() {
        if (sourceCount < 1 || maxSourcesPerQuery < 0) {
            throw new RosesException("--sources must be at least 1, and --sources-per-query at least 0");
        }
        Workload workload = options.createParameters(
                        options.getQueryCount(), sourceCount, maxSourcesPerQuery, predicateKind, Integer.MAX_VALUE)
                .generateWorkload(options.loadCorpus());
        Map<Integer, List<StreamItem>> itemsBySource = workload.streamItems().stream()
                .collect(Collectors.groupingBy(
                        streamItem -> streamItem.position().sourceId()));
        try {
            Files.createDirectories(outputDirectory);
            Files.writeString(
                    outputDirectory.resolve("queries.roses"),
                    workload.createRegistrationScript() + workload.createFeedScript());
            for (int sourceId = 0; sourceId < sourceCount; sourceId++) {
                String name = "s" + sourceId;
                try (OutputStream out =
                        new BufferedOutputStream(Files.newOutputStream(outputDirectory.resolve(name + ".rss")))) {
                    OutputFormat.RSS.writePage(
                            new FeedPage(
                                    "urn:source:" + name,
                                    name,
                                    name,
                                    FeedPage.Links.NONE,
                                    FeedMetadata.NONE,
                                    itemsBySource.getOrDefault(sourceId, List.of())),
                            out);
                }
            }
        } catch (IOException exception) {
            throw new RosesException(outputDirectory + ": " + RosesException.getReason(exception), exception);
        }
        return 0;
    }
}
