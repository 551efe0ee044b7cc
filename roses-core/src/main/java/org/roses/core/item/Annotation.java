package org.roses.core.item;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * An item matched by a join, as displayed to readers.
 *
 * @param joinName the name of the join
 */
public record Annotation(String joinName, String id, String title, String link) {
    /** Returns the first non-empty value of the title, link and id. */
    public String getLabel() {
        return !title.isEmpty() ? title : !link.isEmpty() ? link : id;
    }

    /** Creates the annotations for {@code joins}. {@code itemLookup} resolves each matched position. */
    public static List<Annotation> of(List<JoinMatch> joins, Function<StreamPosition, Item> itemLookup) {
        List<Annotation> annotations = new ArrayList<>();
        joins.forEach(joinMatch -> joinMatch
                .matches()
                .forEach(match -> annotations.add(of(joinMatch.joinName(), itemLookup.apply(match)))));
        return removeDuplicates(annotations);
    }

    /** Removes duplicates by join name and item id, which occur when two sources publish the same item. */
    private static List<Annotation> removeDuplicates(List<Annotation> annotations) {
        Set<List<String>> seen = new HashSet<>();
        return annotations.size() < 2
                ? annotations
                : annotations.stream()
                        .filter(annotation -> seen.add(List.of(annotation.joinName, annotation.id)))
                        .toList();
    }

    public static Annotation of(String joinName, Item matchedItem) {
        return new Annotation(joinName, matchedItem.id(), matchedItem.title(), matchedItem.link());
    }
}
