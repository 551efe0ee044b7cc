package org.roses.cluster.kafka;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.core.RosesException;

/**
 * Processes one partition of one stage of the topology. The state store has the position in the input, because brokers
 * delete the offsets of an idle consumer group, which then consumes the input from the beginning.
 */
@SuppressWarnings("NullAway.Init") // Kafka Streams calls init() first.
public abstract class PartitionProcessor implements Processor<String, byte[], String, byte[]> {
    /** A transaction must end well before its timeout, so long-running work is split into time slices. */
    private static final Duration TIME_SLICE = Duration.ofMillis(200);

    private static final Duration TIME_SLICE_INTERVAL = Duration.ofMillis(10);

    static final StateKey POSITION_KEY = StateKey.of('O');
    private static final StateKey FRAGMENTS = StateKey.of('F');

    private final Topic inputTopic;
    private final Clock clock;
    private ProcessorContext<String, byte[]> context;
    private TaskStateStore stateStore;
    private InputPosition position;
    private @Nullable Cancellable timeSlicePunctuator;
    private @Nullable Cancellable minutePunctuator;
    private boolean hasConsumed;
    private Map<Integer, Long> stepCounts = new HashMap<>();
    private long stepCount;

    /** The timestamp identifies the records of a topic that was created again, whose offsets restart at 0. */
    private record InputPosition(long offset, long maxTimestamp) {}

    protected PartitionProcessor(Topic inputTopic, Clock clock) {
        this.inputTopic = inputTopic;
        this.clock = clock;
    }

    /** Returns the name of the processor and state store of the stage that consumes {@code inputTopic}. */
    public static String getProcessorName(Topic inputTopic) {
        return inputTopic.name().toLowerCase(Locale.ROOT);
    }

    public static String getSinkName(Topic inputTopic, Topic outputTopic) {
        return getProcessorName(inputTopic) + "-to-" + getProcessorName(outputTopic);
    }

    /** May be called again after {@link #releaseState}. {@code stateStore} then holds the last committed state. */
    protected abstract void open(TaskStateStore stateStore);

    protected void releaseState() {}

    protected abstract void processMessage(MessageSerde.Message message, long offset);

    /** Performs one small unit of background work. Called after each {@link #scheduleSteps}, and once per minute. */
    protected StepResult runStep() {
        return StepResult.IDLE;
    }

    /** Determines when {@link #runStep} is called again. */
    public enum StepResult {
        CONTINUE,
        RETRY_LATER,
        IDLE
    }

    @Override
    public final void init(ProcessorContext<String, byte[]> processorContext) {
        context = processorContext;
        stateStore = new TaskStateStore(context.getStateStore(getProcessorName(inputTopic)));
        position = stateStore.get(POSITION_KEY, InputPosition.class).orElse(new InputPosition(-1, 0));
        open(stateStore);
        minutePunctuator =
                context.schedule(Duration.ofMinutes(1), PunctuationType.WALL_CLOCK_TIME, _ -> scheduleSteps());
    }

    @Override
    public final void process(Record<String, byte[]> record) {
        hasConsumed = true;
        RecordMetadata metadata = context.recordMetadata().orElseThrow();
        if (metadata.offset() > position.offset || record.timestamp() > position.maxTimestamp) {
            position = new InputPosition(metadata.offset(), Math.max(position.maxTimestamp, record.timestamp()));
            stateStore.put(POSITION_KEY, position);
            processBytes(record.value(), metadata);
        }
    }

    @Override
    public final void close() {
        cancelSteps();
        hasConsumed = false;
        if (minutePunctuator != null) {
            minutePunctuator.cancel();
            releaseState();
        }
    }

    /** While steps are scheduled, {@code stepCounts} has a count for this partition that rises with progress. */
    final void setStepCounts(Map<Integer, Long> stepCounts) {
        this.stepCounts = stepCounts;
    }

    protected final int getPartition() {
        return context.taskId().partition();
    }

    /**
     * Only a transaction that commits an offset is fenced, so nothing is scheduled until the task has consumed a
     * record.
     */
    protected final void scheduleSteps() {
        if (timeSlicePunctuator == null && hasConsumed) {
            timeSlicePunctuator =
                    context.schedule(TIME_SLICE_INTERVAL, PunctuationType.WALL_CLOCK_TIME, _ -> runTimeSlice());
            stepCounts.put(getPartition(), ++stepCount);
        }
    }

    /** Sends {@code message} to a single-partition topic. */
    protected final void sendMessage(Topic outputTopic, MessageSerde.Message message) {
        sendMessage(outputTopic, 0, message);
    }

    protected final void sendMessage(Topic outputTopic, int partition, MessageSerde.Message message) {
        Fragment.toRecordValues(MessageSerde.serialize(message), clock.millis())
                .forEach(value -> sendRecord(outputTopic, Integer.toString(partition), value));
    }

    /** For a multi-partition topic, {@code key} is the partition number. A null {@code value} is a tombstone. */
    protected final void sendRecord(Topic outputTopic, String key, byte @Nullable [] value) {
        context.forward(new Record<>(key, value, context.currentSystemTimeMs()), getSinkName(inputTopic, outputTopic));
    }

    /** Returns the exception for a message that does not belong in this stage's topic. */
    protected final RosesException createUnexpectedMessageException(MessageSerde.Message message) {
        return new RosesException("partition " + getPartition() + " of the " + getProcessorName(inputTopic)
                + " topic has an unexpected " + message.getClass().getSimpleName() + " record");
    }

    private void processBytes(byte[] bytes, RecordMetadata metadata) {
        MessageSerde.Message message = MessageSerde.deserialize(
                bytes, MessageSerde.Message.class, metadata.topic(), metadata.partition(), metadata.offset());
        if (message instanceof Fragment fragment) {
            addFragment(fragment).ifPresent(assembled -> processBytes(assembled, metadata));
        } else {
            processMessage(message, metadata.offset());
        }
    }

    /** Returns the message that {@code fragment} completes. A transaction may end between two fragments. */
    private Optional<byte[]> addFragment(Fragment fragment) {
        StateKey prefix = FRAGMENTS.appendLong(fragment.time()).appendLong(fragment.messageId());
        if (!fragment.last()) {
            stateStore.putBytes(prefix.appendInt(fragment.index()), fragment.bytes());
            return Optional.empty();
        }
        Optional<byte[]> message = fragment.assembleMessage(index -> stateStore.getBytes(prefix.appendInt(index)));
        stateStore.listKeys(prefix).forEach(stateStore::delete);
        stateStore
                .queryKeys(FRAGMENTS, FRAGMENTS.appendLong(fragment.getExpiryCutoff()), false, Stream::toList)
                .forEach(stateStore::delete);
        return message;
    }

    private void runTimeSlice() {
        long deadlineNanos = System.nanoTime() + TIME_SLICE.toNanos();
        StepResult result;
        do {
            result = runStep();
            if (result == StepResult.CONTINUE) {
                stepCounts.put(getPartition(), ++stepCount);
            }
        } while (result == StepResult.CONTINUE && System.nanoTime() < deadlineNanos);
        if (result == StepResult.IDLE) {
            cancelSteps();
        }
    }

    private void cancelSteps() {
        if (timeSlicePunctuator != null) {
            timeSlicePunctuator.cancel();
            stepCounts.remove(getPartition());
            timeSlicePunctuator = null;
        }
    }
}
