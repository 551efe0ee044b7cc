package org.roses.cluster.worker;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.Stores;
import org.roses.cluster.catalog.Sequencer;
import org.roses.cluster.kafka.PartitionProcessor;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.operator.OperatorTask;
import org.roses.cluster.source.SourceTask;

/** Builds the Kafka Streams topology. Queries are data, so the topology never changes. */
final class TopologyFactory {
    private TopologyFactory() {}

    static Topology createTopology(
            TopicLayout layout,
            Supplier<Sequencer> sequencerFactory,
            Supplier<SourceTask> sourceTaskFactory,
            Supplier<OperatorTask> operatorTaskFactory) {
        Topology topology = new Topology();
        addStage(topology, layout, Topic.COMMANDS, sequencerFactory::get, List.of(Topic.CATALOG, Topic.RESULTS));
        addStage(
                topology,
                layout,
                Topic.POLLS,
                sourceTaskFactory::get,
                List.of(Topic.COMMANDS, Topic.POLLS, Topic.OPERATORS, Topic.RESULTS));
        addStage(topology, layout, Topic.OPERATORS, operatorTaskFactory::get, List.of(Topic.RESULTS));
        return topology;
    }

    @SuppressWarnings("removal") // The deprecated method is the only abstract method of a partitioner.
    private static void addStage(
            Topology topology,
            TopicLayout layout,
            Topic inputTopic,
            ProcessorSupplier<String, byte[], String, byte[]> processorSupplier,
            List<Topic> outputTopics) {
        String name = PartitionProcessor.getProcessorName(inputTopic);
        topology.addSource(
                        "from-" + name,
                        new StringDeserializer(),
                        new ByteArrayDeserializer(),
                        layout.getTopicName(inputTopic))
                .addProcessor(name, processorSupplier, "from-" + name)
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray()),
                        name);
        for (Topic outputTopic : outputTopics) {
            topology.addSink(
                    PartitionProcessor.getSinkName(inputTopic, outputTopic),
                    layout.getTopicName(outputTopic),
                    new StringSerializer(),
                    new ByteArraySerializer(),
                    (topic, key, value, partitionCount) ->
                            Optional.of(Set.of(partitionCount == 1 ? 0 : Integer.parseInt(key))),
                    name);
        }
    }
}
