package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Body;

class CodecTest {
    private static Item createItem(Body summary, Body content) {
        return new Item(
                "urn:a",
                "Title",
                "",
                summary,
                content,
                List.of(),
                List.of(),
                Optional.empty(),
                List.of(),
                List.of(),
                new Origin("", ""));
    }

    @Test
    void storesEachBodyFormatOnceAndCompressed() {
        String html = "<p>Some <a href='https://site.example/'>words</a><script>go()</script>".repeat(100);
        Item item = createItem(Body.ofText("a < b"), Body.ofHtml(html, Optional::of));
        Item sanitizedItem = createItem(new Body("<i>a</i>", "other", List.of("https://b.example/")), Body.NONE);

        assertThat(ItemCodec.write(item).length).isBetween(html.length(), html.length() + 50);
        assertThat(ItemCodec.writeCompressed(item).length).isLessThan(200);
        assertThat(ItemCodec.read(ItemCodec.writeCompressed(item))).isEqualTo(item);
        assertThat(ItemCodec.read(ItemCodec.writeCompressed(item)).content().html())
                .doesNotContain("script");
        assertThat(ItemCodec.read(ItemCodec.writeCompressed(sanitizedItem))).isEqualTo(sanitizedItem);
    }

    @Test
    void readsAndWritesAnItemOfVersion1() {
        byte[] encoded = "\5urn:a\5Title\0\10<i>a</i>\1\1a\1\1L\0\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.UTF_8);

        assertThat(ItemCodec.read(encoded)).isEqualTo(createItem(new Body("<i>a</i>", "a", List.of("L")), Body.NONE));
        assertThat(ItemCodec.writeVersion1(ItemCodec.read(encoded))).isEqualTo(encoded);
    }

    @ParameterizedTest
    @EnumSource
    void restoresPositions(PositionCodec codec) {
        Random random = new Random(1);
        List<StreamPosition> positions = Stream.generate(() -> new StreamPosition(
                        random.nextLong(1L << 42),
                        random.nextLong(-1L << 37, 1L << 37) * (random.nextBoolean() ? 1_000 : 1),
                        random.nextInt(1_000),
                        random.nextLong(1L << 40)))
                .limit(500)
                .toList();

        assertThat(codec.read(codec.write(positions))).isEqualTo(positions);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2_047, 2_048, 4_097, 16_384})
    void restoresEntryLists(int entryCount) {
        int[] expectedEntries = new Random(1)
                .ints(0, 16_384)
                .distinct()
                .limit(entryCount)
                .sorted()
                .toArray();
        char[] entries = new String(expectedEntries, 0, entryCount).toCharArray();

        assertThat(EntryListCodec.read(ByteBuffer.wrap(EntryListCodec.write(entries)))
                        .toArray())
                .isEqualTo(expectedEntries);
    }
}
