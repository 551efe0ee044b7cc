package org.roses.server.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Declaration;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.engine.batch.BatchJob;
import org.roses.engine.batch.BatchResults;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code roses run}. */
@Command(
        name = "run",
        description = "Read each source once and write every result, newest first. Keeps no state, and sends nothing.")
final class RunCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "Scripts, or directories of them.")
    private List<Path> scripts = new ArrayList<>();

    @Option(names = "--feed", paramLabel = "NAME", description = "Only this feed. May be given more than once.")
    private List<String> feeds = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text (the default), jsonl, atom, rss, json or html.")
    private OutputFormat format = OutputFormat.TEXT;

    @Option(names = "--out", paramLabel = "DIR", description = "Write one file for each feed into this directory.")
    private @Nullable Path outputDirectory;

    RunCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        BatchJob job = loadScripts(scripts);
        List<Declaration.OfFeed> selectedFeeds = feeds.isEmpty()
                ? job.getFeeds()
                : feeds.stream()
                        .map(Identifier::new)
                        .distinct()
                        .map(name -> job.getFeed(name.toString()))
                        .toList();
        if (outputDirectory == null
                && (format.isFeedFormat() || format == OutputFormat.HTML)
                && selectedFeeds.size() != 1) {
            throw new RosesException(
                    "the format " + format.getExtension() + " supports one feed per document, but the feed count is "
                            + selectedFeeds.size() + ". Choose one with --feed, or write a file for each with --out.");
        }
        Set<Identifier> names = selectedFeeds.stream().map(Declaration::name).collect(Collectors.toSet());
        List<Declaration.OfFeed> streams = new ArrayList<>(selectedFeeds);
        job.getSubscriptions().stream()
                .filter(stream -> stream.subscription()
                        .filter(subscription -> subscription.getOutputFile().isPresent()
                                && (feeds.isEmpty() || names.contains(subscription.feed())))
                        .isPresent())
                .forEach(streams::add);
        List<PollResult> polls = job.pollSources(streams, console.createProgressListener());
        int exitStatus = reportPollErrors(polls);
        BatchResults results = job.run(streams, polls);
        if (outputDirectory == null) {
            printOutput(out -> {
                for (int feed = 0; feed < selectedFeeds.size(); feed++) {
                    format.writePage(results.getPage(feed), out);
                }
            });
        }
        Settings settings = loadSettings();
        OutputFileWriter fileWriter = new OutputFileWriter(job, polls);
        for (int index = outputDirectory == null ? selectedFeeds.size() : 0; index < streams.size(); index++) {
            Identifier name = streams.get(index).name();
            FeedPage page = results.getPage(index);
            streams.get(index)
                    .subscription()
                    .ifPresentOrElse(
                            subscription -> fileWriter.writeSubscription(name, page, subscription, settings),
                            () -> fileWriter.writeFeed(
                                    name,
                                    page,
                                    requireNonNull(outputDirectory).resolve(name + "." + format.getExtension()),
                                    format));
        }
        return exitStatus;
    }
}
