package org.roses.acquisition.reading;

import it.unimi.dsi.fastutil.longs.LongList;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Origin;

/**
 * A parsed feed.
 *
 * @param unchangedHashes the hashes of the items that were skipped because their text is unchanged
 * @param warning a description of the non-fatal errors in the document, or empty
 * @param date the date that the document gives for itself
 */
public record FeedDocument(
        Origin origin,
        FeedMetadata metadata,
        List<ParsedEntry> entries,
        LongList unchangedHashes,
        FetchHints fetchHints,
        String warning,
        Optional<Instant> date) {
    FeedDocument(Origin origin, List<ParsedEntry> entries, FetchHints fetchHints) {
        this(origin, FeedMetadata.NONE, entries, LongList.of(), fetchHints, "", Optional.empty());
    }

    FeedDocument withMetadata(FeedMetadata newMetadata, Optional<Instant> newDate) {
        return new FeedDocument(origin, newMetadata, entries, unchangedHashes, fetchHints, warning, newDate);
    }

    /** Returns {@code date}, or the date of the newest entry if that is later, because publishers leave it outdated. */
    public Optional<Instant> findLastUpdate() {
        return date.map(documentDate -> entries.stream()
                .flatMap(entry -> entry.published().stream())
                .reduce(documentDate, BinaryOperator.maxBy(Comparator.<Instant>naturalOrder())));
    }

    /** Returns the number of items, including the unchanged items. */
    public int size() {
        return entries.size() + unchangedHashes.size();
    }

    /** Returns the entries, reversed if their dates show that the document lists the oldest first. */
    public List<ParsedEntry> getEntriesNewestFirst() {
        List<Instant> dates =
                entries.stream().flatMap(entry -> entry.published().stream()).toList();
        List<ParsedEntry> orderedEntries = new ArrayList<>(entries);
        if (!dates.isEmpty() && dates.get(0).isBefore(dates.getLast())) {
            Collections.reverse(orderedEntries);
        }
        return orderedEntries;
    }

    /** Returns a copy with {@code olderEntries} appended. */
    public FeedDocument withOlderEntries(List<ParsedEntry> olderEntries) {
        return new FeedDocument(
                origin,
                metadata,
                Stream.concat(entries.stream(), olderEntries.stream()).toList(),
                unchangedHashes,
                fetchHints,
                warning,
                date);
    }
}
