package org.roses.cluster.source;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.roses.acquisition.polling.Poller;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.source.SourceTable;

/** Publishes the next poll times of this node's sources to the serving nodes. Not thread-safe. */
final class SchedulePublisher implements Runnable {
    private final MessageSender kafka;
    private final Poller poller;
    private final SourceTable sources;
    private Map<Integer, Long> publishedTimes = Map.of();
    private CompletableFuture<Void> lastSend = CompletableFuture.completedFuture(null);

    SchedulePublisher(MessageSender kafka, Poller poller, SourceTable sources) {
        this.kafka = kafka;
        this.poller = poller;
        this.sources = sources;
    }

    /** Sends the poll times that changed since the last run. */
    @Override
    public void run() {
        if (!lastSend.isDone()) {
            return;
        }
        Map<Integer, Long> currentTimes = new HashMap<>();
        poller.getStatuses()
                .forEach(status ->
                        currentTimes.put(sources.getSourceId(status.source().location()), status.nextPollTime()));
        Map<Integer, Long> changedTimes = new HashMap<>(currentTimes);
        changedTimes.entrySet().removeIf(entry -> entry.getValue().equals(publishedTimes.get(entry.getKey())));
        publishedTimes = currentTimes;
        if (!changedTimes.isEmpty()) {
            lastSend = kafka.sendMessage(Topic.RESULTS, 0, new ResultLogRecord.ScheduleUpdate(changedTimes));
        }
    }
}
