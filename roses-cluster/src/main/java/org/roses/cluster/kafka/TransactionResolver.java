package org.roses.cluster.kafka;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.requests.TransactionResult;
import org.apache.kafka.common.utils.Utils;
import org.roses.cluster.kafka.OpenTransaction.Outcome;
import org.roses.core.Lists;
import org.roses.core.Threads;
import org.slf4j.Logger;

/** Finds this cluster's hanging transactions, and ends each with the outcome that its coordinator has. Thread-safe. */
final class TransactionResolver implements AutoCloseable {
    static final String OFFSETS_TOPIC = "__consumer_offsets";

    private static final long MIN_DELAY_MILLIS = 10;
    private static final long MAX_DELAY_MILLIS = 2_000;

    private final ExecutorService executor = Executors.newCachedThreadPool(Threads.createThreadFactory("verify"));
    private final Admin admin;
    private final ClientSettings clientSettings;
    private final TopicLayout layout;
    private final MarkerWriter markerWriter;
    private final Logger logger;
    /** Matches the transactional ids of Kafka Streams: application id, process UUID and thread index. */
    private final Pattern transactionalIdPattern;

    private volatile List<TopicPartition> offsetsPartitions = List.of();

    TransactionResolver(KafkaClients kafka, Logger logger) {
        this.admin = kafka.getAdmin();
        this.clientSettings = kafka.getClientSettings();
        this.layout = kafka.getLayout();
        this.markerWriter = new MarkerWriter(clientSettings, layout);
        this.logger = logger;
        this.transactionalIdPattern = Pattern.compile(Pattern.quote(layout.name()) + "-[0-9a-f-]{36}-\\d+");
    }

    /** Returns each partition that a transaction can write to, with its leader if it has one. */
    Map<TopicPartition, Optional<Node>> describeLeaders() throws ExecutionException, InterruptedException {
        List<String> topics = new ArrayList<>(List.of(OFFSETS_TOPIC));
        Stream.of(Topic.values()).map(layout::getTopicName).forEach(topics::add);
        Topic.INPUTS.stream().map(layout::getChangelogName).forEach(topics::add);
        Map<TopicPartition, Optional<Node>> leaders = new HashMap<>();
        for (KafkaFuture<TopicDescription> future :
                admin.describeTopics(topics).topicNameValues().values()) {
            getIfAccessible(future).ifPresent(topic -> {
                List<TopicPartitionInfo> partitions = topic.partitions();
                if (topic.name().equals(OFFSETS_TOPIC)) {
                    int groupPartition = Utils.abs(layout.name().hashCode()) % partitions.size();
                    partitions = List.of(partitions.get(groupPartition));
                    offsetsPartitions = List.of(new TopicPartition(OFFSETS_TOPIC, groupPartition));
                }
                partitions.forEach(info -> leaders.put(
                        new TopicPartition(topic.name(), info.partition()),
                        Optional.ofNullable(info.leader()).filter(leader -> !leader.isEmpty())));
            });
        }
        return leaders;
    }

    Set<OpenTransaction> listOpenTransactions(Collection<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        DescribeProducersResult result = admin.describeProducers(partitions);
        Set<OpenTransaction> transactions = new HashSet<>();
        for (TopicPartition partition : partitions) {
            for (ProducerState producer : getIfAccessible(result.partitionResult(partition))
                    .map(DescribeProducersResult.PartitionProducerState::activeProducers)
                    .orElse(List.of())) {
                producer.currentTransactionStartOffset()
                        .ifPresent(offset -> transactions.add(new OpenTransaction(
                                partition,
                                offset,
                                producer.producerId(),
                                producer.producerEpoch(),
                                producer.coordinatorEpoch().orElse(0))));
            }
        }
        return transactions;
    }

    /** Ends those of {@code candidates} that hang. Returns a description of each that it cannot end. */
    Map<OpenTransaction, String> resolveTransactions(Set<OpenTransaction> candidates)
            throws ExecutionException, InterruptedException {
        Map<Long, List<OpenTransaction>> byProducerId =
                candidates.stream().collect(Collectors.groupingBy(OpenTransaction::producerId));
        Map<OpenTransaction, String> errors = new HashMap<>();
        if (candidates.isEmpty()) {
            return errors;
        }
        for (TransactionListing listing : admin.listTransactions(
                        new ListTransactionsOptions().filterProducerIds(byProducerId.keySet()))
                .all()
                .get()) {
            if (transactionalIdPattern.matcher(listing.transactionalId()).matches()) {
                errors.putAll(resolveProducer(
                        listing.transactionalId(),
                        requireNonNullElse(byProducerId.remove(listing.producerId()), List.of())));
            }
        }
        // An unlisted producer may have committed: the list omits the producers of a coordinator that is offline.
        // In the offsets topic, it may also belong to another application.
        byProducerId.values().stream()
                .flatMap(List::stream)
                .filter(transaction -> !transaction.partition().topic().equals(OFFSETS_TOPIC))
                .forEach(transaction -> errors.put(transaction, describeUnknownOutcome(transaction)));
        return errors;
    }

    /** The future completes once no completed transaction of {@code transactionalId} is open in any partition. */
    Future<?> verifyMarkers(String transactionalId) {
        return startVerification(transactionalId, () -> describeLeaders().keySet());
    }

    /** Like {@link #verifyMarkers(String)}, for {@code partitions} and the group's partition of the offsets topic. */
    Future<?> verifyMarkers(String transactionalId, Set<TopicPartition> partitions) {
        List<TopicPartition> checkedPartitions =
                Stream.concat(partitions.stream(), offsetsPartitions.stream()).toList();
        return startVerification(transactionalId, () -> checkedPartitions);
    }

