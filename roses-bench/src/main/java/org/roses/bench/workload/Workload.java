package org.roses.bench.workload;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.item.StreamItem;

/**
 * Queries over sources, and the items that those sources publish. Query n is the feed {@code qn}, and source n is
 * {@code sn}. Publish rates follow a Zipf distribution, with source 0 the highest.
 *
 * @param inputs the {@code from} clause of each query
 */
public record Workload(
        Corpus corpus, int sourceCount, List<Formula> formulas, List<String> inputs, List<StreamItem> streamItems) {
    /** The name of the view of all sources. */
    private static final String ALL_SOURCES_VIEW = "everything";

    private static final long START_MILLIS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private static final long ITEM_INTERVAL_MILLIS = 10_000;

    /**
     * The parameters of a generated workload.
     *
     * @param maxSourcesPerQuery the maximum number of sources per query, or 0 for a view of all sources
     * @param vocabularySize the number of most frequent words that queries use
     */
    public record Parameters(
            int queryCount,
            int sourceCount,
            int maxSourcesPerQuery,
            PredicateKind predicateKind,
            double skew,
            int vocabularySize,
            long seed) {
        public Workload generateWorkload(Corpus corpus) {
            Random random = new Random(seed);
            FormulaGenerator generator = new FormulaGenerator(corpus, vocabularySize, skew, random);
            List<Formula> formulas = Stream.generate(() -> generator.next(predicateKind))
                    .limit(queryCount)
                    .toList();
            WeightedSampler sourceSampler = new WeightedSampler(IntStream.rangeClosed(1, sourceCount)
                    .mapToDouble(rank -> 1.0 / rank)
                    .toArray());
            List<String> inputs = Stream.generate(() -> generateInput(sourceSampler, random))
                    .limit(queryCount)
                    .toList();
            List<StreamItem> streamItems = IntStream.range(0, corpus.articles().size())
                    .mapToObj(itemId -> corpus.articles()
                            .get(itemId)
                            .toStreamItem(
                                    itemId,
                                    sourceSampler.sampleIndex(random),
                                    START_MILLIS + itemId * ITEM_INTERVAL_MILLIS,
                                    ""))
                    .toList();
            return new Workload(corpus, sourceCount, formulas, inputs, streamItems);
        }

        private String generateInput(WeightedSampler sourceSampler, Random random) {
            if (maxSourcesPerQuery == 0) {
                return ALL_SOURCES_VIEW;
            }
            return IntStream.generate(() -> sourceSampler.sampleIndex(random))
                    .limit(1 + random.nextInt(maxSourcesPerQuery))
                    .distinct()
                    .mapToObj(sourceId -> "s" + sourceId)
                    .collect(joining(" | "))
                    .intern();
        }
    }

    /** Returns the script that registers each source n as the file {@code sn.rss}. */
    public String createRegistrationScript() {
        String sourcesScript = IntStream.range(0, sourceCount)
                .mapToObj(sourceId -> "register feed \"s" + sourceId + ".rss\" as s" + sourceId + ";\n")
                .collect(joining());
        return inputs.contains(ALL_SOURCES_VIEW)
                ? sourcesScript
                        + IntStream.range(0, sourceCount)
                                .mapToObj(sourceId -> "s" + sourceId)
                                .collect(joining(" | ", "create feed " + ALL_SOURCES_VIEW + " from ", ";\n"))
                : sourcesScript;
    }

    String createStatement(int queryId) {
        return "create feed q" + queryId + " from " + inputs.get(queryId) + " where " + formulas.get(queryId) + ";\n";
    }

    public String createFeedScript() {
        return IntStream.range(0, formulas.size())
                .mapToObj(this::createStatement)
                .collect(joining());
    }
}
