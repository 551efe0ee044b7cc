package org.roses.engine.commit;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Secret;
import org.roses.core.source.SecretFinder;
import org.roses.core.source.Source;
import org.roses.core.source.SourceSecrets;
import org.roses.core.source.SourceTable;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.engine.read.SqliteItemReader;
import org.roses.store.Store;
import org.roses.store.StoreException;
import org.roses.store.Transaction;
import org.slf4j.Logger;

/**
 * Records the credentials that stored items and metadata contain, so that public feeds still omit them after a header
 * is changed or a source is removed. It stores no credential that is not on disk already.
 */
public record SecretRecorder(SourceTable sources) {
    /** Has no effect on redaction. It marks a source whose earlier items have been checked. */
    private static final Secret CHECKED_MARKER = new Secret("");

    private static final int MAX_CHECKED_ITEMS = 100;

    void recordBatch(ResultBatch batch, Transaction transaction) {
        Int2ObjectMap<Map<Secret, SourceSecrets>> candidatesBySourceId = new Int2ObjectOpenHashMap<>();
        for (ResultBatch.Entry entry : batch.entries()) {
            int sourceId = entry.item().position().sourceId();
            Map<Secret, SourceSecrets> candidates = candidatesBySourceId.get(sourceId);
            if (candidates == null) {
                candidates = new HashMap<>();
                for (Secret secret : findCandidates(sources.get(sourceId), entry.kind(), transaction)) {
                    candidates.put(secret, new SourceSecrets(Stream.of(secret)));
                }
                candidatesBySourceId.put(sourceId, candidates);
            }
            candidates.entrySet().removeIf(candidate -> {
                boolean occurs = candidate.getValue().occursIn(entry.item().item());
                if (occurs) {
                    transaction.sources().addSecret(sourceId, candidate.getKey());
                }
                return occurs;
            });
        }
    }

    /** An item that is inherited from a parent source may contain the credentials of that source. */
    private List<Secret> findCandidates(Source source, ChangeKind kind, Transaction transaction) {
        return Stream.concat(
                        SecretFinder.findInHeaders(source),
                        source.binding().parentId().stream()
                                .filter(_ -> kind == ChangeKind.BACKFILLED)
                                .flatMapToInt(sources::getSourceIds)
                                .boxed()
                                .flatMap(parentId ->
                                        transaction.sources().getSecrets().getOrDefault(parentId, List.of()).stream()))
                .toList();
    }

    void recordMetadata(int sourceId, FeedMetadata metadata, Transaction transaction) {
        SecretFinder.findInHeaders(sources.get(sourceId))
                .filter(secret -> occursIn(secret, Stream.empty(), metadata))
                .forEach(secret -> transaction.sources().addSecret(sourceId, secret));
    }

    /**
     * Checks once the newest items of each source with a header, which may have been stored before it had that header or
     * before an upgrade.
     */
    public void recordChange(CatalogChange change, Store store, SqliteItemReader itemReader, Logger logger) {
        Map<Integer, List<Secret>> candidates = new HashMap<>();
        for (Source source : change.presentSources()) {
            List<Secret> secrets = SecretFinder.findInHeaders(source).toList();
            if (!secrets.isEmpty() && !source.isList()) {
                candidates.put(sources.getSourceId(source.location()), secrets);
            }
        }
        try {
            if (!candidates.isEmpty()) {
                store.getSecrets().forEach((sourceId, secrets) -> {
                    if (secrets.contains(CHECKED_MARKER)) {
                        candidates.remove(sourceId);
                    }
                });
            }
            Map<Integer, List<Secret>> found = new HashMap<>();
            candidates.forEach((sourceId, secrets) -> found.put(
                    sourceId,
                    Stream.concat(
                                    Stream.of(CHECKED_MARKER),
                                    findStored(sourceId, secrets, MAX_CHECKED_ITEMS, store, itemReader).stream())
                            .toList()));
            if (!found.isEmpty()) {
                store.update(transaction -> found.forEach((sourceId, secrets) ->
                        secrets.forEach(secret -> transaction.sources().addSecret(sourceId, secret))));
            }
        } catch (StoreException failure) {
            logger.warn("Recording the credentials in stored items failed: {}", RosesException.formatMessage(failure));
        }
    }

    /** Returns those of {@code secrets} that occur in the metadata or the newest items of a source. */
    static List<Secret> findStored(
            int sourceId, List<Secret> secrets, int maxItemCount, Store store, SqliteItemReader itemReader) {
        return secrets.stream()
                .filter(secret -> occursIn(
                        secret,
                        itemReader.streamNewestItems(sourceId, maxItemCount),
                        store.read(snapshot -> snapshot.sources().getMetadata(sourceId))))
                .toList();
    }

    private static boolean occursIn(Secret secret, Stream<StreamItem> items, FeedMetadata metadata) {
        SourceSecrets secrets = new SourceSecrets(Stream.of(secret));
        return !secrets.redactMetadata(metadata).equals(metadata)
                || items.anyMatch(item -> secrets.occursIn(item.item()));
    }
}
