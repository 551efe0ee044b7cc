package org.roses.store;

import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.SourceState;

/** The binary encoding of a source's state: the components in record order. A change requires a new schema version. */
public final class SourceStateCodec {
    private SourceStateCodec() {}

    public static byte[] write(SourceState state) {
        BinaryWriter writer = new BinaryWriter();
        writer.writeList(state.snapshot().stream().toList(), snapshot -> write(snapshot, writer));
        LongStream.of(state.lastPollTime(), state.lastNewItemTime(), state.retryAfter(), state.failureCount())
                .forEach(writer::writeSigned);
        writer.writeString(state.error());
        ResolvedLocation resolvedLocation = state.resolvedLocation();
        writer.writeString(resolvedLocation.url());
        writer.writeUnsigned(resolvedLocation.discovered() ? 1 : 0);
        writer.writeString(resolvedLocation.redirectUrl());
        writer.writeUnsigned(resolvedLocation.redirectCount());
        writer.writeUnsigned(resolvedLocation.gone() ? 1 : 0);
        PublishRateEstimate publishRate = state.publishRate();
        writer.writeSigned(publishRate.lastPollTime());
        DoubleStream.of(
                        publishRate.longTerm().items(),
                        publishRate.longTerm().days(),
                        publishRate.shortTerm().items(),
                        publishRate.shortTerm().days(),
                        publishRate.peakRate())
                .forEach(value -> writer.writeUnsigned(Double.doubleToLongBits(value)));
        writer.writeUnsigned(publishRate.documentSize());
        writer.writeUnsigned(publishRate.gapCount());
        writer.writeList(state.searchRequests(), requestState -> write(requestState, writer));
        if (state.requestDigest() != 0) {
            writer.writeUnsigned(state.requestDigest());
        }
        return writer.toBytes();
    }

    public static SourceState read(byte[] bytes) {
        BinaryReader reader = new BinaryReader(bytes);
        DoubleSupplier readDouble = () -> Double.longBitsToDouble(reader.readUnsigned());
        Supplier<PublishRateEstimate.DecayingAverage> readAverage =
                () -> new PublishRateEstimate.DecayingAverage(readDouble.getAsDouble(), readDouble.getAsDouble());
        return new SourceState(
                reader.readList(() -> readSnapshot(reader)).stream().findFirst(),
                reader.readSigned(),
                reader.readSigned(),
                reader.readSigned(),
                (int) reader.readSigned(),
                reader.readString(),
                new ResolvedLocation(
                        reader.readString(),
                        reader.readUnsigned() == 1,
                        reader.readString(),
                        reader.readUnsignedInt(),
                        reader.readUnsigned() == 1),
                new PublishRateEstimate(
                        reader.readSigned(),
                        readAverage.get(),
                        readAverage.get(),
                        readDouble.getAsDouble(),
                        reader.readUnsignedInt(),
                        reader.readUnsigned()),
                reader.readList(() -> readRequestState(reader)),
                // Earlier formats end before this component.
                reader.hasRemaining() ? reader.readUnsigned() : 0);
    }

    private static void write(SearchRequestState requestState, BinaryWriter writer) {
        SearchConditionCodec.write(requestState.request().condition(), writer);
        SearchConditionCodec.write(requestState.request().exports(), writer);
        writer.writeString(requestState.request().query());
        writer.writeUnsigned(requestState.active() ? 1 : 0);
        writer.writeSigned(requestState.lastPollTime());
        write(requestState.validators(), writer);
        writer.writeUnsigned(requestState.bodyHash());
        writer.writeUnsigned(requestState.itemCount());
        writer.writeUnsigned(requestState.complete() ? 1 : 0);
        writer.writeList(requestState.newestItemHashes(), writer::writeUnsigned);
    }

    private static SearchRequestState readRequestState(BinaryReader reader) {
        return new SearchRequestState(
                new SearchRequest(
                        SearchConditionCodec.read(reader),
                        SearchConditionCodec.readFields(reader),
                        reader.readString()),
                reader.readUnsigned() == 1,
                reader.readSigned(),
                readValidators(reader),
                reader.readUnsigned(),
                reader.readUnsignedInt(),
                reader.readUnsigned() == 1,
                reader.readList(reader::readUnsigned));
    }

    private static void write(DocumentSnapshot.CacheValidators validators, BinaryWriter writer) {
        writer.writeString(validators.etag());
        writer.writeString(validators.lastModified());
        writer.writeUnsigned(validators.freshness().toSeconds());
    }

    private static DocumentSnapshot.CacheValidators readValidators(BinaryReader reader) {
        return new DocumentSnapshot.CacheValidators(
                reader.readString(), reader.readString(), Duration.ofSeconds(reader.readUnsigned()));
    }

    private static void write(DocumentSnapshot snapshot, BinaryWriter writer) {
        write(snapshot.validators(), writer);
        writer.writeUnsigned(snapshot.bodyHash());
        writer.writeUnsigned(snapshot.parseOptionsDigest());
        writer.writeString(snapshot.title());
        writer.writeString(snapshot.warning());
        writer.writeUnsigned(snapshot.ttl().toSeconds());
        writer.writeList(snapshot.hub().stream().toList(), hub -> {
            writer.writeString(hub.url());
            writer.writeString(hub.topic());
        });
    }

    private static DocumentSnapshot readSnapshot(BinaryReader reader) {
        return new DocumentSnapshot(
                readValidators(reader),
                reader.readUnsigned(),
                reader.readUnsigned(),
                reader.readString(),
                reader.readString(),
                Duration.ofSeconds(reader.readUnsigned()),
                reader.readList(() -> new DocumentSnapshot.Hub(reader.readString(), reader.readString())).stream()
                        .findFirst());
    }
}
