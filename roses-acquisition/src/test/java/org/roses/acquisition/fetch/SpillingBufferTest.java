package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpillingBufferTest {
    private final MemoryBudget memoryBudget = new MemoryBudget(3 << 20);

    private byte[] bufferAndRead(String document) {
        try (SpillingBuffer buffer = new SpillingBuffer(memoryBudget, 32 << 20)) {
            buffer.write(document.getBytes(UTF_8));
            return buffer.readDocument("");
        }
    }

    @Test
    void rejectsDocumentWithManyNodesButAcceptsTextOfSameSize() {
        assertThat(bufferAndRead("x".repeat(400_000))).hasSize(400_000);
        assertThat(bufferAndRead("y".repeat(400_000))).hasSize(400_000);
        assertThatThrownBy(() -> bufferAndRead("<a b=''/> ".repeat(40_000)))
                .hasMessageContaining("too large for this heap");
    }

    @Test
    void readsBackBytesThatSpilledToDisk() {
        byte[] document = new byte[20 << 20];
        new Random(1).nextBytes(document);
        try (SpillingBuffer buffer = new SpillingBuffer(new MemoryBudget(1L << 30), 32 << 20)) {
            buffer.write(Arrays.copyOf(document, 5));
            buffer.write(Arrays.copyOfRange(document, 5, document.length));
            assertThat(Arrays.mismatch(buffer.readDocument(""), document)).isEqualTo(-1);
        }
    }
}
