package org.roses.evaluation.pull;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Predicate;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.ImpliedConditions;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.Source;

/**
 * A search source with a random grammar. Its queries are token sequences that it can derive and evaluate independently
 * of the planner.
 */
final class RandomSearchSource {
    private static final List<String> FIELDS = List.of("title", "author", "category");
    private static final List<String> WORDS = List.of("ash", "birch", "cedar");

    final Map<String, List<List<String>>> rules = new LinkedHashMap<>();
    final StringBuilder ssdl = new StringBuilder("endpoint 'https://shop.example/?{query}';\n");
    final List<Item> items = new ArrayList<>();
    private final Random random;

    RandomSearchSource(Random random) {
        this.random = random;
        ssdl.append("cost %d per request, 1 per item; size %d items;\n"
                .formatted(random.nextInt(30), 100 + random.nextInt(9_000)));
        List<String> nonterminals = IntStream.range(0, 1 + random.nextInt(4))
                .mapToObj(index -> "<f" + index + ">")
                .toList();
        rules.put("<query>", Lists.map(nonterminals, List::of));
        rules.put(
                "<t>",
                Stream.generate(this::generateTerminal)
                        .limit(1 + random.nextInt(3))
                        .distinct()
                        .toList());
        rules.put(
                "<list>",
                List.of(
                        List.of("<t>"),
                        random.nextBoolean() ? List.of("<list>", "or", "<t>") : List.of("<t>", "or", "<list>")));
        for (String nonterminal : nonterminals) {
            rules.put(
                    nonterminal,
                    Stream.generate(() -> generateAlternative(nonterminal))
                            .limit(1 + random.nextInt(2))
                            .collect(Collectors.toList()));
            rules.get(nonterminal).add(random.nextInt(8) == 0 ? List.of("true") : generateTerminal());
            if (random.nextInt(3) == 0) {
                ssdl.append("exports ")
                        .append(nonterminal)
                        .append(": ")
                        .append(pickRandom(FIELDS))
                        .append(", ")
                        .append(pickRandom(FIELDS))
                        .append(";\n");
            }
        }
        rules.forEach((name, alternatives) -> ssdl.append(name)
                .append(" ::= ")
                .append(String.join(" | ", Lists.map(alternatives, RandomSearchSource::formatAlternative)))
                .append(";\n"));
        for (int index = 0; index < 60; index++) {
            items.add(ItemBuilder.item(generateWords())
                    .id("urn:item:" + index)
                    .authors(generateWords())
                    .categories(generateWords())
                    .build());
        }
    }

    String generateCondition(int atomCount) {
        if (atomCount == 1) {
            return (random.nextInt(6) == 0 ? "not " : "") + pickRandom(FIELDS) + " contains '" + pickRandom(WORDS)
                    + "'";
        }
        int leftAtomCount = 1 + random.nextInt(atomCount - 1);
        return (random.nextInt(10) == 0 ? "not (" : "(") + generateCondition(leftAtomCount)
                + (random.nextInt(5) < 3 ? " and " : " or ") + generateCondition(atomCount - leftAtomCount) + ")";
    }

    /** Returns the response to {@code request}, evaluated from the query string only. */
    List<Item> executeRequest(SearchRequest request, Source source) {
        String condition = request.query()
                .strip()
                .replaceAll("(\\w+):(\\w+)", "$1 contains '$2'")
                .toLowerCase(Locale.ROOT);
        Optional<Predicate> requestPredicate =
                condition.equals("true") ? Optional.empty() : Optional.of(Scripts.parsePredicate(condition));
        Function<String, Boolean> isExported = field -> request.exports().containsAll(List.of(field));
        return items.stream()
                .filter(item -> requestPredicate
                        .map(predicate -> predicate.test(analyseItem(item, source)))
                        .orElse(true))
                .map(item -> ItemBuilder.item(isExported.apply("title") ? item.title() : "")
                        .id(item.id())
                        .authors(isExported.apply("author") ? item.authors().toArray(String[]::new) : new String[0])
                        .categories(
                                isExported.apply("category") ? item.categories().toArray(String[]::new) : new String[0])
                        .build()
                        .withImpliedConditions(ImpliedConditions.of(request.exports(), request.condition())))
                .toList();
    }

    static AnalysedItem analyseItem(Item item, Source source) {
        return new AnalysedItem(new StreamItem(StreamPosition.startOf(0), 0, 0, item), source);
    }

    /**
     * Returns whether the grammar derives {@code query}, by trying every split of the tokens without interpreting them.
     */
    boolean canDerive(String query) {
        return canDerive(
                List.of("<query>"),
                List.of(query.strip()
                        .toLowerCase(Locale.ROOT)
                        .replaceAll(":\\w+", "")
                        .split(" +")),
                new HashMap<>());
    }

    private boolean canDerive(List<String> symbols, List<String> tokens, Map<List<Object>, Boolean> memo) {
        if (symbols.isEmpty() || tokens.size() < symbols.size()) {
            return symbols.isEmpty() && tokens.isEmpty();
        }
        List<Object> memoKey = List.of(symbols, tokens);
        if (!memo.containsKey(memoKey)) {
            memo.put(
                    memoKey,
                    symbols.size() == 1
                            ? tokens.equals(symbols)
                                    || rules.getOrDefault(symbols.get(0), List.of()).stream()
                                            .anyMatch(alternative -> canDerive(alternative, tokens, memo))
                            : IntStream.range(1, tokens.size())
                                    .anyMatch(splitIndex ->
                                            canDerive(symbols.subList(0, 1), tokens.subList(0, splitIndex), memo)
                                                    && canDerive(
                                                            symbols.subList(1, symbols.size()),
                                                            tokens.subList(splitIndex, tokens.size()),
                                                            memo)));
        }
        return memo.get(memoKey);
    }

    private List<String> generateAlternative(String nonterminal) {
        List<String> operand = switch (random.nextInt(5)) {
            case 0 -> List.of("(", "<list>", ")");
            case 1 -> List.of("not", "(", "<list>", ")");
            case 2 -> List.of("<t>");
            default -> generateTerminal();
        };
        List<String> start = switch (random.nextInt(4)) {
            case 0 -> List.of(nonterminal);
            case 1 -> List.of("(", nonterminal, ")");
            default -> generateTerminal();
        };
        return Stream.of(start, List.of(random.nextInt(3) == 0 ? "or" : "and"), operand)
                .flatMap(List::stream)
                .toList();
    }

    private List<String> generateTerminal() {
        return random.nextInt(8) == 0 ? List.of("not", pickRandom(FIELDS)) : List.of(pickRandom(FIELDS));
    }

    private static String formatAlternative(List<String> symbols) {
        int placeholderCount = 0;
        StringJoiner template = new StringJoiner(" ");
        for (String symbol : symbols) {
            template.add(
                    symbol.startsWith("<")
                            ? "{" + ++placeholderCount + "}"
                            : FIELDS.contains(symbol)
                                    ? symbol + ":{" + ++placeholderCount + "}"
                                    : symbol.toUpperCase(Locale.ROOT));
        }
        return String.join(" ", Lists.map(symbols, symbol -> FIELDS.contains(symbol) ? symbol + " contains $" : symbol))
                + " => '" + template + "'";
    }

    private String generateWords() {
        return WORDS.stream().filter(word -> random.nextBoolean()).collect(joining(" ", "x ", ""));
    }

    private String pickRandom(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
