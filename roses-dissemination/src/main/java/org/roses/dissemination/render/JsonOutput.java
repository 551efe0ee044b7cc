package org.roses.dissemination.render;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** The generator setup that the two JSON formats share. */
final class JsonOutput {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .rootValueSeparator("")
            .build();

    private JsonOutput() {}

    /**
     * Runs {@code contentWriter} on a generator for {@code out}. An {@link IOException} of the stream is rethrown
     * unwrapped.
     */
    static void writeJson(OutputStream out, Consumer<JsonGenerator> contentWriter) throws IOException {
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), out)) {
            contentWriter.accept(json);
        } catch (JacksonIOException failure) {
            throw failure.getCause();
        }
    }
}
