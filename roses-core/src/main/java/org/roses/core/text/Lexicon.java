package org.roses.core.text;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.core.Resources;

/** Reads the word lists of {@code duplicates.properties}. */
final class Lexicon {
    private static final Properties LISTS = loadLists();

    private Lexicon() {}

    /** Returns the normalized words of each entry. */
    static List<List<String>> readEntries(String listName) {
        return Arrays.stream(
                        requireNonNull(LISTS.getProperty(listName), listName).split(","))
                .map(entry -> TokenizedText.of(entry).toList())
                .toList();
    }

    /** Returns the words of all entries. */
    static Set<String> readWords(String listName) {
        return readEntries(listName).stream().flatMap(List::stream).collect(Collectors.toUnmodifiableSet());
    }

    /** Maps every word of an entry to the first word of that entry. */
    static Map<String, String> readCanonicalForms(String listName) {
        Map<String, String> canonicalForms = new HashMap<>();
        readEntries(listName).forEach(entry -> entry.forEach(word -> canonicalForms.put(word, entry.getFirst())));
        return Map.copyOf(canonicalForms);
    }

    private static Properties loadLists() {
        Properties lists = new Properties();
        try {
            lists.load(new StringReader(Resources.readString(Lexicon.class, "duplicates.properties")));
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return lists;
    }
}
