package org.roses.querybuilder;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.search.PendingLookup;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.WordSet;

/** Suggests field values that occur in stored items. */
final class FieldValueSuggester {
    private static final int MAX_VALUE_LENGTH = 60;
    private static final int MIN_WORD_LENGTH = 4;

    private FieldValueSuggester() {}

    /**
     * Returns values, most frequent first. {@code field} is "category", "author", "source" or "element" (for extension
     * element names). Any other value selects the words of titles.
     */
    static Stream<String> suggestValues(List<Item> items, String field) {
        return items.stream()
                .flatMap(item -> getFieldValues(item, field).distinct())
                .filter(value -> !value.isEmpty() && value.length() <= MAX_VALUE_LENGTH)
                .collect(Collectors.groupingBy(value -> value, LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey);
    }

    private static Stream<String> getFieldValues(Item item, String field) {
        return switch (field) {
            case "category" -> item.categories().stream();
            case "author" -> item.authors().stream();
            case "source" -> Stream.of(item.origin().title());
            case "element" ->
                PendingLookup.removeAll(item).extensions().stream()
                        .map(extension -> Extension.formatName(extension.name()));
            default ->
                WordSet.of(TokenizedText.of(item.title())).toList().stream()
                        .filter(word -> word.length() >= MIN_WORD_LENGTH);
        };
    }
}
