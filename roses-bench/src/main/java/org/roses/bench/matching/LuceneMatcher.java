package org.roses.bench.matching;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.monitor.CustomQueryHandler;
import org.apache.lucene.monitor.MatcherFactory;
import org.apache.lucene.monitor.Monitor;
import org.apache.lucene.monitor.MonitorConfiguration;
import org.apache.lucene.monitor.MonitorQuery;
import org.apache.lucene.monitor.MultiMatchingQueries;
import org.apache.lucene.monitor.MultipassTermFilteredPresearcher;
import org.apache.lucene.monitor.Presearcher;
import org.apache.lucene.monitor.QueryMatch;
import org.apache.lucene.monitor.TermFilteredPresearcher;
import org.apache.lucene.monitor.TermWeightor;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.Formula;
import org.roses.bench.workload.Workload;

/**
 * Lucene Monitor, tuned: queries are indexed under their rarest terms by the corpus's true frequencies, in one
 * segment, with no scoring, norms or query cache.
 */
public final class LuceneMatcher implements BenchmarkMatcher, AutoCloseable {
    // Commit time grows with the index size, and each uncommitted query retains 100 KB. This count balances the two
    // costs.
    private static final int COMMIT_COUNT = 200;

    private static final FieldType TEXT_FIELD_TYPE = new FieldType(TextField.TYPE_NOT_STORED);
    private static final MatcherFactory<QueryMatch> MATCHER_FACTORY = searcher -> {
        searcher.setQueryCache(null);
        return QueryMatch.SIMPLE_MATCHER.createMatcher(searcher);
    };

    static {
        TEXT_FIELD_TYPE.setOmitNorms(true);
    }

    private final Workload workload;
    private final int passCount;
    private final Set<String> fields;
    private final Map<Integer, Pattern> patterns = new HashMap<>();
    private final List<IndexWriter> writers = new ArrayList<>();
    private final Monitor monitor;
    private final double registrationSeconds;
    private int batchSize = 1;

    /** {@code passCount} is the number of terms per query that the presearcher checks. */
    public LuceneMatcher(Workload workload, int passCount) throws IOException {
        this.workload = workload;
        this.passCount = passCount;
        LuceneQueryTranslator translator = new LuceneQueryTranslator();
        List<MonitorQuery> queries = new ArrayList<>();
        for (Formula formula : workload.formulas()) {
            if (formula instanceof Formula.Matches matches) {
                patterns.put(queries.size(), Pattern.compile(matches.getPattern()));
            }
            queries.add(new MonitorQuery(Integer.toString(queries.size()), translator.translateQuery(formula)));
        }
        this.fields = translator.getFields();
        List<CustomQueryHandler> handlers = translator.getPrefixes().isEmpty()
                ? List.of()
                : List.of(new PrefixQueryHandler(translator.getPrefixes()));
        TermWeightor weightor = createRarestFirstWeightor(workload.corpus());
        Presearcher presearcher = passCount == 1
                ? new TermFilteredPresearcher(weightor, handlers, Set.of())
                : new MultipassTermFilteredPresearcher(passCount, 0, weightor, handlers, Set.of());
        this.monitor = new Monitor(new WordsAnalyzer(), presearcher, createConfiguration());
        long startNanos = System.nanoTime();
        monitor.register(queries);
        this.registrationSeconds = (System.nanoTime() - startNanos) / 1e9;
        // The merge is not timed. The delete forces a commit, which makes the merged segment visible to the monitor.
        writers.get(0).forceMerge(1);
        monitor.deleteById("none");
    }

    private static TermWeightor createRarestFirstWeightor(Corpus corpus) {
        NavigableMap<String, Integer> sortedFrequencies = new TreeMap<>(corpus.frequencies());
        Map<String, Integer> frequencies = new HashMap<>(sortedFrequencies);
        return term -> {
            int frequency = frequencies.computeIfAbsent(term.text(), prefix -> {
                String unmarkedPrefix = prefix.replace(PrefixQueryHandler.PREFIX_MARKER, "");
                return sortedFrequencies.subMap(unmarkedPrefix, unmarkedPrefix + Character.MAX_VALUE).values().stream()
                        .mapToInt(count -> count)
                        .sum();
            });
            return (term.field().equals("title") ? 4.0 : 1.0) / (1 + frequency);
        };
    }

    private MonitorConfiguration createConfiguration() {
        return new MonitorConfiguration() {
            @Override
            public IndexWriter buildIndexWriter() throws IOException {
                IndexWriter writer = super.buildIndexWriter();
                writers.add(writer);
                return writer;
            }
        }.setQueryUpdateBufferSize(Math.max(500, workload.formulas().size() / COMMIT_COUNT))
                .setPurgeFrequency(1, TimeUnit.DAYS);
    }

    double getRegistrationSeconds() {
        return registrationSeconds;
    }

    void setBatchSize(int documentCount) {
        batchSize = documentCount;
    }

    @Override
    public int getBatchSize() {
        return batchSize;
    }

    @Override
    public void matchItems(int from, int to, Consumer<int[]> resultConsumer) {
        match(workload.corpus().articles().subList(from, to), resultConsumer);
    }

    /** Passes each article's matching query ids to {@code resultConsumer}, in article order. Thread-safe. */
    public void match(List<Article> articles, Consumer<int[]> resultConsumer) {
        MultiMatchingQueries<QueryMatch> batchMatches;
        try {
            batchMatches =
                    monitor.match(articles.stream().map(this::toDocument).toArray(Document[]::new), MATCHER_FACTORY);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        for (int index = 0; index < articles.size(); index++) {
            IntList queryIds = new IntArrayList();
            for (QueryMatch match : batchMatches.getMatches(index)) {
                int queryId = Integer.parseInt(match.getQueryId());
                if (patterns.isEmpty() || isConfirmed(queryId, articles.get(index))) {
                    queryIds.add(queryId);
                }
            }
            resultConsumer.accept(queryIds.toIntArray());
        }
    }

    /**
     * A regular expression applies to the original text, so the few matches on a normalized word are verified against
     * that text.
     */
    private boolean isConfirmed(int queryId, Article article) {
        Pattern pattern = patterns.get(queryId);
        return pattern == null
                || getFieldValues(
                                article, ((Formula.Matches) workload.formulas().get(queryId)).field())
                        .stream()
                        .anyMatch(pattern.asPredicate());
    }

    private Document toDocument(Article article) {
        Document document = new Document();
        fields.forEach(field -> getFieldValues(article, field)
                .forEach(value -> document.add(new Field(field, value, TEXT_FIELD_TYPE))));
        return document;
    }

    private static List<String> getFieldValues(Article article, String field) {
        return field.equals("item")
                ? article.getTexts()
                : List.of(field.equals("title") ? article.title() : article.description());
    }

    @Override
    public void close() throws IOException {
        monitor.close();
    }

    @Override
    public String toString() {
        return passCount + "-pass presearcher, " + (batchSize == 1 ? "single documents" : "batches of " + batchSize);
    }
}
