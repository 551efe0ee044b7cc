package org.roses.dissemination.render;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Content that can be written to a stream. */
public interface Writable {
    void writeTo(OutputStream out) throws IOException;

    static byte[] toBytes(Writable writable) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(1_024);
        try {
            writable.writeTo(out);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return out.toByteArray();
    }
}
