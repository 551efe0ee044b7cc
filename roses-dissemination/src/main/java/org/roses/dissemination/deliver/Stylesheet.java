package org.roses.dissemination.deliver;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import javax.xml.transform.TransformerException;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Settings;
import org.roses.core.text.VisibleText;
import org.roses.dissemination.dispatch.DeliveryRejectedException;

/**
 * The content of an XSLT 1.0 file. The permits of a run keep a stylesheet that never ends from occupying more than one
 * process. Thread-safe.
 */
final class Stylesheet {
    private static final int MAX_FILE_BYTES = 1 << 20;
    // Keyed by file content, so that an edit takes effect with the next delivery.
    private static final Cache<ByteBuffer, RunState> STATES_BY_TEXT =
            Caffeine.newBuilder().maximumSize(256).build();
    private static final Semaphore PROCESS_PERMITS =
            new Semaphore(Math.max(4, Runtime.getRuntime().availableProcessors()), true);
    // Shared by all stylesheets whose last run exceeded a limit.
    private static final Semaphore OVER_LIMIT_PERMIT = new Semaphore(1, true);

    private final Location.File file;
    private final byte[] text;
    private final RunState state;

    /** The state of a stylesheet that compiles. {@code exceededLimit} is guarded by {@code permit}. */
    private static final class RunState {
        private final Semaphore permit = new Semaphore(1, true);
        private boolean exceededLimit;
    }

    private Stylesheet(Location.File file, byte[] text) {
        this.file = file;
        this.text = text;
        this.state = STATES_BY_TEXT.get(ByteBuffer.wrap(text), _ -> validateText(file, text));
    }

    /**
     * Reads and validates the stylesheet in {@code file}.
     *
     * @throws RosesException with the cause, if the file is unreadable or invalid
     */
    static Stylesheet readFile(Location.File file) {
        try (InputStream stream = Files.newInputStream(file.path())) {
            byte[] text = stream.readNBytes(MAX_FILE_BYTES + 1);
            if (text.length > MAX_FILE_BYTES) {
                throw new RosesException("the stylesheet " + file + " is larger than 1 MB");
            }
            return new Stylesheet(file, text);
        } catch (IOException failure) {
            throw new RosesException(
                    "the stylesheet " + file + " cannot be read: " + RosesException.getReason(failure), failure);
        }
    }

    /** Transforms {@code xml} within the limits of {@code settings}. An interrupt ends the run. */
    DeliveryPayload apply(byte[] xml, Settings settings) throws InterruptedException {
        List<Semaphore> heldPermits = new ArrayList<>();
        try {
            acquirePermit(state.permit, heldPermits);
            if (state.exceededLimit) {
                acquirePermit(OVER_LIMIT_PERMIT, heldPermits);
            }
            acquirePermit(PROCESS_PERMITS, heldPermits);
            DeliveryPayload payload = StylesheetProcess.transformXml(text, xml, settings);
            state.exceededLimit = false;
            return payload;
        } catch (TransformerException failure) {
            // The stylesheet compiled, so it may succeed on other items.
            throw createRejection(failure, DeliveryRejectedException.Kind.CONTENT);
        } catch (StylesheetProcess.LimitExceededException failure) {
            state.exceededLimit = true;
            throw createRejection(failure, DeliveryRejectedException.Kind.RESOURCE_LIMIT);
        } catch (IOException failure) {
            throw new RosesException(
                    "the process that runs the stylesheet " + file + " failed: " + failure.getMessage(), failure);
        } finally {
            heldPermits.forEach(Semaphore::release);
        }
    }

    private static void acquirePermit(Semaphore semaphore, List<Semaphore> heldPermits) throws InterruptedException {
        semaphore.acquire();
        heldPermits.add(semaphore);
    }

    private DeliveryRejectedException createRejection(Exception failure, DeliveryRejectedException.Kind kind) {
        return new DeliveryRejectedException("the stylesheet " + file + " failed: " + formatError(failure), kind);
    }

    private static RunState validateText(Location.File file, byte[] text) {
        try {
            var _ = XsltProcessor.compileTemplates(text);
            return new RunState();
        } catch (TransformerException failure) {
            throw new RosesException(
                    "the stylesheet " + file + " cannot be compiled as XSLT 1.0: " + formatError(failure), failure);
        }
    }

    private static String formatError(Exception failure) {
        return VisibleText.truncate(VisibleText.collapseWhitespace(String.valueOf(failure.getMessage())), 300)
                .replaceAll("(?:[a-z]+\\.)+\\w+(?:Exception|Error): |\\.+$", "");
    }
}
