package org.roses.dissemination.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerException;

/**
 * The program of a {@link StylesheetProcess}. It writes one byte when it is ready. A request is two frames, the
 * stylesheet and its input. A response is a content type and the output, or an empty frame and an error message.
 */
final class StylesheetProcessMain {
    static final int OUT_OF_MEMORY_EXIT_CODE = 3;

    // XSLT 1.0 loops by recursion.
    private static final int STACK_BYTES = 64 << 20;
    private static final int MAX_CACHED_STYLESHEETS = 32;
    private static final int MAX_MESSAGE_LENGTH = 2_000;
    private static final byte[] WARM_UP_STYLESHEET =
            "<a xmlns:x='http://www.w3.org/1999/XSL/Transform' x:version='1.0'><x:value-of select='*'/></a>"
                    .getBytes(UTF_8);

    private final DataOutputStream output =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final SequencedMap<ByteBuffer, Templates> templatesByText = new LinkedHashMap<>();

    /** The main thread keeps reading, so that the process ends with its parent even during a transformation. */
    void main() throws TransformerException {
        System.setOut(System.err);
        Executor executor = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().daemon().stackSize(STACK_BYTES).factory());
        Thread.setDefaultUncaughtExceptionHandler((_, _) -> Runtime.getRuntime().halt(1));
        // Class loading must not count against the timeout of the first request.
        var _ = XsltProcessor.transformXml(XsltProcessor.compileTemplates(WARM_UP_STYLESHEET), WARM_UP_STYLESHEET);
        try {
            output.write(0);
            output.flush();
            DataInputStream input = new DataInputStream(System.in);
            while (true) {
                byte[] text = readFrame(input);
                byte[] xml = readFrame(input);
                executor.execute(() -> handleRequest(text, xml));
            }
        } catch (IOException _) {
            Runtime.getRuntime().halt(0);
        }
    }

    static byte[] readFrame(DataInputStream input) throws IOException {
        byte[] frame = new byte[input.readInt()];
        input.readFully(frame);
        return frame;
    }

    static void writeFrames(DataOutputStream output, byte[] first, byte[] second) throws IOException {
        for (byte[] frame : new byte[][] {first, second}) {
            output.writeInt(frame.length);
            output.write(frame);
        }
        output.flush();
    }

    private void handleRequest(byte[] text, byte[] xml) {
        try {
            try {
                DeliveryPayload payload = XsltProcessor.transformXml(getTemplates(text), xml);
                writeFrames(output, payload.contentType().getBytes(UTF_8), payload.bytes());
            } catch (TransformerException failure) {
                String message = String.valueOf(failure.getMessage());
                writeFrames(
                        output,
                        new byte[0],
                        message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH))
                                .getBytes(UTF_8));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Templates getTemplates(byte[] text) throws TransformerException {
        ByteBuffer key = ByteBuffer.wrap(text);
        Templates cached = templatesByText.get(key);
        Templates templates = cached != null ? cached : XsltProcessor.compileTemplates(text);
        templatesByText.putLast(key, templates);
        if (templatesByText.size() > MAX_CACHED_STYLESHEETS) {
            templatesByText.pollFirstEntry();
        }
        return templates;
    }
}
