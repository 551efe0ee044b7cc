package org.roses.store;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.xml.namespace.QName;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Extension;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.ImpliedConditions;
import org.roses.core.item.Item;
import org.roses.core.item.Markup;
import org.roses.core.item.Origin;
import org.roses.core.text.Body;

/**
 * The binary encoding of items and feed metadata: the components in record order, with the implied conditions only if
 * the item lacks fields. An item starts with a marker and a version byte. Version 1 has neither, and starts with a length, which
 * is never encoded like the marker. A change requires a new version here, and a migration so that older releases refuse it.
 */
public final class ItemCodec {
    private static final int TEXT_TAG = 0;
    private static final int ELEMENT_TAG = 1;

    private static final byte[] VERSION_2 = {(byte) 0x80, 0, 2};
    // Followed by a Zstandard frame that holds an item.
    private static final byte[] COMPRESSED = {(byte) 0x80, 0, 'Z'};
    // Below this size, compression saves too little for its time.
    private static final int MIN_COMPRESSED_BYTES = 640;
    // The index of a format is persisted.
    private static final List<Body.Format> BODY_FORMATS =
            List.of(Body.Format.TEXT, Body.Format.HTML, Body.Format.SANITIZED_HTML);

    private ItemCodec() {}

    static byte[] writeCompressed(Item item) {
        byte[] encoded = write(item);
        if (encoded.length < MIN_COMPRESSED_BYTES) {
            return encoded;
        }
        byte[] frame = ZstdCodec.compress(encoded);
        return ByteBuffer.allocate(COMPRESSED.length + frame.length)
                .put(COMPRESSED)
                .put(frame)
                .array();
    }

    public static byte[] write(Item item) {
        BinaryWriter writer = new BinaryWriter();
        writer.writeRawBytes(VERSION_2);
        return write(item, body -> write(body, writer), writer);
    }

    /** Writes the encoding of the cluster's Kafka records, in which bodies are sanitized. */
    public static byte[] writeVersion1(Item item) {
        BinaryWriter writer = new BinaryWriter();
        return write(item, body -> writeSanitizedBody(body, writer), writer);
    }

    private static byte[] write(Item item, Consumer<Body> bodyWriter, BinaryWriter writer) {
        writer.writeString(item.id());
        writer.writeString(item.title());
        writer.writeString(item.link());
        bodyWriter.accept(item.summary());
        bodyWriter.accept(item.content());
        writer.writeList(item.authors(), writer::writeString);
        writer.writeList(item.categories(), writer::writeString);
        writer.writeList(item.published().stream().toList(), date -> writer.writeSigned(date.toEpochMilli()));
        writer.writeList(item.enclosures(), enclosure -> {
            writer.writeString(enclosure.url());
            writer.writeString(enclosure.type());
            writer.writeUnsigned(enclosure.length());
        });
        writer.writeList(item.extensions(), extension -> write(extension, writer));
        writer.writeString(item.origin().title());
        writer.writeString(item.origin().link());
        if (!item.credit().availableFields().all()) {
            SearchConditionCodec.write(item.credit().availableFields(), writer);
            writer.writeList(
                    List.copyOf(item.credit().conditions()),
                    condition -> SearchConditionCodec.write(condition, writer));
        }
        return writer.toBytes();
    }

    public static Item read(byte[] bytes) {
        BinaryReader reader = new BinaryReader(bytes);
        if (reader.trySkip(COMPRESSED)) {
            return read(ZstdCodec.decompress(bytes, COMPRESSED.length));
        }
        Supplier<Body> bodyReader =
                reader.trySkip(VERSION_2) ? () -> readBody(reader) : () -> readSanitizedBody(reader);
        return new Item(
                reader.readString(),
                reader.readString(),
                reader.readString(),
                bodyReader.get(),
                bodyReader.get(),
                reader.readList(reader::readString),
                reader.readList(reader::readString),
                reader.readList(() -> Instant.ofEpochMilli(reader.readSigned())).stream()
                        .findFirst(),
                reader.readList(() -> new Enclosure(reader.readString(), reader.readString(), reader.readUnsigned())),
                reader.readList(() -> readExtension(reader)),
                new Origin(reader.readString(), reader.readString()),
                reader.hasRemaining()
                        ? new ImpliedConditions(
                                SearchConditionCodec.readFields(reader),
                                Set.copyOf(reader.readList(() -> SearchConditionCodec.read(reader))))
                        : ImpliedConditions.ALL_FIELDS);
    }

    public static byte[] write(FeedMetadata metadata) {
        BinaryWriter writer = new BinaryWriter();
        List.of(metadata.link(), metadata.description(), metadata.language(), metadata.rights(), metadata.imageUrl())
                .forEach(writer::writeString);
        writer.writeList(metadata.extensions(), extension -> write(extension, writer));
        return writer.toBytes();
    }

    public static FeedMetadata readMetadata(byte[] bytes) {
        BinaryReader reader = new BinaryReader(bytes);
        return new FeedMetadata(
                reader.readString(),
                reader.readString(),
                reader.readString(),
                reader.readString(),
                reader.readString(),
                reader.readList(() -> readExtension(reader)));
    }

    private static void write(Body body, BinaryWriter writer) {
        writer.writeUnsigned(BODY_FORMATS.indexOf(body.getFormat()));
        if (body.getFormat() == Body.Format.SANITIZED_HTML) {
            writeSanitizedBody(body, writer);
        } else {
            writer.writeBytes(body.getSource());
        }
    }

    /** The visible text is a list with one element, or with none if the text equals the markup. */
    private static void writeSanitizedBody(Body body, BinaryWriter writer) {
        writer.writeString(body.html());
        writer.writeList(body.text().equals(body.html()) ? List.of() : List.of(body.text()), writer::writeString);
        writer.writeList(body.links(), writer::writeString);
    }

    private static Body readBody(BinaryReader reader) {
        Body.Format format = BODY_FORMATS.get(reader.readUnsignedInt());
        return format == Body.Format.SANITIZED_HTML
                ? readSanitizedBody(reader)
                : Body.ofSource(format, reader.readByteArray());
    }

    private static Body readSanitizedBody(BinaryReader reader) {
        String html = reader.readString();
        return new Body(
                html,
                reader.readList(reader::readString).stream().findFirst().orElse(html),
                reader.readList(reader::readString));
    }

    private static void write(Extension extension, BinaryWriter writer) {
        write(extension.name(), writer);
        writer.writeList(extension.attributes(), attribute -> {
            write(attribute.name(), writer);
            writer.writeString(attribute.value());
        });
        writer.writeList(extension.content(), part -> {
            if (part instanceof Extension child) {
                writer.writeUnsigned(ELEMENT_TAG);
                write(child, writer);
            } else {
                writer.writeUnsigned(TEXT_TAG);
                writer.writeString(part.text());
            }
        });
    }

    private static Extension readExtension(BinaryReader reader) {
        return new Extension(
                readName(reader),
                reader.readList(() -> new Extension.Attribute(readName(reader), reader.readString())),
                reader.<Markup>readList(() -> reader.readUnsigned() == ELEMENT_TAG
                        ? readExtension(reader)
                        : new Markup.Text(reader.readString())));
    }

    private static void write(QName name, BinaryWriter writer) {
        writer.writeString(name.getNamespaceURI());
        writer.writeString(name.getLocalPart());
        writer.writeString(name.getPrefix());
    }

    private static QName readName(BinaryReader reader) {
        return new QName(reader.readString(), reader.readString(), reader.readString());
    }
}
