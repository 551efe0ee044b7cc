package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.source.PollResult;
import org.roses.engine.batch.BatchJob;
import org.roses.evaluation.explain.Explanation;
import org.roses.querybuilder.plan.PlanFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code roses explain}. */
@Command(name = "explain", description = "Show each feed's normal form, the shared plan and its cost.")
final class ExplainCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "Scripts, or directories of them.")
    private List<Path> scripts = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default), json or dot.")
    private PlanFormat format = PlanFormat.TEXT;

    @Option(
            names = "--feed",
            paramLabel = "NAME",
            description = "Only this feed, and its paths through the shared plan.")
    private @Nullable String feed;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "The maximum number of feeds, inputs and branches to show (default: 20).")
    private int limit = PlanFormat.DEFAULT_LIMIT;

    @Option(names = "--observe", description = "Read each source once, to plan from its items and measure the cost.")
    private boolean observe;

    ExplainCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        if (limit < 1 || limit > 1_000_000) {
            throw new RosesException("--limit must be a whole number from 1 to 1000000.");
        }
        BatchJob job = loadScripts(scripts);
        Optional<Identifier> feedName =
                Optional.ofNullable(feed).map(name -> job.getFeed(name).name());
        List<PollResult> polls =
                observe ? job.pollSources(job.getFeeds(), console.createProgressListener()) : List.of();
        int exitStatus = reportPollErrors(polls);
        Explanation plan = job.run(job.getFeeds(), polls)
                .getPlan()
                .createExplanation(feedName, limit, job::getLabel)
                .withSearches(
                        job.explainSearches(feed == null ? job.getFeeds() : List.of(job.getFeed(feed)), polls, limit));
        printOutput(out -> out.write(format.write(plan).getBytes(UTF_8)));
        return exitStatus;
    }
}
