package org.roses.core.item;

import static java.util.Objects.requireNonNullElse;

import java.net.URLConnection;

/**
 * An attachment, such as a podcast's audio.
 *
 * @param type the media type, or empty
 * @param length the size in bytes, or 0 where the publisher gave none
 */
public record Enclosure(String url, String type, long length) {
    /** Returns the media type, or else a type guessed from the URL, because podcast clients require a type. */
    public String getTypeOrDefault() {
        return !type.isEmpty()
                ? type
                : requireNonNullElse(URLConnection.guessContentTypeFromName(url), "application/octet-stream");
    }
}
