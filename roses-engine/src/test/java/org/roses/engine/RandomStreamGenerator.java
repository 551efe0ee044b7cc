package org.roses.engine;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Generates random queries with joins and distinct, and items from so few words, links and dates that matches and ties
 * are frequent.
 */
public final class RandomStreamGenerator {
    private static final List<String> EDGE_CASE_WORDS =
            List.of("the", "of", "7", "12", "Électionsx", "electioneering", "東京", "東 京", "C++", "ёлка", "елка");
    private static final List<List<String>> HEADLINE_PARTS = List.of(
            List.of("", "Kraft ", "Kraft ", "Colgate "),
            List.of("profit falls", "profits fall", "profit falling", "profit not falling"),
            List.of(" on higher milk costs"),
            List.of("", "", "", " again", " part one", " part 1", " part two"));
    private static final List<String> TITLE_SUFFIXES =
            List.of("", "", "", "", " - Northern Daily Post", " (AP) | Herald", " - not");
    private static final List<String> TEXT_FIELDS =
            List.of("title", "title", "title", "description", "category", "item");
    private static final List<String> WINDOW_SIZES =
            List.of("1 item", "3 items", "12 items", "60 items", "12 hours", "2 days", "2 days", "2 weeks");

    private final Random random;
    private final List<String> sharedJoins = new ArrayList<>();

    public RandomStreamGenerator(Random random) {
        this.random = random;
    }

    /**
     * Generates the text after "from", using {@code names}. Joins are often reused from earlier queries; those read
     * only {@code sources}.
     */
    public String generateQuery(List<String> sources, List<String> names) {
        StringBuilder query = new StringBuilder(generateUnion(names));
        for (int joinCount = pickRandom(List.of(0, 0, 1, 1, 1, 2)); joinCount > 0; joinCount--) {
            if (sharedJoins.size() < 3) {
                sharedJoins.add("join last " + pickRandom(WINDOW_SIZES) + " on " + generateUnion(sources) + " with ");
            }
            query.append(pickRandom(List.of(" ", " ", " left ", " anti ")))
                    .append(
                            random.nextBoolean()
                                    ? pickRandom(sharedJoins)
                                    : "join last " + pickRandom(WINDOW_SIZES) + " on " + generateUnion(names)
                                            + " with ")
                    .append('[')
                    .append(
                            random.nextInt(4) == 0
                                    ? "title similar window.title"
                                    : generateCondition(this::generateJoinAtom))
                    .append(']');
        }
        if (random.nextInt(3) == 0) {
            query.append(" where ").append(generateCondition(() -> generateAtom("")));
        }
        if (random.nextInt(3) == 0) {
            query.append(" distinct on ")
                    .append(pickRandom(List.of(
                            "link",
                            "title",
                            "category",
                            "links",
                            "similar title",
                            "similar(0.5) title",
                            "similar(0.6) description")))
                    .append(random.nextBoolean() ? "" : " last " + pickRandom(WINDOW_SIZES));
        }
        return query.toString();
    }

    /** Generates the content of an RSS item, without its id and date. */
    public String generateItemContent() {
        String title = random.nextInt(3) == 0
                ? HEADLINE_PARTS.stream().map(this::pickRandom).collect(joining()) + pickRandom(TITLE_SUFFIXES)
                : generateWords(5);
        return "<title>" + title + "</title><description>" + generateWords(12) + " &lt;a href='"
                + generateLink() + "'>" + generateWord()
                + "&lt;/a></description>"
                + (random.nextInt(5) == 0 ? "" : "<link>" + generateLink() + "</link>")
                + Stream.generate(() -> "<category>" + generateWord() + "</category>")
                        .limit(random.nextInt(3))
                        .collect(joining())
                + "<g:price>" + random.nextInt(9) + "</g:price>";
    }

    /** Generates no date, or a noon or midnight between ten days before and one day after {@code now}. */
    public String generateDate(Instant now) {
        return random.nextInt(6) == 0
                ? ""
                : "<pubDate>"
                        + now.truncatedTo(ChronoUnit.HALF_DAYS).minus(random.nextInt(22) - 2, ChronoUnit.HALF_DAYS)
                        + "</pubDate>";
    }

