package org.roses.cluster.serving;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.roses.cluster.catalog.CatalogProposalBuilder;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.Threads;

/**
 * Validates changes against this node's catalog and proposes them one at a time. Retries if another node's proposal was
 * accepted first. Thread-safe.
 */
final class CatalogProposer implements AutoCloseable {
    private final ExecutorService executor = Executors.newSingleThreadExecutor(Threads.createThreadFactory("propose"));
    private final CatalogReplica catalogReplica;

    private final RequestReplyClient requestClient;

    private record PreparedChange<T>(CatalogProposalBuilder builder, T result) {}

    CatalogProposer(CatalogReplica catalogReplica, RequestReplyClient requestClient) {
        this.catalogReplica = catalogReplica;

        this.requestClient = requestClient;
    }

    /** Completes once this node has applied the change, with the result of the last call of {@code buildAction}. */
    <T> CompletableFuture<T> proposeChange(Function<CatalogProposalBuilder, T> buildAction) {
        return CompletableFuture.supplyAsync(() -> proposeUntilAccepted(buildAction), executor);
    }

    private <T> T proposeUntilAccepted(Function<CatalogProposalBuilder, T> buildAction) {
        // This node may not yet have applied a change that another node has acknowledged.
        Threads.joinUnwrapped(requestClient.awaitLogEnd());
        PreparedChange<T> draft;
        do {
            draft = catalogReplica.getCatalogState().getExecutor().call(() -> {
                CatalogProposalBuilder builder = new CatalogProposalBuilder(catalogReplica);
                return new PreparedChange<>(builder, buildAction.apply(builder));
            });
        } while (!draft.builder.isEmpty() && !submitProposal(draft.builder));
        return draft.result;
    }

    private boolean submitProposal(CatalogProposalBuilder builder) {
        ResultLogRecord response = Threads.joinUnwrapped(requestClient.sendRequest(
                Topic.COMMANDS, 0, builder::buildProposal, RequestReplyClient.REQUEST_TIMEOUT));
        return ((ResultLogRecord.ProposalResult) response).accepted();
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
