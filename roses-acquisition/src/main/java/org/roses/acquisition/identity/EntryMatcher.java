package org.roses.acquisition.identity;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.roses.core.text.Checksum;

/** Matches the entries of a document to known fingerprints, applying the most reliable criteria first. */
final class EntryMatcher {
    private static final int MIN_ID_CHANGE_MATCHES = 2;
    private static final int NO_INDEX = -1;
    private static final int AMBIGUOUS_INDEX = -2;
    private static final long ABSENT_KEY = Long.MIN_VALUE;

    private final List<ItemFingerprint> knownFingerprints;
    private final List<ItemFingerprint> entryFingerprints;
    private final int[] matchIndexes;
    private final BitSet matchedIndexes = new BitSet();

    /**
     * @param entryFingerprints their distinguishing hashes must be distinct
     * @param wholeDocument whether the entries are a whole document, so that every other item has left it
     */
    EntryMatcher(
            List<ItemFingerprint> knownFingerprints, List<ItemFingerprint> entryFingerprints, boolean wholeDocument) {
        this.knownFingerprints = knownFingerprints;
        this.entryFingerprints = entryFingerprints;
        this.matchIndexes = new int[entryFingerprints.size()];
        Arrays.fill(matchIndexes, -1);

        matchByUniqueKey(ItemFingerprint::computeDistinguishingHash, (previous, current) -> true);
        matchByUniqueKey(fingerprint -> Checksum.combine(fingerprint.key()), EntryMatcher::isEdit);
        // If several items share a key, an edit differs only in its text, or keeps a field that no other item has.
        matchInOrder(fingerprint -> fingerprint.key() == fingerprint.title()
                ? Checksum.combine(fingerprint.key(), fingerprint.date())
                : Checksum.combine(
                        fingerprint.key(),
                        fingerprint.link(),
                        fingerprint.title(),
                        fingerprint.enclosure(),
                        fingerprint.date()));
        matchByUniqueKey(
                fingerprint -> Checksum.combine(fingerprint.key(), fingerprint.link(), fingerprint.title()),
                (previous, current) -> true);
        matchByUniqueKey(
                fingerprint -> Checksum.combine(fingerprint.key(), fingerprint.link()),
                (previous, current) -> !isNewerItem(previous, current));
        matchByUniqueKey(
                fingerprint -> Checksum.combine(fingerprint.key(), fingerprint.text(), fingerprint.date()),
                (previous, current) -> previous.text() != 0 && previous.link() == current.link());
        matchByCanonicalKey();
        // A site may change all its ids at once. Without a date, a repeated link and title may be a new item, such as a
        // daily forecast.
        matchByUniqueKey(
                fingerprint -> Checksum.combine(
                        fingerprint.link() != 0 ? fingerprint.link() : fingerprint.enclosure(),
                        fingerprint.title(),
                        fingerprint.date()),
                (previous, current) -> (previous.link() != 0 || previous.enclosure() != 0)
                        && (previous.date() != 0 || previous.text() == current.text()));
        matchAfterIdChange();
        // The id and the link may change together. In a part of a document, the known item may not have left.
        matchByUniqueKey(
                excludeAbsent(fingerprint -> Checksum.combine(fingerprint.title(), fingerprint.date())),
                (previous, current) -> current.title() != 0
                        && current.date() != 0
                        && (wholeDocument || isSharedHash(previous.text(), current.text())));
    }

    Optional<ItemFingerprint> findMatch(int entryIndex) {
        return matchIndexes[entryIndex] < 0
                ? Optional.empty()
                : Optional.of(knownFingerprints.get(matchIndexes[entryIndex]));
    }

    /** Returns the indexes of the known fingerprints that occur in the document. */
    IntStream getMatchedIndexes() {
        return matchedIndexes.stream();
    }

    /**
     * Matches keys that are equal as URLs, and then revisions. A base must be unique on each side, which excludes an
     * earlier revision that is still in the document, and the numbered anchors of one page.
     */
    private void matchByCanonicalKey() {
        matchByUniqueKey(fingerprint -> fingerprint.canonicalKey().computeHash(), EntryMatcher::isCanonicalEdit);
        matchByUniqueKey(
                fingerprint -> Checksum.combine(fingerprint.canonicalKey().computeHash(), fingerprint.title()),
                EntryMatcher::isCanonicalEdit);
        ToLongFunction<ItemFingerprint> baseExtractor =
                fingerprint -> fingerprint.canonicalKey().base();
        matchByUniqueKey(excludeAbsent(baseExtractor), EntryMatcher::isCanonicalEdit);
        matchByUniqueKey(baseExtractor, EntryMatcher::isCanonicalEdit);
    }

    /** The canonical keys must have the same base. Two uncertain revisions also need an equal link, title or date. */
    private static boolean isCanonicalEdit(ItemFingerprint previous, ItemFingerprint current) {
        CanonicalKey previousKey = previous.canonicalKey();
        CanonicalKey currentKey = current.canonicalKey();
        return previous.key() != current.key()
                && currentKey.base() != 0
                && isEdit(previous, current)
                && (previousKey.hasCompatibleFragment(currentKey)
                        || (previousKey.revision() != 0
                                && currentKey.revision() != 0
                                && (isSharedHash(previous.link(), current.link())
                                        || isSharedHash(previous.title(), current.title())
                                        || isSharedHash(previous.date(), current.date()))));
    }

    private static boolean isSharedHash(long previousHash, long currentHash) {
        return previousHash != 0 && previousHash == currentHash;
    }

