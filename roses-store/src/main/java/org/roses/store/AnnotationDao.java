package org.roses.store;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;

/** The join index: the items that an item matched in a join. Result sets with the same matches share one row. */
record AnnotationDao(Database database) {
    /** Skips the result sets in {@code excludedIds}. */
    void add(StreamPosition itemPosition, Map<JoinMatch, IntList> annotations, IntSet excludedIds) {
        annotations.forEach((joinMatch, allResultSetIds) -> {
            int[] resultSetIds = allResultSetIds
                    .intStream()
                    .filter(resultSetId -> !excludedIds.contains(resultSetId))
                    .sorted()
                    .distinct()
                    .toArray();
            if (resultSetIds.length > 0) {
                database.update(
                        "INSERT INTO annotation VALUES (NULL, ?, ?, ?, ?)",
                        itemPosition.itemId(),
                        joinMatch.joinName(),
                        PositionCodec.PLAIN.write(joinMatch.matches()),
                        ResultSetIdCodec.write(resultSetIds));
            }
        });
    }

    Map<JoinMatch, IntList> findByItem(StreamPosition itemPosition) {
        Map<JoinMatch, IntList> annotations = new HashMap<>();
        database.scanRows(
                "SELECT name, matches, lists FROM annotation WHERE item = ?",
                row -> annotations
                        .computeIfAbsent(
                                new JoinMatch(row.getString(1), PositionCodec.PLAIN.read(row.getBytes(2))),
                                key -> new IntArrayList())
                        .addAll(ResultSetIdCodec.read(row.getBytes(3))),
                itemPosition.itemId());
        return annotations;
    }

    /**
     * Returns a function that reads an item with its annotations in one result set. It runs
     * {@code beforeAnnotationRead} before the first matched item is read.
     */
    Function<StreamPosition, StreamItem> createItemReader(
            int resultSetId, ItemCache itemCache, UnaryOperator<StreamItem> mapper, Runnable beforeAnnotationRead) {
        ItemDao itemDao = new ItemDao(database);
        Map<StreamPosition, Item> matchedItems = new HashMap<>();
        Function<StreamPosition, Item> loadMatchedItem = match -> matchedItems.computeIfAbsent(match, key -> {
            if (matchedItems.isEmpty()) {
                beforeAnnotationRead.run();
            }
            return mapper.apply(itemDao.get(key).withoutContent()).item();
        });
        return position -> mapper.apply(itemDao.get(position, itemCache)
                .withAnnotations(
                        Annotation.of(MatchResult.getJoinMatches(findByItem(position), resultSetId), loadMatchedItem)));
    }

    /** Deletes the annotations of an item in the result sets in {@code removedIds}. */
    void removeResultSets(StreamPosition itemPosition, IntSet removedIds) {
        Map<JoinMatch, IntList> annotations = findByItem(itemPosition);
        if (!annotations.isEmpty()) {
            database.update("DELETE FROM annotation WHERE item = ?", itemPosition.itemId());
            add(itemPosition, annotations, removedIds);
        }
    }
}
