package org.roses.core.catalog;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;

/**
 * The delivery target and options for a feed's items.
 *
 * @param format "atom", "rss" or "json", if specified
 */
public record Subscription(
        Identifier feed,
        Target target,
        Optional<Location.File> stylesheet,
        Optional<String> format,
        Optional<Duration> interval,
        OptionalInt maxItems) {
    /** A delivery target. {@code toString} omits secrets. */
    public sealed interface Target {
        /** Returns the keyword that follows {@code output}. */
        default String getChannel() {
            return this instanceof FileTarget ? "file" : this instanceof MailTarget ? "mail" : "webhook";
        }
    }

    public record FileTarget(Location.File file) implements Target {
        @Override
        public String toString() {
            return file.toString();
        }
    }

    public record MailTarget(String address) implements Target {
        @Override
        public String toString() {
            return address;
        }
    }

    public record WebhookTarget(Location.Remote url) implements Target {
        @Override
        public String toString() {
            return url.toString();
        }
    }

    /** Returns the output file, or empty for a mail or webhook subscription. */
    public Optional<Location.File> getOutputFile() {
        return target instanceof FileTarget fileTarget ? Optional.of(fileTarget.file) : Optional.empty();
    }
}
