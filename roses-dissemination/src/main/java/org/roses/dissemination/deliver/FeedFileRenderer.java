package org.roses.dissemination.deliver;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.roses.core.MemoryLimits;
import org.roses.core.RosesException;
import org.roses.core.catalog.Subscription;
import org.roses.core.item.ItemBatches;
import org.roses.core.settings.Settings;
import org.roses.core.web.ServerRequest;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.dissemination.render.Writable;

/** Renders the output file of a file subscription. */
public final class FeedFileRenderer {
    private FeedFileRenderer() {}

    /** Returns the maximum number of newest items that the file contains. */
    public static int getItemLimit(Subscription subscription) {
        return subscription.maxItems().orElse(ServerRequest.DEFAULT_LIMIT);
    }

    /**
     * Writes {@code page} to the subscription's file, unless the content is unchanged. The file extension determines
     * the default format.
     */
    public static void writeFile(FeedPage page, Subscription subscription, Settings settings) {
        writeFile(page, subscription, new PayloadRenderer(subscription, settings));
    }

    static void writeFile(FeedPage page, Subscription subscription, PayloadRenderer renderer) {
        Path file = subscription.getOutputFile().orElseThrow().path();
        FeedPage limitedPage = page.withItemLimit(getItemLimit(subscription));
        Writable content = subscription.stylesheet().isPresent()
                ? applyStylesheet(limitedPage, subscription, renderer)
                : out -> getFormat(subscription).writePage(limitedPage, out);
        if (!hasContent(file, content)) {
            AtomicFile.replaceFile(file, content);
        }
    }

    private static Writable applyStylesheet(FeedPage page, Subscription subscription, PayloadRenderer renderer) {
        if (ItemBatches.estimateBytes(page.items()) > MemoryLimits.STYLESHEET_INPUT_BYTES) {
            throw new RosesException("the " + page.items().size() + " items need more than "
                    + (MemoryLimits.STYLESHEET_INPUT_BYTES >> 20)
                    + " MB of memory, the limit for the input of a stylesheet (lower 'at most')");
        }
        byte[] bytes = renderer.renderPage(page, getFormat(subscription)).bytes();
        return out -> out.write(bytes);
    }

    /** Returns the declared format, otherwise that of the file extension, otherwise Atom. */
    public static OutputFormat getFormat(Subscription subscription) {
        String fileName = subscription.getOutputFile().orElseThrow().path().toString();
        return OutputFormat.ofExtension(subscription.format().orElse(fileName.substring(fileName.lastIndexOf('.') + 1)))
                .orElse(OutputFormat.ATOM);
    }

    /** Renders {@code content} only up to the first difference. */
    private static boolean hasContent(Path file, Writable content) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream existing = new BufferedInputStream(Files.newInputStream(file))) {
            content.writeTo(new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    byte[] expected = existing.readNBytes(length);
                    if (!Arrays.equals(expected, 0, expected.length, bytes, offset, offset + length)) {
                        throw new IOException("The content differs from " + file);
                    }
                }
            });
            return existing.read() < 0;
        } catch (IOException _) {
            return false;
        }
    }
}
