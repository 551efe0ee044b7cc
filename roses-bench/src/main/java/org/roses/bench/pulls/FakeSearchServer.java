package org.roses.bench.pulls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.WeightedSampler;
import org.roses.core.Lists;
import org.roses.core.text.Similarity;
import org.roses.core.text.TokenizedText;

/**
 * A search server on loopback that accepts at most one author, one title word and one category per request, and counts
 * requests and returned items.
 */
final class FakeSearchServer implements AutoCloseable {
    static final int REQUEST_COST = 10;
    private static final int BOOKS_PER_AUTHOR = 100;
    private static final int MAX_WORD_COUNT = 2_000;

    private final List<Article> books = new ArrayList<>();
    private final List<String> authors = new ArrayList<>();
    private final Map<String, RoaringBitmap> index = new HashMap<>();
    private final WeightedSampler authorSampler;
    private final List<String> words;
    private final WeightedSampler wordSampler;
    private final HttpServer server;
    private final AtomicLong requestCount = new AtomicLong();
    private final AtomicLong itemCount = new AtomicLong();

    /** The number of requests received and items returned. */
    record Usage(long requestCount, long itemCount) {
        long getCost() {
            return REQUEST_COST * requestCount + itemCount;
        }
    }

    FakeSearchServer(Corpus corpus, int size, int topicCount, Random random) throws IOException {
        this.authorSampler = createZipfSampler(Math.max(1, size / BOOKS_PER_AUTHOR));
        Map<String, Integer> frequencies = new TreeMap<>();
        for (int bookId = 0; bookId < size; bookId++) {
            Article article = corpus.articles().get(bookId % corpus.articles().size());
            books.add(article);
            authors.add("author" + authorSampler.sampleIndex(random));
            List<String> title = TokenizedText.of(article.title()).toList();
            title.stream()
                    .filter(word -> word.matches("[a-z]{4,}") && !Similarity.isStopWord(word))
                    .forEach(word -> frequencies.merge(word, 1, Integer::sum));
            for (String condition : Stream.concat(
                            Stream.of("author=" + authors.get(bookId), "category=" + getCategory(article)),
                            title.stream().map(word -> "title=" + word))
                    .toList()) {
                index.computeIfAbsent(condition, key -> new RoaringBitmap()).add(bookId);
            }
        }
        List<String> frequentWords = new ArrayList<>(frequencies.keySet().stream()
                .sorted(Comparator.comparing(frequencies::get, Comparator.reverseOrder()))
                .limit(MAX_WORD_COUNT)
                .toList());
        if (topicCount > 0) {
            Collections.shuffle(frequentWords, random);
        }
        this.words =
                frequentWords.subList(0, Math.min(frequentWords.size(), topicCount > 0 ? topicCount : MAX_WORD_COUNT));
        this.wordSampler = createZipfSampler(words.size());
        // Without TCP_NODELAY, each small response waits for a delayed ACK.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::handleRequest);
        server.start();
    }

    String getSsdl() {
        return """
                endpoint "%s{query}";
                cost %d per request, 1 per item;
                size %d items;
                <query> ::= true | <a> | <t> | <c> | <a> and <t> => "{1}&{2}" | <a> and <c> => "{1}&{2}" | <t> and <c> => "{1}&{2}"
                          | <a> and <t> and <c> => "{1}&{2}&{3}";
                <a> ::= author = $ => "author={1}";
                <t> ::= title contains $word => "title={1}";
                <c> ::= category = $ => "category={1}";
                """.formatted(getUrl(), REQUEST_COST, books.size());
    }

    String getUrl() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/?";
    }

    /**
     * Returns clauses of conditions in query parameter syntax: 1 to {@code maxAlternatives} authors, 1 to
     * {@code maxAlternatives} title words and, with probability 1/4, a category.
     */
    List<List<String>> generateClauses(Random random, int maxAlternatives) {
        Function<Supplier<String>, List<String>> generateClause = condition -> Stream.generate(condition)
                .limit(1 + random.nextInt(maxAlternatives))
                .distinct()
                .toList();
        List<List<String>> clauses = new ArrayList<>(List.of(
                generateClause.apply(() -> "author=author" + authorSampler.sampleIndex(random)),
                generateClause.apply(() -> "title=" + words.get(wordSampler.sampleIndex(random)))));
        if (random.nextInt(4) == 0) {
            clauses.add(List.of("category=" + getCategory(books.get(random.nextInt(books.size())))));
        }
        return clauses;
    }

    static String formatPredicate(List<List<String>> clauses) {
        return clauses.stream()
                .map(clause -> clause.stream()
                        .map(condition ->
                                condition.replace("title=", "title contains '").replace("=", " = '") + "'")
                        .collect(joining(" or ", "(", ")")))
                .collect(joining(" and "));
    }

    /** Returns the ids of the books that satisfy at least one condition of each clause. */
    RoaringBitmap findBooks(List<List<String>> clauses) {
        RoaringBitmap bookIds = RoaringBitmap.bitmapOfRange(0, books.size());
        clauses.forEach(clause -> bookIds.and(RoaringBitmap.or(clause.stream()
                .map(condition -> index.getOrDefault(condition, new RoaringBitmap()))
                .iterator())));
        return bookIds;
    }

    /** Returns the usage since the previous call. */
    Usage getAndResetUsage() {
        return new Usage(requestCount.getAndSet(0), itemCount.getAndSet(0));
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            List<String> conditions = Stream.of(
                            requireNonNullElse(exchange.getRequestURI().getQuery(), "")
                                    .split("&"))
                    .filter(condition -> !condition.isEmpty())
                    .toList();
            if (conditions.stream()
                            .map(condition -> condition.split("=", 2)[0])
                            .distinct()
                            .count()
                    < conditions.size()) {
                exchange.sendResponseHeaders(400, -1);
                return;
            }
            RoaringBitmap bookIds = findBooks(Lists.map(conditions, List::of));
            requestCount.incrementAndGet();
            itemCount.addAndGet(bookIds.getCardinality());
            byte[] document = bookIds.stream()
                    .mapToObj(bookId -> "<item><guid>urn:book:" + bookId + "</guid><title>"
                            + String.join(
                                    " ",
                                    TokenizedText.of(books.get(bookId).title()).toList()) + "</title><author>"
                            + authors.get(bookId) + "</author><category>" + getCategory(books.get(bookId))
                            + "</category></item>")
                    .collect(joining("", "<rss><channel>", "</channel></rss>"))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, document.length);
            exchange.getResponseBody().write(document);
        }
    }

    private static String getCategory(Article article) {
        return "c" + String.join("", TokenizedText.of(article.category()).toList());
    }

    private static WeightedSampler createZipfSampler(int size) {
        return new WeightedSampler(
                IntStream.rangeClosed(1, size).mapToDouble(rank -> 1.0 / rank).toArray());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
