package org.roses.bench.workload;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.VisibleText;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Articles, and the number of articles that contain each word. */
public record Corpus(List<Article> articles, Map<String, Integer> frequencies) {
    private static final int GENERATED_ARTICLE_COUNT = 8_000;
    private static final int GENERATED_WORD_COUNT = 40_000;
    private static final int TOPIC_COUNT = 8;
    private static final List<String> STOP_WORDS =
            List.of("the", "of", "to", "a", "in", "and", "on", "for", "that", "with");

    static Corpus of(List<Article> articles) {
        Map<String, Integer> frequencies = new TreeMap<>();
        for (Article article : articles) {
            article.getTexts().stream()
                    .flatMap(text -> TokenizedText.of(text).toList().stream())
                    .distinct()
                    .forEach(word -> frequencies.merge(word, 1, Integer::sum));
        }
        return new Corpus(articles, frequencies);
    }

    /** Reads JSON lines with a title, a description and a category. */
    static Corpus read(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            List<JsonNode> records = new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(input)
                    .readAll();
            if (records.isEmpty()) {
                throw new RosesException(file + ": the file contains no articles");
            }
            return of(records.stream()
                    .map(line -> new Article(
                            getText(line, "title"), getText(line, "description"), getText(line, "category")))
                    .toList());
        } catch (IOException exception) {
            throw new RosesException(file + ": " + RosesException.getReason(exception), exception);
        }
    }

    /**
     * Generates synthetic articles whose words follow a Zipf distribution; half of them come from the article's own
     * topic.
     */
    public static Corpus generateCorpus(long seed) {
        Random random = new Random(seed);
        List<String> words = Stream.generate(() -> generateWord(random))
                .distinct()
                .limit(GENERATED_WORD_COUNT)
                .toList();
        WeightedSampler rankSampler = new WeightedSampler(IntStream.range(0, GENERATED_WORD_COUNT)
                .mapToDouble(rank -> Math.pow(rank + 30, -1.2))
                .toArray());
        List<Article> articles = new ArrayList<>();
        for (int count = 0; count < GENERATED_ARTICLE_COUNT; count++) {
            int topic = random.nextInt(TOPIC_COUNT);
            Supplier<String> wordGenerator = () -> switch (random.nextInt(3)) {
                case 0 -> STOP_WORDS.get(random.nextInt(STOP_WORDS.size()));
                case 1 -> words.get(rankSampler.sampleIndex(random));
                default ->
                    words.get((rankSampler.sampleIndex(random) + (topic + 1) * GENERATED_WORD_COUNT / (TOPIC_COUNT + 1))
                            % GENERATED_WORD_COUNT);
            };
            articles.add(new Article(
                    Stream.generate(wordGenerator).limit(5 + random.nextInt(6)).collect(joining(" ")),
                    Stream.generate(wordGenerator)
                            .limit(20 + random.nextInt(25))
                            .collect(joining(" ", "", ".")),
                    "topic" + topic));
        }
        return of(articles);
    }

    /**
     * Returns a corpus of the same size in which each description is extended with random other descriptions to at
     * least {@code minWordCount} words.
     */
    Corpus withMinWordCount(int minWordCount, long seed) {
        Random random = new Random(seed);
        List<Article> extendedArticles = new ArrayList<>();
        for (Article article : articles) {
            StringBuilder description = new StringBuilder(article.description());
            for (int wordCount = TokenizedText.of(article.description()).getWordCount(); wordCount < minWordCount; ) {
                String extraText = articles.get(random.nextInt(articles.size())).description();
                description.append(' ').append(extraText);
                wordCount += Math.max(1, TokenizedText.of(extraText).getWordCount());
            }
            extendedArticles.add(new Article(
                    article.title(), VisibleText.collapseWhitespace(description.toString()), article.category()));
        }
        return of(extendedArticles);
    }

    public double getWordsPerArticle() {
        return articles.stream()
                        .flatMap(article -> article.getTexts().stream())
                        .mapToInt(text -> TokenizedText.of(text).getWordCount())
                        .sum()
                / (double) articles.size();
    }

    private static String getText(JsonNode line, String member) {
        return VisibleText.collapseWhitespace(line.path(member).asString(""));
    }

    private static String generateWord(Random random) {
        StringBuilder word = new StringBuilder();
        for (int remaining = 4 + random.nextInt(6); remaining > 0; remaining--) {
            String letters = remaining % 2 == 0 ? "aeeiou" : "bcdfghklmnnprrsstvw";
            word.append(letters.charAt(random.nextInt(letters.length())));
        }
        return word.toString();
    }
}