    private Future<?> startVerification(String transactionalId, Callable<Collection<TopicPartition>> partitions) {
        return executor.submit(() -> {
            for (long delayMillis = MIN_DELAY_MILLIS; ; delayMillis = Math.min(2 * delayMillis, MAX_DELAY_MILLIS)) {
                Thread.sleep(delayMillis);
                try {
                    if (tryVerify(transactionalId, partitions.call())) {
                        return null;
                    }
                } catch (ExecutionException _) {
                    // Retry. The health check reports unavailable brokers, and PartitionMonitor a stalled partition.
                }
            }
        });
    }

    private boolean tryVerify(String transactionalId, Collection<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        TransactionDescription state = describeTransaction(transactionalId).orElse(null);
        if (state == null) {
            return true;
        }
        if (state.state() == TransactionState.PREPARE_COMMIT || state.state() == TransactionState.PREPARE_ABORT) {
            return false;
        }
        List<OpenTransaction> hanging = listOpenTransactions(partitions).stream()
                .filter(transaction -> transaction.producerId() == state.producerId()
                        && transaction.getOutcome(state) != Outcome.PENDING)
                .toList();
        if (!hanging.isEmpty()) {
            resolveProducer(transactionalId, hanging);
        }
        return hanging.isEmpty();
    }

    /** A transaction hangs if it is open both before and after the coordinator reports it as complete. */
    private Map<OpenTransaction, String> resolveProducer(String transactionalId, List<OpenTransaction> candidates)
            throws ExecutionException, InterruptedException {
        Optional<TransactionDescription> state = describeTransaction(transactionalId);
        Set<OpenTransaction> transactions = listOpenTransactions(Lists.map(candidates, OpenTransaction::partition));
        transactions.retainAll(candidates);
        Map<OpenTransaction, String> errors = new HashMap<>();
        List<OpenTransaction> deniedAborts = new ArrayList<>();
        for (OpenTransaction transaction : transactions) {
            Outcome outcome = state.map(transaction::getOutcome).orElse(Outcome.UNKNOWN);
            try {
                switch (outcome) {
                    case PENDING -> {}
                    case UNKNOWN -> errors.put(transaction, describeUnknownOutcome(transaction));
                    case COMMIT -> writeMarker(transaction, TransactionResult.COMMIT);
                    case ABORT -> writeMarker(transaction, TransactionResult.ABORT);
                }
            } catch (IOException | KafkaException exception) {
                errors.put(transaction, describeWriteError(transaction, outcome, exception));
                if (outcome == Outcome.ABORT && exception instanceof AuthorizationException) {
                    deniedAborts.add(transaction);
                }
            }
        }
        if (!deniedAborts.isEmpty()) {
            try {
                markerWriter.abortWithPadding(transactionalId, Lists.map(deniedAborts, OpenTransaction::partition));
                deniedAborts.forEach(errors::remove);
                deniedAborts.forEach(transaction -> logMarker(transaction, TransactionResult.ABORT));
            } catch (ExecutionException | TimeoutException | KafkaException exception) {
                deniedAborts.forEach(transaction ->
                        errors.put(transaction, describeWriteError(transaction, Outcome.ABORT, exception)));
            }
        }
        return errors;
    }

    private void writeMarker(OpenTransaction transaction, TransactionResult result)
            throws ExecutionException, InterruptedException, IOException {
        Node leader = describeLeaders()
                .getOrDefault(transaction.partition(), Optional.empty())
                .orElseThrow(() -> new IOException("the partition has no leader"));
        markerWriter.writeMarker(transaction, result, leader);
        logMarker(transaction, result);
    }

    private void logMarker(OpenTransaction transaction, TransactionResult result) {
        logger.warn(
                "Wrote the {} marker that Kafka omitted for the transaction at offset {} of {}.",
                result,
                transaction.startOffset(),
                TopicLayout.formatPartition(transaction.partition()));
    }

    private String describeUnknownOutcome(OpenTransaction transaction) {
        return "the transaction at offset " + transaction.startOffset()
                + " has no marker, and its coordinator does not have its outcome. To discard its records, run "
                + transaction.formatAbortCommand(clientSettings.bootstrapServers());
    }

    private String describeWriteError(OpenTransaction transaction, Outcome outcome, Exception exception) {
        return "the " + outcome + " marker of the transaction at offset " + transaction.startOffset()
                + " is missing and cannot be written (" + KafkaClients.describeError(exception) + "). "
                + (outcome == Outcome.ABORT
                        ? "Run " + transaction.formatAbortCommand(clientSettings.bootstrapServers())
                        : "Writing it requires the Alter permission on the Kafka cluster. Do not abort it");
    }

    private Optional<TransactionDescription> describeTransaction(String transactionalId)
            throws ExecutionException, InterruptedException {
        return getIfAccessible(
                admin.describeTransactions(List.of(transactionalId)).description(transactionalId));
    }

    /** Returns empty if the resource does not exist, or if this client has no permission to describe it. */
    private static <T> Optional<T> getIfAccessible(KafkaFuture<T> future)
            throws ExecutionException, InterruptedException {
        try {
            return Optional.of(future.get());
        } catch (ExecutionException exception) {
            if (exception.getCause() instanceof AuthorizationException
                    || exception.getCause() instanceof UnknownTopicOrPartitionException
                    || exception.getCause() instanceof TransactionalIdNotFoundException) {
                return Optional.empty();
            }
            throw exception;
        }
    }

    /** Fails the verifications in progress. */
    @Override
    public void close() {
        executor.shutdownNow();
    }
}
