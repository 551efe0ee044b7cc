package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.source.SourceState;
import org.roses.store.ItemCodec;
import org.roses.store.SourceStateCodec;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.dataformat.cbor.CBORFactory;
import tools.jackson.dataformat.cbor.CBORMapper;
import tools.jackson.dataformat.cbor.CBORWriteFeature;

/** Serializes records as CBOR. Items and source states are embedded in the store's binary format. */
public final class MessageSerde {
    /** The maximum size of a message, which bounds a node's memory use. Kafka stores a large one as {@link Fragment}s. */
    public static final int MAX_MESSAGE_BYTES = 96 << 20;

    private static final int TARGET_MESSAGE_BYTES = 4 << 20;
    private static final ObjectMapper MAPPER = createMapper();

    private MessageSerde() {}

    /** A record that is serialized with its type name. Jackson finds the types through the sealed hierarchy. */
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    public sealed interface Message
            permits CatalogRecord,
                    CatalogCommand,
                    SourceMessage,
                    OperatorMessage,
                    ResultLogRecord,
                    VersionBarrier,
                    Fragment {}

    @SuppressWarnings("ArrayRecordComponent") // These records are never compared.
    private record FlatMatchResult(@JsonProperty("lists") int[] resultSetIds, List<FlatJoin> joins) {
        static FlatMatchResult of(MatchResult result) {
            List<FlatJoin> joins = new ArrayList<>();
            result.feedIdsByJoinMatch().forEach((match, ids) -> joins.add(new FlatJoin(match, ids.toIntArray())));
            return new FlatMatchResult(result.feedIds(), joins);
        }

        MatchResult toMatchResult() {
            return new MatchResult(
                    resultSetIds,
                    joins.stream()
                            .collect(Collectors.toMap(FlatJoin::joinMatch, join -> IntList.of(join.resultSetIds))));
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record FlatJoin(
            @JsonProperty("joined") JoinMatch joinMatch,
            @JsonProperty("lists") int[] resultSetIds) {}

    public static byte[] serialize(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    /** Deserializes a value from a store. */
    public static <T> T deserialize(byte[] bytes, Class<T> type) {
        return deserialize(bytes, type, () -> "a stored value");
    }

    /** {@code bytes} is the value of {@code record}, or the message that {@code record} is a part of. */
    public static <T> T deserialize(byte[] bytes, Class<T> type, ConsumerRecord<?, ?> record) {
        return deserialize(bytes, type, record.topic(), record.partition(), record.offset());
    }

    public static <T> T deserialize(byte[] bytes, Class<T> type, String topic, int partition, long offset) {
        return deserialize(
                bytes, type, () -> "the record at offset " + offset + " of topic " + topic + " partition " + partition);
    }

    private static <T> T deserialize(byte[] bytes, Class<T> type, Supplier<String> location) {
        try {
            return MAPPER.readValue(bytes, type);
        } catch (JacksonException exception) {
            throw new RosesException(
                    "this version of ROSES cannot deserialize " + location.get() + " (type "
                            + readTypeName(bytes).orElse(type.getSimpleName()) + ", " + bytes.length
                            + " bytes). Upgrade this node",
                    exception);
        }
    }

    private static Optional<String> readTypeName(byte[] bytes) {
        try {
            return MAPPER.readTree(bytes).path("@type").stringValueOpt();
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }

    /**
     * Splits {@code values} into chunks of about {@link #TARGET_MESSAGE_BYTES}. An empty list yields one empty chunk.
     */
    public static <T> List<List<T>> splitBySize(List<T> values, ToLongFunction<T> sizeEstimator) {
        List<List<T>> chunks = new ArrayList<>();
        int startIndex = 0;
        long chunkBytes = 0;
        for (int index = 0; index < values.size(); index++) {
            if (chunkBytes >= TARGET_MESSAGE_BYTES) {
                chunks.add(values.subList(startIndex, index));
                startIndex = index;
                chunkBytes = 0;
            }
            chunkBytes += sizeEstimator.applyAsLong(values.get(index));
        }
        chunks.add(values.subList(startIndex, values.size()));
        return chunks;
    }

    /** Returns an approximate upper bound of the serialized size in bytes. */
    public static long estimateSize(StreamItem item) {
        return 2 * item.estimateBytes();
    }

    /** Returns an approximate upper bound of the serialized size in bytes. */
    public static long estimateSize(MatchResult matchResult) {
        return 100
                + 5L * matchResult.feedIds().length
                + matchResult.feedIdsByJoinMatch().entrySet().stream()
                        .mapToLong(join -> 100L * (1 + join.getKey().matches().size())
                                + 5L * join.getValue().size())
                        .sum();
    }

    private static ObjectMapper createMapper() {
        SimpleModule module = new SimpleModule();
        registerConversion(module, Item.class, byte[].class, ItemCodec::writeVersion1, ItemCodec::read);
        registerConversion(module, FeedMetadata.class, byte[].class, ItemCodec::write, ItemCodec::readMetadata);
        registerConversion(module, SourceState.class, byte[].class, SourceStateCodec::write, SourceStateCodec::read);
        registerConversion(module, Identifier.class, String.class, Identifier::getKey, Identifier::ofKey);
        registerConversion(
                module, MatchResult.class, FlatMatchResult.class, FlatMatchResult::of, FlatMatchResult::toMatchResult);
        return CBORMapper.builder(CBORFactory.builder()
                        .enable(CBORWriteFeature.LENIENT_UTF_ENCODING)
                        // Every record that was written must be readable, or log consumption would stall on it.
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxNameLength(MAX_MESSAGE_BYTES)
                                .maxStringLength(MAX_MESSAGE_BYTES)
                                .build())
                        .build())
                .addModule(module)
                .addMixIns(StoredNames.MIX_INS)
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .build();
    }

    private static <A, B> void registerConversion(
            SimpleModule module, Class<A> type, Class<B> storedType, Function<A, B> encoder, Function<B, A> decoder) {
        module.addSerializer(type, new ValueSerializer<>() {
            @Override
            public void serialize(A value, JsonGenerator generator, SerializationContext context) {
                context.writeValue(generator, encoder.apply(value));
            }
        });
        module.addDeserializer(type, new ValueDeserializer<A>() {
            @Override
            public A deserialize(JsonParser parser, DeserializationContext context) {
                return decoder.apply(context.readValue(parser, storedType));
            }
        });
    }
}
