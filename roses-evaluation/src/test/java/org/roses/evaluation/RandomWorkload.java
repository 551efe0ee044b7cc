package org.roses.evaluation;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;

/** Generates random scripts and items from a vocabulary that is small enough to produce matches. */
final class RandomWorkload {
    private static final List<String> EDGE_CASE_WORDS = List.of(
            "C++",
            ".NET",
            "café",
            "CAFE",
            "東京",
            "🔥",
            "the",
            "elect",
            "election",
            "electioneering",
            "électionsx",
            "東 京",
            "東、京",
            "京東京",
            "ёлка",
            "Елка",
            "œuvre",
            "oeuvre",
            "أَسعار",
            "اسعار",
            "мʼясо");
    private static final List<String> TEXT_FIELDS =
            List.of("item", "item", "title", "title", "description", "author", "category", "element 'g:tag'");

    private final Random random;
    private final int vocabularySize;

    RandomWorkload(Random random, int vocabularySize) {
        this.random = random;
        this.vocabularySize = vocabularySize;
    }

    /** Generates the text after "from", using {@code names} as inputs. */
    String generateQuery(List<String> names) {
        List<String> variables = new ArrayList<>();
        String union = generateUnion(names, variables, 2);
        List<String> conditions = new ArrayList<>();
        variables.forEach(variable -> conditions.add(variable + "[" + generatePredicate(1) + "]"));
        if (random.nextInt(6) > 0) {
            conditions.add("(" + generatePredicate(random.nextInt(4)) + ")");
        }
        return union + (conditions.isEmpty() ? "" : " where " + String.join(" and ", conditions));
    }

    /** Generates a conjunction of one to four words, like most real queries. */
    String generateConjunction() {
        return joinRandomCount(
                4,
                () -> random.nextInt(8) == 0
                        ? "(" + generatePredicate(1) + ")"
                        : "item contains '" + generateWord() + "'",
                " and ");
    }

    List<StreamItem> generateItems(int itemCount, int sourceCount) {
        return Stream.generate(() -> EvaluatorTestDriver.withSourceId(random.nextInt(sourceCount), generateItem()))
                .limit(itemCount)
                .toList();
    }

    StreamItem generateItem() {
        ItemBuilder item = ItemBuilder.item(joinRandomCount(6, this::generateWord, " "))
                .summary(joinRandomCount(25, this::generateWord, random.nextBoolean() ? " " : ", "));
        if (random.nextBoolean()) {
            item.authors(generateWord())
                    .link("http://e.example/" + generateWord()
                            + List.of("", "/#a", "#b").get(random.nextInt(3)))
                    .published("2026-12-1" + random.nextInt(5) + "T10:00:00Z");
        }
        if (random.nextBoolean()) {
            item.categories(generateWord(), joinRandomCount(2, this::generateWord, " "))
                    .withExtension("g:tag", generateWord())
                    .withExtension("g:price", random.nextInt(10) + " EUR");
        }
        return item.buildStreamItem();
    }

    private String generateUnion(List<String> names, List<String> variables, int depth) {
        return joinRandomCount(
                random.nextInt(12) == 0 ? 30 : 3,
                () -> {
                    String term = depth > 0 && random.nextInt(8) == 0
                            ? "(" + generateUnion(names, variables, depth - 1) + ")"
                            : pickRandom(names);
                    if (random.nextInt(8) == 0) {
                        term += "[" + generatePredicate(1) + "]";
                    }
                    if (random.nextInt(8) == 0) {
                        variables.add("$v" + variables.size());
                        term += " as " + variables.getLast();
                    }
                    return term;
                },
                " | ");
    }

    private String generatePredicate(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(7)) {
            case 0, 1 -> generateAtom();
            case 2 -> "not (" + generatePredicate(depth - 1) + ")";
            case 3, 4 -> joinRandomCount(3, () -> "(" + generatePredicate(depth - 1) + ")", " and ");
            default -> joinRandomCount(4, () -> "(" + generatePredicate(depth - 1) + ")", " or ");
        };
    }

    private String generateAtom() {
        String subject = pickRandom(TEXT_FIELDS) + (random.nextInt(5) == 0 ? " not " : " ");
        return switch (random.nextInt(16)) {
            case 0 -> subject + "contains '" + generateWord() + " " + joinRandomCount(2, this::generateWord, " ") + "'";
            case 1 -> subject + "contains '" + pickRandom(List.of("w", "w1", "elec", "caf", "w0 w")) + "*'";
            case 9 ->
                subject + "contains '"
                        + pickRandom(List.of("*tion", "*ction*", "w* w0", "w0 *1", "*0 w1*", "*лка", "*euvre", "東京 w*"))
                        + "'";
            case 2 -> subject + "contains any ('" + joinRandomCount(4, this::generateWord, "', '") + "')";
            case 3 -> pickRandom(TEXT_FIELDS) + pickRandom(List.of(" = '", " <> '")) + generateWord() + "'";
            case 4 ->
                subject + "matches '"
                        + pickRandom(List.of(
                                "^w1",
                                "\\bcaf\\b|\\bёлка\\b",
                                "\\wlection",
                                "\\d\\d",
                                "(?i)caf[eé]",
                                "w2 w\\d+",
                                "CAFE|elect(ion)?",
                                "(?i)ELECT",
                                "w1,? w0",
                                "C\\+\\+"))
                        + "'";
            case 5 -> subject + "similar(0.3) '" + joinRandomCount(4, this::generateWord, " ") + "'";
            case 6 -> subject + "exists";
            case 7 -> subject + "contains " + pickRandom(TEXT_FIELDS);
            case 8 ->
                pickRandom(List.of(
                        "date = '2026-12-12'",
                        "date >= 3 days ago",
                        "element 'g:price' < 5",
                        "source = 's1'",
                        "link = 'https://e.example/w0'",
                        "link = 'https://www.e.example/w0#a'",
                        "link = 'https://e.example/w0#b'",
                        "link contains 'w1'"));
            default -> subject + "contains '" + generateWord() + "'";
        };
    }

    /** The distribution is skewed, so that some words are frequent. */
    private String generateWord() {
        return random.nextInt(8) == 0
                ? pickRandom(EDGE_CASE_WORDS)
                : "w" + (int) (vocabularySize * Math.pow(random.nextDouble(), 2));
    }

    private String joinRandomCount(int maxCount, Supplier<String> generator, String separator) {
        return Stream.generate(generator).limit(1 + random.nextInt(maxCount)).collect(joining(separator));
    }

    private String pickRandom(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
