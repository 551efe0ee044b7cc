package org.roses.core.index;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.ArrayContainer;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.TokenizedTextPool;

/** An in-memory inverted index of the words and values of a segment's entries. Thread-safe. */
public final class WordIndex {
    // No indexed field depends on the item's source.
    private static final Source PLACEHOLDER_SOURCE =
            new Source(new Location.File(Path.of("")), List.of(), SourceOptions.NONE);

    // Roaring requires a bitmap container above this cardinality.
    private static final int MAX_ARRAY_CONTAINER_SIZE = 4_096;

    /** A smaller item is always indexed. */
    private static final int MIN_SKIPPED_ITEM_BYTES = 64 << 10;

    private final long maxBytes;
    private final TokenizedTextPool pool = new TokenizedTextPool();
    private final Map<Column, ColumnIndex> columns = new LinkedHashMap<>();

    /** The words of a field, or its whole values. */
    public record Column(Field.Standard field, boolean wholeValues) {
        /** All columns. Indexes into this list are persisted, so the order must not change. */
        public static final List<Column> ALL = Stream.concat(
                        IndexQuery.WORD_FIELDS.stream().map(field -> new Column(field, false)),
                        IndexQuery.VALUE_FIELDS.stream().map(field -> new Column(field, true)))
                .toList();

        public boolean isQueriedBy(IndexQuery query) {
            return wholeValues == (query.kind() == IndexQuery.Kind.VALUE)
                    && query.fields().contains(field);
        }
    }

    /** One term of one column, and the entries that contain it, in ascending order. */
    @SuppressWarnings("ArrayRecordComponent") // Postings are never compared or modified.
    public record Posting(String text, Column column, char[] entries) {}

    /** Once the index has {@code maxBytes}, it records long items only as {@link IndexQuery#SKIPPED_ENTRIES}. */
    public WordIndex(long maxBytes) {
        this.maxBytes = maxBytes;
        Column.ALL.forEach(column -> columns.put(column, new ColumnIndex()));
    }

    /** Indexes an item. Values of {@code entry} must be ascending and less than 65,535. */
    synchronized void add(int entry, StreamItem streamItem) {
        long itemBytes = streamItem.estimateBytes();
        if (itemBytes >= MIN_SKIPPED_ITEM_BYTES && getByteCount() + itemBytes > maxBytes) {
            requireNonNull(columns.get(new Column(Field.Standard.TITLE, false)))
                    .addTerm(IndexQuery.SKIPPED_ENTRIES.text(), entry);
            return;
        }
        pool.releaseAll();
        AnalysedItem item = new AnalysedItem(streamItem, PLACEHOLDER_SOURCE, pool::tokenize);
        columns.forEach((column, index) -> {
            for (FieldValue value : item.getValues(column.field())) {
                if (column.wholeValues()) {
                    index.addTerm(value.getTokens().getNormalizedText(), entry);
                } else {
                    index.addWords(value.getTokens(), entry);
                }
            }
        });
    }

    private long getByteCount() {
        return columns.values().stream().mapToLong(ColumnIndex::getByteCount).sum();
    }

    synchronized RoaringBitmap findEntries(IndexQuery query) {
        RoaringBitmap matches = new RoaringBitmap();
        columns.forEach((column, index) -> {
            if (column.isQueriedBy(query)) {
                Stream<String> terms = query.kind() == IndexQuery.Kind.PREFIX
                        ? index.getTerms().stream().filter(term -> term.startsWith(query.text()))
                        : Stream.of(query.text());
                terms.forEach(term -> matches.or(toBitmap(index.getEntries(term))));
            }
        });
        return matches;
    }

    /** Returns all postings in unspecified order. Call only after the last entry is added. */
    synchronized List<Posting> getPostings() {
        List<Posting> postings = new ArrayList<>();
        columns.forEach((column, index) ->
                index.getTerms().forEach(term -> postings.add(new Posting(term, column, index.getEntries(term)))));
        return postings;
    }

    /** Converts ascending {@code entries}, and may keep the array. */
    public static RoaringBitmap toBitmap(char[] entries) {
        RoaringBitmap bitmap = new RoaringBitmap();
        if (entries.length > 0) {
            ArrayContainer container = new ArrayContainer(entries);
            bitmap.append(
                    (char) 0, entries.length > MAX_ARRAY_CONTAINER_SIZE ? container.toBitmapContainer() : container);
        }
        return bitmap;
    }
}
