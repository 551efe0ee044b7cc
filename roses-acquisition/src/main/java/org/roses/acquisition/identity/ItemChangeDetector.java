package org.roses.acquisition.identity;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.Lists;
import org.roses.core.item.Item;
import org.roses.core.regex.Regex;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.text.Fingerprint;

/** Detects the new and edited items of a document by comparing it with the known items of its source. */
public final class ItemChangeDetector {
    private static final int MAX_ABSENT_COUNT = 50_000;
    private static final Pattern ABSOLUTE_URI = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:[^\\s\\p{Cc}<>\"{}|\\\\^`]+");

    private final Source source;
    private final ItemFingerprintTable knownItems;
    private final long nowMillis;
    private final Long2IntMap rowsByHash;

    /** The rows that may match the entries of a document, and the fingerprint of each. */
    private record Candidates(IntList rows, List<ItemFingerprint> fingerprints) {}

    /** Supplies the information about entries that is not in their text. */
    interface EntryContext {
        Item toItem(ParsedEntry entry, String id);

        /** Returns whether {@code entry} came from an initial poll. */
        boolean isFromInitialPoll(ParsedEntry entry);

        /** Returns whether {@code entry} may add fields to the stored item although its text is unchanged. */
        boolean mayHaveAdditionalFields(ParsedEntry entry);
    }

    /**
     * {@code knownItems} is the serialized fingerprint table from the previous document, which is empty before the
     * initial poll.
     */
    public ItemChangeDetector(Source source, ByteBuffer knownItems, long nowMillis) {
        this.source = source;
        this.knownItems = new ItemFingerprintTable(knownItems);
        this.nowMillis = nowMillis;
        this.rowsByHash = this.knownItems.indexPresentRowsByHash();
    }

    /** Returns the hashes of the entries that do not need to be parsed again. */
    public LongSet getKnownHashes() {
        return rowsByHash.keySet();
    }

    /** Returns the entries that precede the first known entry. */
    public List<ParsedEntry> takeUntilKnown(List<ParsedEntry> entries) {
        List<ItemFingerprint> fingerprints = Lists.map(entries, this::createFingerprint);
        EntryMatcher matcher =
                new EntryMatcher(findCandidates(entries, fingerprints).fingerprints, fingerprints, false);
        return entries.subList(0, (int) IntStream.range(0, entries.size())
                .takeWhile(entryIndex -> matcher.findMatch(entryIndex).isEmpty())
                .count());
    }

    /**
     * If the document is {@code partial}, the fingerprint table only grows, because no item has left the complete feed.
     */
    public PollResult.ItemChanges detectChanges(FeedDocument document, boolean initialPoll, boolean partial) {
        // A long document may return after a few empty or short ones, so the table shrinks only in proportion to their
        // size.
        IntUnaryOperator absentLimit = presentCount -> Math.max(
                ItemFingerprintTable.MIN_ABSENT_COUNT,
                partial
                        ? knownItems.size()
                        : Math.max(presentCount, Math.min(MAX_ABSENT_COUNT, knownItems.size() - 2 * presentCount)));
        return detectChanges(document.entries(), document.unchangedHashes(), absentLimit, !partial, new EntryContext() {
                    @Override
                    public Item toItem(ParsedEntry entry, String id) {
                        return entry.toItem(id, document.origin());
                    }

                    @Override
                    public boolean isFromInitialPoll(ParsedEntry entry) {
                        return initialPoll;
                    }

                    @Override
                    public boolean mayHaveAdditionalFields(ParsedEntry entry) {
                        return false;
                    }
                })
                .withDocumentDate(initialPoll ? document.findLastUpdate() : Optional.empty());
    }

    /**
     * {@code absentLimit} maps the number of present items to the number of absent items to retain. {@code complete}
     * means that absent items have left the feed.
     */
    PollResult.ItemChanges detectChanges(
            List<ParsedEntry> parsedEntries,
            LongList unchangedHashes,
            IntUnaryOperator absentLimit,
            boolean complete,
            EntryContext context) {
        List<ParsedEntry> entries = new ArrayList<>();
        List<ItemFingerprint> fingerprints = new ArrayList<>();
        List<ItemFingerprint> unchanged = unchangedHashes
                .longStream()
                .distinct()
                .mapToObj(hash -> knownItems.get(rowsByHash.get(hash)))
                .toList();
        LongSet seenHashes = new LongOpenHashSet();
        if (!parsedEntries.isEmpty()) {
            unchanged.forEach(fingerprint -> addHashes(fingerprint, seenHashes));
        }
        for (ParsedEntry entry : parsedEntries) {
            ItemFingerprint fingerprint = createFingerprint(entry);
            if (addHashes(fingerprint, seenHashes)) {
                entries.add(entry);
                fingerprints.add(fingerprint);
            }
        }
        fingerprints.addAll(unchanged);
        Candidates candidates = findCandidates(entries, fingerprints);
        EntryMatcher matcher = new EntryMatcher(candidates.fingerprints, fingerprints, complete);
        ItemIdGenerator idGenerator = new ItemIdGenerator(fingerprints);
        Set<String> initialIds = new HashSet<>();
        List<Item> newItems = new ArrayList<>();
        List<PollResult.Edit> edits = new ArrayList<>();
        List<ItemFingerprint> presentFingerprints = new ArrayList<>();
        for (int index = 0; index < entries.size(); index++) {
            ParsedEntry entry = entries.get(index);
            ItemFingerprint fingerprint = fingerprints.get(index);
            ItemFingerprint previous = matcher.findMatch(index).orElse(null);
            if (previous == null) {
                String id = idGenerator.generateId(entry, fingerprint);
                newItems.add(context.toItem(entry, id).withPublished(entry.resolveDate(nowMillis)));
                if (context.isFromInitialPoll(entry)) {
                    initialIds.add(id);
                }
            } else if (previous.version() != fingerprint.version() || context.mayHaveAdditionalFields(entry)) {
                Item edited = context.toItem(entry, idGenerator.recoverId(entry, previous));
                edits.add(new PollResult.Edit(
                        previous.assignedIdHash(), edited.withPublished(entry.resolveDate(nowMillis))));
            }
            presentFingerprints.add(fingerprint.withAssignedIdHash(
                    previous == null ? idGenerator.lastIdHash : previous.assignedIdHash()));
        }
        presentFingerprints.addAll(unchanged);
        BitSet replacedRows = new BitSet();
        matcher.getMatchedIndexes().forEach(index -> replacedRows.set(candidates.rows.getInt(index)));
        return new PollResult.ItemChanges(
                initialIds,
                newItems,
                edits,
                fingerprints.size() - newItems.size(),
                knownItems.serializeUpdatedTable(
                        presentFingerprints,
                        replacedRows,
                        absentLimit.applyAsInt(fingerprints.size()),
                        complete ? OptionalLong.of(nowMillis) : OptionalLong.empty()));
    }

