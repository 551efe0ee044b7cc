package org.roses.cluster.kafka;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.roses.cluster.message.MessageSerde;
import org.roses.core.Lists;

/** Runs partition 0 of one processor on a {@link TopologyTestDriver}. Its output never becomes its input. */
public final class ProcessorDriver implements AutoCloseable {
    private final TopologyTestDriver driver;
    private final TestInputTopic<String, byte[]> input;

    /** Replaces its delegate on a record without a value, and keeps the state store. */
    private static final class RestartableProcessor implements Processor<String, byte[], String, byte[]> {
        private final Supplier<? extends PartitionProcessor> factory;
        private ProcessorContext<String, byte[]> context;
        private PartitionProcessor delegate;

        RestartableProcessor(Supplier<? extends PartitionProcessor> factory) {
            this.factory = factory;
        }

        @Override
        public void init(ProcessorContext<String, byte[]> processorContext) {
            context = processorContext;
            delegate = factory.get();
            delegate.init(context);
        }

        @Override
        public void process(Record<String, byte[]> record) {
            if (record.value() == null) {
                close();
                init(context);
            } else {
                delegate.process(record);
            }
        }

        @Override
        public void close() {
            delegate.close();
        }
    }

    public ProcessorDriver(Topic inputTopic, Path directory, Supplier<? extends PartitionProcessor> factory) {
        String name = PartitionProcessor.getProcessorName(inputTopic);
        Topology topology = new Topology()
                .addSource("source", new StringDeserializer(), new ByteArrayDeserializer(), "input")
                .addProcessor(name, () -> new RestartableProcessor(factory), "source")
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                Stores.inMemoryKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray()),
                        name);
        for (Topic topic : Topic.values()) {
            String sinkName = PartitionProcessor.getSinkName(inputTopic, topic);
            topology.addSink(sinkName, topic.name(), new StringSerializer(), new ByteArraySerializer(), name);
        }
        Properties config = new Properties();
        config.putAll(Map.of(
                "application.id", name, "state.dir", directory.resolve(name).toString()));
        this.driver = new TopologyTestDriver(topology, config);
        this.input = driver.createInputTopic("input", new StringSerializer(), new ByteArraySerializer());
    }

    public void sendMessage(MessageSerde.Message message) {
        input.pipeInput(MessageSerde.serialize(message));
    }

    /** Continues with a new processor on the same stored state, as the next owner of the partition does. */
    public void restartProcessor() {
        input.pipeInput((byte[]) null);
    }

    /** Runs one time slice of the processor's background steps, if they are scheduled. */
    public void runTimeSlice() {
        driver.advanceWallClockTime(Duration.ofMillis(10));
    }

    /** Returns the unread records of {@code topic}. */
    public List<KeyValue<String, byte[]>> readRecords(Topic topic) {
        return driver.createOutputTopic(topic.name(), new StringDeserializer(), new ByteArrayDeserializer())
                .readKeyValuesToList();
    }

    /** Returns the unread messages of {@code topic}. */
    public List<MessageSerde.Message> readMessages(Topic topic) {
        return Lists.map(
                readRecords(topic), record -> MessageSerde.deserialize(record.value, MessageSerde.Message.class));
    }

    /** Like {@link #readMessages(Topic)}, but discards the messages of other types. */
    public <T> List<T> readMessages(Topic topic, Class<T> type) {
        return readMessages(topic).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    @Override
    public void close() {
        driver.close();
    }
}
