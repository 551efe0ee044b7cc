package org.roses.acquisition.identity;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.item.ImpliedConditions;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.Checksum;

/**
 * The responses to several requests to one search source, in which an item may occur more than once. Not thread-safe.
 */
public final class SearchResultSet {
    private final SourceOptions options;
    private final Origin origin;
    private final boolean hasPartialFields;
    private final Map<List<Long>, List<SearchHit>> hitsByItem = new LinkedHashMap<>();
    // The first identity key for each content hash, because an id may be generated for each response.
    private final Map<Long, Long> keysByContent = new HashMap<>();

    private record SearchHit(ParsedEntry entry, ImpliedConditions impliedConditions, boolean initial) {}

    /**
     * The origin is the host, because a response's title reveals the query, which must not leak to the readers of other
     * feeds.
     */
    public SearchResultSet(Source source) {
        Location.Remote url = (Location.Remote) source.currentLocation().document();
        this.options = source.options();
        this.hasPartialFields = !source.options()
                .capabilities()
                .orElseThrow()
                .getGuaranteedFields()
                .all();
        this.origin = new Origin(url.host(), url.getOrigin() + "/");
    }

    /** Returns the identity key of {@code entry}. */
    public long getIdentityKey(ParsedEntry entry) {
        return ItemFingerprint.of(entry, options).key();
    }

    /**
     * Adds the entries of all pages of one response. {@code initial} is true if the request is new, so that its items
     * already existed.
     */
    public void addResponse(SearchRequest request, List<ParsedEntry> entries, boolean initial) {
        ImpliedConditions impliedConditions = ImpliedConditions.of(request.exports(), request.condition());
        LongSet seenHashes = new LongOpenHashSet();
        Map<Long, Long> countsByKey = new HashMap<>();
        List<ItemFingerprint> fingerprints = Lists.map(entries, entry -> ItemFingerprint.of(entry, options));
        Map<Long, Long> countsByContent = fingerprints.stream()
                .collect(Collectors.groupingBy(SearchResultSet::computeContentHash, Collectors.counting()));
        for (int index = 0; index < entries.size(); index++) {
            ItemFingerprint fingerprint = fingerprints.get(index);
            if (seenHashes.add(fingerprint.computeDistinguishingHash())) {
                long content = computeContentHash(fingerprint);
                long key = content != 0
                                && countsByContent.getOrDefault(content, 0L) == 1
                                && !hitsByItem.containsKey(List.of(fingerprint.key(), 1L))
                        ? keysByContent.computeIfAbsent(content, _ -> fingerprint.key())
                        : fingerprint.key();
                hitsByItem
                        .computeIfAbsent(List.of(key, countsByKey.merge(key, 1L, Long::sum)), _ -> new ArrayList<>(1))
                        .add(new SearchHit(entries.get(index), impliedConditions, initial));
            }
        }
    }

    /** Returns the hash of the title, date and text, or 0 if one of them is missing. */
    private static long computeContentHash(ItemFingerprint fingerprint) {
        return fingerprint.title() == 0 || fingerprint.date() == 0 || fingerprint.text() == 0
                ? 0
                : Checksum.combine(fingerprint.title(), fingerprint.date(), fingerprint.text());
    }

    /** {@code maxAbsentCount} is the number of known items to retain in addition to those in this set. */
    public PollResult.ItemChanges detectChanges(ItemChangeDetector detector, int maxAbsentCount) {
        IdentityHashMap<ParsedEntry, List<SearchHit>> hitsByEntry = new IdentityHashMap<>();
        hitsByItem.values().forEach(hits -> hitsByEntry.put(hits.get(0).entry, hits));
        List<ParsedEntry> entries =
                hitsByItem.values().stream().map(hits -> hits.get(0).entry).toList();
        return detector.detectChanges(
                entries, LongList.of(), presentCount -> maxAbsentCount, false, new ItemChangeDetector.EntryContext() {
                    @Override
                    public Item toItem(ParsedEntry entry, String id) {
                        List<SearchHit> hits = getHits(entry);
                        return hits.stream()
                                .limit(
                                        hits.get(0)
                                                        .impliedConditions
                                                        .availableFields()
                                                        .all()
                                                ? 1
                                                : hits.size())
                                .map(hit -> hit.entry.toItem(id, origin).withImpliedConditions(hit.impliedConditions))
                                .reduce((earlier, later) -> later.mergeMissingFields(earlier))
                                .orElseThrow();
                    }

                    @Override
                    public boolean isFromInitialPoll(ParsedEntry entry) {
                        return getHits(entry).stream().allMatch(SearchHit::initial);
                    }

                    @Override
                    public boolean mayHaveAdditionalFields(ParsedEntry entry) {
                        return hasPartialFields;
                    }

                    private List<SearchHit> getHits(ParsedEntry entry) {
                        return requireNonNull(hitsByEntry.get(entry));
                    }
                });
    }
}