    /** Restricts a criterion to the items of the previous and the current document. */
    private static ToLongFunction<ItemFingerprint> excludeAbsent(ToLongFunction<ItemFingerprint> keyExtractor) {
        return fingerprint -> fingerprint.absent() ? ABSENT_KEY : keyExtractor.applyAsLong(fingerprint);
    }

    /**
     * A site that changes all its ids may also reset all its dates, or have no dates. This case differs from a few
     * repeated titles in scale: no id is unchanged, and several links recur with the same titles.
     */
    private void matchAfterIdChange() {
        boolean anyIdUnchanged = IntStream.range(0, entryFingerprints.size())
                .anyMatch(entryIndex -> matchIndexes[entryIndex] >= 0
                        && hasSameId(
                                knownFingerprints.get(matchIndexes[entryIndex]), entryFingerprints.get(entryIndex)));
        if (isComplete() || anyIdUnchanged) {
            return;
        }
        int[] savedMatchIndexes = matchIndexes.clone();
        BitSet savedMatchedIndexes = (BitSet) matchedIndexes.clone();
        matchByUniqueKey(
                fingerprint -> Checksum.combine(fingerprint.link(), fingerprint.title()),
                (previous, current) -> previous.link() != 0 && previous.keyIsId() && current.keyIsId());
        if (matchedIndexes.cardinality() < MIN_ID_CHANGE_MATCHES) {
            System.arraycopy(savedMatchIndexes, 0, matchIndexes, 0, savedMatchIndexes.length);
            matchedIndexes.and(savedMatchedIndexes);
        }
    }

    private static boolean hasSameId(ItemFingerprint previous, ItemFingerprint current) {
        return previous.key() == current.key()
                || isSharedHash(
                        previous.canonicalKey().base(), current.canonicalKey().base());
    }

    private static boolean isEdit(ItemFingerprint previous, ItemFingerprint current) {
        return current.keyIsId() || !isNewerItem(previous, current);
    }

    private static boolean isNewerItem(ItemFingerprint previous, ItemFingerprint current) {
        return previous.title() != current.title() && previous.date() != 0 && current.date() > previous.date();
    }

    /**
     * Matches an entry to a known fingerprint if {@code keyExtractor} gives both the same key and that key is unique on
     * each side.
     */
    private void matchByUniqueKey(
            ToLongFunction<ItemFingerprint> keyExtractor,
            BiPredicate<ItemFingerprint, ItemFingerprint> matchCondition) {
        if (isComplete()) {
            return;
        }
        Long2IntOpenHashMap indexesByKey = new Long2IntOpenHashMap();
        for (int entryIndex = 0; entryIndex < entryFingerprints.size(); entryIndex++) {
            if (matchIndexes[entryIndex] < 0) {
                indexesByKey.put(keyExtractor.applyAsLong(entryFingerprints.get(entryIndex)), NO_INDEX);
            }
        }
        Long2IntMap knownIndexesByKey = indexByUniqueKey(indexesByKey.clone(), knownFingerprints, keyExtractor);
        for (Long2IntMap.Entry mapEntry :
                indexByUniqueKey(indexesByKey, entryFingerprints, keyExtractor).long2IntEntrySet()) {
            int entryIndex = mapEntry.getIntValue();
            int knownIndex = knownIndexesByKey.get(mapEntry.getLongKey());
            if (entryIndex >= 0
                    && knownIndex >= 0
                    && !matchedIndexes.get(knownIndex)
                    && matchCondition.test(knownFingerprints.get(knownIndex), entryFingerprints.get(entryIndex))) {
                matchIndexes[entryIndex] = knownIndex;
                matchedIndexes.set(knownIndex);
            }
        }
    }

    /** Matches the unmatched entries and known fingerprints that have the same key, the most recently seen first. */
    private void matchInOrder(ToLongFunction<ItemFingerprint> keyExtractor) {
        if (isComplete()) {
            return;
        }
        Map<Long, Deque<Integer>> unmatchedByKey = new HashMap<>();
        for (int index = matchedIndexes.nextClearBit(0);
                index < knownFingerprints.size();
                index = matchedIndexes.nextClearBit(index + 1)) {
            unmatchedByKey
                    .computeIfAbsent(keyExtractor.applyAsLong(knownFingerprints.get(index)), key -> new ArrayDeque<>())
                    .add(index);
        }
        for (int entryIndex = 0; entryIndex < entryFingerprints.size(); entryIndex++) {
            Deque<Integer> candidates = unmatchedByKey.get(keyExtractor.applyAsLong(entryFingerprints.get(entryIndex)));
            if (matchIndexes[entryIndex] < 0 && candidates != null && !candidates.isEmpty()) {
                matchIndexes[entryIndex] = candidates.remove();
                matchedIndexes.set(matchIndexes[entryIndex]);
            }
        }
    }

    private boolean isComplete() {
        return matchedIndexes.cardinality() == Math.min(knownFingerprints.size(), entryFingerprints.size());
    }

    /**
     * Sets each key in {@code indexesByKey} to the index of the only fingerprint with that key, or to
     * {@code AMBIGUOUS_INDEX} if there are several.
     */
    private static Long2IntMap indexByUniqueKey(
            Long2IntMap indexesByKey,
            List<ItemFingerprint> fingerprints,
            ToLongFunction<ItemFingerprint> keyExtractor) {
        for (int index = 0; index < fingerprints.size(); index++) {
            long key = keyExtractor.applyAsLong(fingerprints.get(index));
            if (indexesByKey.containsKey(key)) {
                indexesByKey.put(key, indexesByKey.get(key) == NO_INDEX ? index : AMBIGUOUS_INDEX);
            }
        }
        return indexesByKey;
    }
}
