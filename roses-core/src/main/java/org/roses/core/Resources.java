package org.roses.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Reads classpath resources. */
public final class Resources {
    private Resources() {}

    public static String readString(Class<?> anchorClass, String name) {
        return new String(readBytes(anchorClass, name).orElseThrow(), UTF_8);
    }

    public static Optional<byte[]> readBytes(Class<?> anchorClass, String name) {
        try (InputStream input = anchorClass.getResourceAsStream(name)) {
            return input == null ? Optional.empty() : Optional.of(input.readAllBytes());
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }
}