    public <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String generateUnion(List<String> names) {
        return Stream.generate(() -> pickRandom(names) + (random.nextInt(4) == 0 ? "[" + generateAtom("") + "]" : ""))
                .limit(random.nextInt(25) == 0 ? 30 : 1 + random.nextInt(2))
                .collect(joining(" | "));
    }

    private String generateCondition(Supplier<String> atom) {
        return switch (random.nextInt(8)) {
            case 0, 1 -> atom.get() + " and (" + generateCondition(atom) + ")";
            case 2 -> atom.get() + " or " + generateCondition(atom);
            case 3 -> random.nextBoolean() ? "not " + atom.get() : atom.get();
            default -> atom.get();
        };
    }

    private String generateJoinAtom() {
        boolean windowFirst = random.nextBoolean();
        BiFunction<String, String, String> formatComparison = (left, right) ->
                (windowFirst ? "window." + left + right.formatted("") : left + right.formatted("window."));
        return switch (random.nextInt(11)) {
            case 0 -> formatComparison.apply(pickRandom(List.of("link", "links")), " = %slink");
            case 1 -> formatComparison.apply(pickRandom(TEXT_FIELDS), " = %s" + pickRandom(TEXT_FIELDS));
            case 2, 3 -> formatComparison.apply(pickRandom(TEXT_FIELDS), " contains %s" + pickRandom(TEXT_FIELDS));
            case 4, 5 ->
                formatComparison.apply(
                        pickRandom(TEXT_FIELDS),
                        " similar(" + pickRandom(List.of("0.3", "0.5", "0.7", "1")) + ") %s" + pickRandom(TEXT_FIELDS));
            case 6 -> formatComparison.apply("date", pickRandom(List.of(" < ", " = ", " >= ")) + "%sdate");
            case 7 ->
                formatComparison.apply("element 'g:price'", pickRandom(List.of(" < ", " = ")) + "%selement 'g:price'");
            case 8 -> generateAtom("");
            default -> generateAtom("window.");
        };
    }

    private String generateAtom(String fieldPrefix) {
        return fieldPrefix
                + switch (random.nextInt(10)) {
                    case 0 -> pickRandom(TEXT_FIELDS) + " contains '" + generateWord() + " " + generateWord() + "'";
                    case 1 ->
                        pickRandom(TEXT_FIELDS) + " contains '"
                                + pickRandom(List.of("w1*", "elect*", "w0 w*", "w* w0", "*ction*", "w0 *1")) + "'";
                    case 2 -> pickRandom(TEXT_FIELDS) + pickRandom(List.of(" = '", " <> '")) + generateWord() + "'";
                    case 3 -> pickRandom(TEXT_FIELDS) + " similar '" + generateWords(3) + "'";
                    case 4 ->
                        pickRandom(List.of(
                                "title matches 'w\\d$'",
                                "title matches '\\blec|лка\\b'",
                                "link exists",
                                "link = 'http://e.example/1'",
                                "link = 'http://e.example/2#a'",
                                "date >= 2 days ago",
                                "date < '2026-12-14'",
                                "title contains " + fieldPrefix + "category"));
                    case 5, 6 -> pickRandom(TEXT_FIELDS) + " not contains '" + generateWord() + "'";
                    default -> pickRandom(TEXT_FIELDS) + " contains '" + generateWord() + "'";
                };
    }

    private String generateLink() {
        return pickRandom(List.of("http", "https")) + pickRandom(List.of("://e", "://www.e", "://e", "://f"))
                + ".example/" + random.nextInt(25)
                + pickRandom(List.of("", "", "/", "?fbclid=1", "#a", "#b", "#xtor=1"));
    }

    private String generateWords(int maxCount) {
        return Stream.generate(this::generateWord)
                .limit(1 + random.nextInt(maxCount))
                .collect(joining(" "));
    }

    /** The distribution is skewed, so that some words are frequent. */
    private String generateWord() {
        return random.nextInt(6) == 0
                ? pickRandom(EDGE_CASE_WORDS)
                : "w" + (int) (25 * Math.pow(random.nextDouble(), 2));
    }
}
