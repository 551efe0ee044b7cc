package org.roses.engine.local;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.feed.Secrets;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.Script;
import org.roses.engine.read.FeedRegistry;
import org.roses.store.FeedDao;
import org.roses.store.Transaction;

/**
 * What a batch of statements sent over HTTP replaces, so that the batch can be reverted after its commit.
 *
 * @param previousDeclarations the declarations that {@code diff} replaces or drops
 * @param previousKeys the keys of the feeds and subscriptions among {@code previousDeclarations}
 * @param previousBindings the source bindings that {@code diff} changes, by key
 */
record StatementUndoLog(
        CatalogDiff diff,
        Map<Identifier, Declaration> previousDeclarations,
        Map<Identifier, String> previousKeys,
        Map<String, Optional<SourceBinding>> previousBindings) {
    /** Must be called before {@code diff} is applied. */
    static StatementUndoLog of(CatalogDiff diff, Catalog catalog, FeedRegistry registry) {
        StatementUndoLog log = new StatementUndoLog(diff, new LinkedHashMap<>(), new HashMap<>(), new HashMap<>());
        diff.sourceBindings()
                .keySet()
                .forEach(key -> log.previousBindings.put(
                        key, catalog.getSourceBindings().findBinding(key)));
        log.streamNames()
                .forEach(name -> catalog.findSuspension(name)
                        .ifPresent(suspension -> log.previousDeclarations.put(name, suspension.declaration())));
        log.streamNames()
                .forEach(name -> catalog.findDefinition(name).ifPresent(definition -> {
                    log.previousDeclarations.put(name, definition.declaration());
                    registry.findFeed(name).ifPresent(feed -> log.previousKeys.put(name, feed.key()));
                }));
        return log;
    }

    /**
     * Restores the stored statements, keys and dropped subscriptions. It allocates little, because the heap may be full.
     *
     * @param transferredNames the old names of transferred subscriptions, by new name
     */
    void revertStore(Transaction transaction, Map<Identifier, Identifier> transferredNames, long now) {
        FeedDao feeds = transaction.feeds();
        transferredNames.forEach(
                (newName, oldName) -> feeds.renameSubscription(newName, oldName, Secrets.generateSecret()));
        streamNames().forEach(name -> {
            transaction.statements().remove(name);
            if (previousDeclarations.containsKey(name)) {
                return;
            }
            // A feed may have been restored from a soft deletion. A subscription must not keep its creation time.
            if (name.isSubscription()) {
                feeds.dropFeed(name);
            } else {
                feeds.softDelete(name, now);
            }
        });
        diff.dropped().stream()
                .map(Declaration::name)
                .filter(Identifier::isSubscription)
                .forEach(name -> feeds.reattachSubscription(name, now));
        previousDeclarations.values().forEach(transaction.statements()::put);
        previousBindings.forEach(transaction.sources()::saveBinding);
        previousKeys.forEach((name, key) -> {
            if (feeds.find(name).isPresent()) {
                feeds.setKey(name, key);
            } else {
                // No definition has the digest 0, so the feed is backfilled when it is declared again.
                int resultSetId = feeds.getResultSetCount();
                feeds.setResultSetCount(resultSetId + 1);
                feeds.put(name, Optional.empty(), key, resultSetId, 0);
            }
        });
    }

    /** Returns the diff that restores {@code catalog}, whichever part of the batch it has applied. */
    CatalogDiff prepareInverse(Catalog catalog, Path filesDirectory) {
        String text =
                previousDeclarations.values().stream().map(Declaration::getText).collect(Collectors.joining(";\n"));
        return catalog.prepareReplacement(
                streamNames().collect(Collectors.toSet()),
                List.of(new Script("(statements sent over HTTP)", text, filesDirectory, Script.Owner.API)));
    }

    private Stream<Identifier> streamNames() {
        return Stream.concat(diff.dropped().stream(), diff.declared().stream())
                .filter(declaration -> declaration.getOwner() == Script.Owner.API)
                .map(Declaration::name);
    }
}
