package org.roses.core.item;

import java.util.List;

/**
 * Source metadata that a feed with only that source may republish. Missing text is empty.
 *
 * @param imageUrl the URL of the source's artwork
 */
public record FeedMetadata(
        String link, String description, String language, String rights, String imageUrl, List<Extension> extensions) {
    public static final FeedMetadata NONE = new FeedMetadata("", "", "", "", "", List.of());
}
