package org.roses.dissemination.deliver;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Subscription;
import org.roses.core.settings.Settings;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/** Renders the deliveries of one subscription, one at a time. Any thread may cancel it. */
final class PayloadRenderer {
    private final Subscription subscription;
    private final Settings settings;
    // The fields below are guarded by this renderer's lock.
    private @Nullable Thread stylesheetThread;
    private boolean cancelled;

    PayloadRenderer(Subscription subscription, Settings settings) {
        this.subscription = subscription;
        this.settings = settings;
    }

    /**
     * Renders {@code page} in the subscription's format, or in {@code defaultFormat} if it declares none. If the
     * subscription has a stylesheet, the default format is Atom and the stylesheet's output is returned.
     */
    DeliveryPayload renderPage(FeedPage page, OutputFormat defaultFormat) {
        Optional<OutputFormat> declaredFormat = subscription.format().flatMap(OutputFormat::ofExtension);
        if (subscription.stylesheet().isPresent()) {
            return applyStylesheet(
                    subscription.stylesheet().get(),
                    declaredFormat.orElse(OutputFormat.ATOM).renderPage(page));
        }
        OutputFormat format = declaredFormat.orElse(defaultFormat);
        return new DeliveryPayload(format.renderPage(page), format.getContentType());
    }

    /** Ends the current run of the stylesheet, and makes later runs fail. */
    synchronized void cancelStylesheet() {
        cancelled = true;
        if (stylesheetThread != null) {
            stylesheetThread.interrupt();
        }
    }

    private DeliveryPayload applyStylesheet(Location.File file, byte[] xml) {
        Stylesheet stylesheet = Stylesheet.readFile(file);
        try {
            beginRun();
            return stylesheet.apply(xml, settings);
        } catch (InterruptedException failure) {
            throw new RosesException("the stylesheet " + file + " was cancelled", failure);
        } finally {
            endRun();
        }
    }

    private synchronized void beginRun() throws InterruptedException {
        if (cancelled) {
            throw new InterruptedException();
        }
        stylesheetThread = Thread.currentThread();
    }

    /** An interrupt that came too late for the run must not affect the I/O that follows it. */
    private synchronized void endRun() {
        stylesheetThread = null;
        var _ = Thread.interrupted();
    }
}