    /** Adds the hashes of {@code fingerprint} to {@code seenHashes}, and returns false if the entry is a repetition. */
    private static boolean addHashes(ItemFingerprint fingerprint, LongSet seenHashes) {
        long hash = fingerprint.computeDistinguishingHash();
        long canonicalHash = fingerprint.computeCanonicalHash();
        return seenHashes.add(hash) && (canonicalHash == hash || seenHashes.add(canonicalHash));
    }

    /**
     * {@code fingerprints} starts with those of {@code entries}. A row without a canonical key gets one if its key is
     * the hash of a variant of an entry's key.
     */
    private Candidates findCandidates(List<ParsedEntry> entries, List<ItemFingerprint> fingerprints) {
        Optional<Regex> revisionPattern = source.options().getRevisionPattern();
        Long2ObjectMap<String> variantsByKey = new Long2ObjectOpenHashMap<>();
        if (!entries.isEmpty() && knownItems.hasUnknownCanonicalKeys()) {
            for (int index = 0; index < entries.size(); index++) {
                ParsedEntry entry = entries.get(index);
                CanonicalKey.guessVariants(
                                fingerprints.get(index).keyIsId() ? entry.id() : entry.link(), revisionPattern)
                        .forEach(variant -> variantsByKey.put(ItemFingerprint.hashUrl(variant), variant));
            }
        }
        IntList rows = knownItems.findCandidateRows(fingerprints, variantsByKey.keySet());
        return new Candidates(
                rows,
                rows.intStream()
                        .mapToObj(knownItems::get)
                        .map(known -> {
                            String variant = variantsByKey.get(known.key());
                            return variant == null || !known.canonicalKey().equals(CanonicalKey.UNKNOWN)
                                    ? known
                                    : known.withCanonicalKey(
                                            known.keyIsId()
                                                    ? CanonicalKey.ofId(variant, revisionPattern)
                                                    : CanonicalKey.ofUrl(variant));
                        })
                        .toList());
    }

    private ItemFingerprint createFingerprint(ParsedEntry entry) {
        return ItemFingerprint.of(entry, source.options());
    }

    /** Generates ids for the new items of a document that are unique within the source. */
    private final class ItemIdGenerator {
        private final Long2IntOpenHashMap entryCountsByKey = new Long2IntOpenHashMap();
        private final LongSet assignedIdHashes = knownItems.getAssignedIdHashes();
        // The hash of the most recently generated id.
        private long lastIdHash;

        ItemIdGenerator(List<ItemFingerprint> fingerprints) {
            fingerprints.forEach(fingerprint -> entryCountsByKey.addTo(fingerprint.key(), 1));
        }

        String generateId(ParsedEntry entry, ItemFingerprint fingerprint) {
            if (entryCountsByKey.get(fingerprint.key()) == 1) {
                String id = fingerprint.keyIsId()
                                && ABSOLUTE_URI.matcher(entry.id()).matches()
                        ? entry.id()
                        : createSourceScopedHash().add(fingerprint.key()).toUrn();
                if (tryReserveId(id)) {
                    return id;
                }
            }
            for (int attempt = 0; ; attempt++) {
                String id = createSourceScopedHash()
                        .add(attempt)
                        .add(fingerprint.computeDistinguishingHash())
                        .toUrn();
                if (tryReserveId(id)) {
                    return id;
                }
            }
        }

        /**
         * Returns the id under which an edited item is stored again if retention has deleted it. That is its assigned
         * id, unless the id cannot be derived any more.
         */
        String recoverId(ParsedEntry entry, ItemFingerprint previous) {
            String id = previous.keyIsId() && ABSOLUTE_URI.matcher(entry.id()).matches()
                    ? entry.id()
                    : createSourceScopedHash().add(previous.key()).toUrn();
            return Fingerprint.of(id) == previous.assignedIdHash()
                    ? id
                    : createSourceScopedHash().add(previous.assignedIdHash()).toUrn();
        }

        private boolean tryReserveId(String id) {
            lastIdHash = Fingerprint.of(id);
            return assignedIdHashes.add(lastIdHash);
        }

        private Fingerprint createSourceScopedHash() {
            return new Fingerprint().add(source.location().key());
        }
    }
}
