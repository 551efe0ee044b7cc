package org.roses.dissemination.serve;

import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.dissemination.render.OutputFormat;

/** The feed name and format in a path under {@code /feeds/}. */
public record FeedPath(Identifier feed, OutputFormat format) {
    static final String PREFIX = "/feeds/";

    public static Optional<FeedPath> of(String path) {
        if (!path.startsWith(PREFIX)) {
            return Optional.empty();
        }
        int dotIndex = path.lastIndexOf('.');
        OutputFormat format = switch (dotIndex < 0 ? "" : path.substring(dotIndex)) {
            case "" -> OutputFormat.HTML;
            case ".atom" -> OutputFormat.ATOM;
            case ".rss" -> OutputFormat.RSS;
            case ".json" -> OutputFormat.JSON;
            default -> null;
        };
        return format == null
                ? Optional.empty()
                : Optional.of(new FeedPath(
                        new Identifier(path.substring(PREFIX.length(), dotIndex < 0 ? path.length() : dotIndex)),
                        format));
    }
}
