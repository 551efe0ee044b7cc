package org.roses.bench.workload;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.bench.workload.Formula.And;
import org.roses.bench.workload.Formula.Contains;
import org.roses.bench.workload.Formula.Not;
import org.roses.bench.workload.Formula.Or;
import org.roses.core.RosesException;
import org.roses.core.text.Similarity;
import org.roses.core.text.TokenizedText;

/**
 * Generates predicates from a corpus's words, excluding stop words. A single-word predicate is sampled uniformly from
 * the vocabulary. A word that is combined with others is sampled by its frequency raised to the power {@code skew}.
 */
final class FormulaGenerator {
    private static final int STEM_LENGTH = 5;

    private final Corpus corpus;
    private final Random random;
    private final List<String> words;
    private final List<String> stems;
    private final WeightedSampler frequencySampler;

    /** {@code vocabularySize} is the number of most frequent words to use. */
    FormulaGenerator(Corpus corpus, int vocabularySize, double skew, Random random) {
        this.corpus = corpus;
        this.random = random;
        List<Map.Entry<String, Integer>> candidates = corpus.frequencies().entrySet().stream()
                .filter(word -> !Similarity.isStopWord(word.getKey()))
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                .limit(vocabularySize)
                .toList();
        if (candidates.isEmpty()) {
            throw new RosesException("the corpus has no words to make queries from");
        }
        this.words = candidates.stream().map(Map.Entry::getKey).toList();
        this.stems = words.stream()
                .filter(word -> word.matches("[a-z]{" + (STEM_LENGTH + 1) + ",}"))
                .toList();
        this.frequencySampler = new WeightedSampler(candidates.stream()
                .mapToDouble(word -> Math.pow(word.getValue(), skew))
                .toArray());
    }

    Formula next(PredicateKind predicateKind) {
        return switch (predicateKind) {
            case CONJUNCTIVE -> generateConjunction();
            case COMPLEX ->
                new And(generateOperands(
                        2 + random.nextInt(2), () -> generateAlternatives(1 + random.nextInt(3), "item")));
            case MIX -> generateMixed();
        };
    }

    private Formula generateConjunction() {
        int percent = random.nextInt(100);
        return percent < 10
                ? generateUniformWord("item")
                : new And(generateOperands(percent < 55 ? 2 : 3, () -> generateFrequentWord("item")));
    }

    private Formula generateMixed() {
        int percent = random.nextInt(100);
        if (percent < 1) {
            return generatePattern();
        }
        if (percent < 11) {
            return new And(List.of(generatePrefix(), generateFrequentWord("item")));
        }
        if (percent < 26) {
            return random.nextBoolean()
                    ? generatePhrase()
                    : new And(List.of(generatePhrase(), generateFrequentWord("item")));
        }
        if (percent < 36) {
            return new And(
                    List.of(generateAlternatives(2 + random.nextInt(2), pickField()), generateFrequentWord("item")));
        }
        if (percent < 41) {
            return new Or(generateOperands(2 + random.nextInt(2), () -> generateUniformWord(pickField())));
        }
        if (percent < 56) {
            return new And(List.of(
                    generateFrequentWord("item"),
                    generateFrequentWord(pickField()),
                    new Not(generateFrequentWord("item"))));
        }
        return percent < 71
                ? new And(List.of(generateFrequentWord("title"), generateFrequentWord(pickField())))
                : generateConjunction();
    }

    private Formula generatePattern() {
        if (stems.isEmpty()) {
            return generateUniformWord("item");
        }
        String word = pickRandom(stems);
        return switch (random.nextInt(3)) {
            case 0 -> new Formula.Matches(pickField(), word, "(s|ed|ing)?");
            case 1 -> new Formula.Matches(pickField(), word.substring(0, STEM_LENGTH), "[a-z]+");
            default ->
                new Formula.Matches(
                        pickField(), word.substring(0, STEM_LENGTH - 1), "[a-z]" + word.substring(STEM_LENGTH));
        };
    }

    private Formula generatePrefix() {
        String word = words.get(frequencySampler.sampleIndex(random));
        int length = Math.min(word.codePointCount(0, word.length()), STEM_LENGTH - 1 + random.nextInt(3));
        return new Formula.Prefix(pickField(), word.substring(0, word.offsetByCodePoints(0, length)));
    }

    /** Returns two or three consecutive words of a random article, with no stop word at either end. */
    private Formula generatePhrase() {
        for (int attempt = 0; attempt < 100; attempt++) {
            List<String> text = TokenizedText.of(pickRandom(corpus.articles()).description())
                    .toList();
            int length = 2 + random.nextInt(2);
            int start = random.nextInt(Math.max(1, text.size() - length + 1));
            if (text.size() >= length
                    && !Similarity.isStopWord(text.get(start))
                    && !Similarity.isStopWord(text.get(start + length - 1))) {
                return new Contains("item", List.copyOf(text.subList(start, start + length)));
            }
        }
        return generateUniformWord("item");
    }

    private Formula generateAlternatives(int count, String field) {
        return count == 1
                ? generateFrequentWord(field)
                : new Or(generateOperands(count, () -> generateFrequentWord(field)));
    }

    private Formula generateUniformWord(String field) {
        return new Contains(field, List.of(pickRandom(words)));
    }

    private Formula generateFrequentWord(String field) {
        return new Contains(field, List.of(words.get(frequencySampler.sampleIndex(random))));
    }

    private String pickField() {
        return pickRandom(List.of("item", "item", "title", "description"));
    }

    private static List<Formula> generateOperands(int count, Supplier<Formula> operandGenerator) {
        return Stream.generate(operandGenerator).limit(count).toList();
    }

    private <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
