package org.roses.bench.workload;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import picocli.CommandLine.Option;

/** The options that all benchmarks share. */
public final class WorkloadOptions {
    @Option(
            names = "--corpus",
            paramLabel = "FILE.jsonl",
            description = "Lines with a title, a description and a category. Without it, text is generated.")
    private @Nullable Path corpusFile;

    @Option(
            names = "--feeds",
            paramLabel = "DIR",
            description = "A directory of real feeds, whose items with their HTML replace the corpus.")
    private @Nullable Path feedDirectory;

    @Option(names = "--queries", paramLabel = "N", description = "The number of queries.")
    private int queryCount;

    @Option(names = "--seed", paramLabel = "N", description = "The random seed.")
    private long seed = 1;

    @Option(names = "--skew", paramLabel = "X", description = "Words are drawn by their frequency to this power.")
    private double skew = 1;

    @Option(names = "--words", paramLabel = "N", description = "Join articles until each has at least this many words.")
    private int minWordCount = 0;

    public WorkloadOptions(int defaultQueryCount) {
        this.queryCount = defaultQueryCount;
    }

    public long getSeed() {
        return seed;
    }

    public Optional<Path> getFeedDirectory() {
        return Optional.ofNullable(feedDirectory);
    }

    public Corpus loadCorpus() {
        return getFeedDirectory().map(FeedCorpusReader::readCorpus).orElseGet(this::loadPlainTextCorpus);
    }

    /** Ignores {@code --feeds}. */
    public Corpus loadPlainTextCorpus() {
        Corpus corpus = corpusFile == null ? Corpus.generateCorpus(seed) : Corpus.read(corpusFile);
        return minWordCount > 0 ? corpus.withMinWordCount(minWordCount, seed) : corpus;
    }

    public int getQueryCount() {
        if (queryCount < 1) {
            throw new RosesException("--queries must be at least 1");
        }
        return queryCount;
    }

    public Workload.Parameters createParameters(
            int queryCount, int sourceCount, int maxSourcesPerQuery, PredicateKind predicateKind, int vocabularySize) {
        return new Workload.Parameters(
                queryCount, sourceCount, maxSourcesPerQuery, predicateKind, skew, vocabularySize, seed);
    }
}
