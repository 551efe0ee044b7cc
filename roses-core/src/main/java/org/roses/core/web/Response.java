package org.roses.core.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * An HTTP response. The body buffer is shared and must not be modified.
 *
 * @param streamWriter writes a streaming body instead of {@code body}. It is not called for HEAD.
 * @param isEndless whether the streaming body continues until one side closes the connection
 */
public record Response(
        int status,
        Map<String, String> headers,
        ByteBuffer body,
        Optional<Consumer<ResponseStream>> streamWriter,
        boolean isEndless) {
    public Response(int status, Map<String, String> headers, ByteBuffer body) {
        this(status, headers, body, Optional.empty(), false);
    }

    public static Response ofStream(String contentType, Consumer<ResponseStream> streamWriter) {
        return new Response(
                200, Map.of("Content-Type", contentType), ByteBuffer.allocate(0), Optional.of(streamWriter), true);
    }

    /** {@code streamWriter} must call {@link ResponseStream#finish} or {@link ResponseStream#abort}. */
    public static Response ofFiniteStream(String contentType, Consumer<ResponseStream> streamWriter) {
        return new Response(
                200, Map.of("Content-Type", contentType), ByteBuffer.allocate(0), Optional.of(streamWriter), false);
    }

    public static Response of(int status, String contentType, byte[] body) {
        return new Response(status, Map.of("Content-Type", contentType), ByteBuffer.wrap(body));
    }

    /**
     * Creates an uncacheable error response in the common JSON format. Control characters in {@code message} are replaced with
     * spaces.
     */
    public static Response error(int status, String message) {
        String escaped = message.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cc}", " ");
        return of(status, "application/json", ("{\"errors\":[{\"message\":\"" + escaped + "\"}]}\n").getBytes(UTF_8))
                .withHeader("Cache-Control", "no-store");
    }

    public static Response notFound() {
        return error(404, "No resource exists at this URL.");
    }

    static Response methodNotAllowed(Collection<String> allowedMethods) {
        return error(405, "The request method must be " + String.join(" or ", allowedMethods) + ".")
                .withHeader("Allow", String.join(", ", allowedMethods).replace("GET", "GET, HEAD"));
    }

    public Response withHeader(String header, String value) {
        Map<String, String> updatedHeaders = new LinkedHashMap<>(headers);
        updatedHeaders.put(header, value);
        return withHeaders(updatedHeaders);
    }

    /** Returns a copy with only {@code newHeaders}. */
    public Response withHeaders(Map<String, String> newHeaders) {
        return new Response(status, newHeaders, body, streamWriter, isEndless);
    }

    public CompletableFuture<Response> toCompletedFuture() {
        return CompletableFuture.completedFuture(this);
    }
}
