package org.roses.cluster.message;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A part of a serialized message that is too large for one Kafka record. Other senders' records may lie between the
 * fragments of a message, which takes effect at the offset of the last one.
 *
 * @param time when the message was sent
 */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public record Fragment(long time, long messageId, int index, boolean last, byte[] bytes)
        implements MessageSerde.Message {
    /** Leaves room for a key below Kafka's default {@code max.message.bytes} and {@code max.request.size} of 1 MB. */
    public static final int MAX_BYTES = 900_000;

    private static final Duration EXPIRY = Duration.ofDays(7);

    /** Returns the values of the records for a serialized message: {@code message} itself, or its fragments. */
    public static List<byte[]> toRecordValues(byte[] message, long time) {
        if (message.length <= MAX_BYTES) {
            return List.of(message);
        }
        List<byte[]> parts = splitBytes(message);
        long messageId = ThreadLocalRandom.current().nextLong();
        return IntStream.range(0, parts.size())
                .mapToObj(index -> new Fragment(time, messageId, index, index == parts.size() - 1, parts.get(index)))
                .map(MessageSerde::serialize)
                .toList();
    }

    /** Returns at least one part, and none longer than {@link #MAX_BYTES}. */
    public static List<byte[]> splitBytes(byte[] bytes) {
        return bytes.length <= MAX_BYTES
                ? List.of(bytes)
                : IntStream.iterate(0, start -> start < bytes.length, start -> start + MAX_BYTES)
                        .mapToObj(start -> Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + MAX_BYTES)))
                        .toList();
    }

    public static byte[] joinBytes(List<byte[]> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        ByteBuffer buffer =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(buffer::put);
        return buffer.array();
    }

    /**
     * Returns the message that this fragment ends, or empty if {@code findPart} lacks the bytes of an earlier index
     * because Kafka rejected or deleted that record.
     */
    public Optional<byte[]> assembleMessage(IntFunction<Optional<byte[]>> findPart) {
        List<byte[]> parts = new ArrayList<>();
        IntStream.range(0, index).mapToObj(findPart).forEach(part -> part.ifPresent(parts::add));
        parts.add(bytes);
        return parts.size() > index ? Optional.of(joinBytes(parts)) : Optional.empty();
    }

    /** A message that was sent before the returned time and is still incomplete has lost its sender. */
    public long getExpiryCutoff() {
        return time - EXPIRY.toMillis();
    }
}
