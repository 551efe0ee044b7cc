package org.roses.dissemination.serve;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.roses.core.feed.ServedFeed;
import org.roses.core.web.Response;
import org.roses.core.web.ServerRequest;
import org.roses.dissemination.render.TimestampFormats;

/**
 * A rendered page, as a 200 response and as the 304 response for a client that has the current version.
 *
 * @param feed the feed at the time of rendering
 * @param revision the revision of the feed's items at that time
 * @param isLastModifiedUnique whether no other version had the same {@code Last-Modified}, whose resolution is one
 *     second
 */
record CachedResponse(
        ServedFeed feed,
        int revision,
        String etag,
        String lastModified,
        boolean isLastModifiedUnique,
        Response fullResponse,
        Response notModifiedResponse) {
    /** {@code previous} is the last cached response, which is used to detect whether the content has changed. */
    static CachedResponse of(
            ServedFeed feed,
            int revision,
            PageRenderer.RenderedPage page,
            Instant now,
            Optional<CachedResponse> previous) {
        Response response = page.response();
        String etag = '"' + HexFormat.of().toHexDigits(page.contentHash()) + '"';
        Optional<CachedResponse> unchanged = previous.filter(candidate -> candidate.etag.equals(etag));
        String lastModified =
                unchanged.map(CachedResponse::lastModified).orElseGet(() -> TimestampFormats.formatRfc822(now));
        boolean isLastModifiedUnique = unchanged
                .map(CachedResponse::isLastModifiedUnique)
                .orElse(previous.filter(candidate -> candidate.lastModified.equals(lastModified))
                        .isEmpty());
        Map<String, String> cacheHeaders = new LinkedHashMap<>();
        // An item may be edited while a page is streamed, so that page's ETag is weak.
        cacheHeaders.put("ETag", response.streamWriter().isPresent() ? "W/" + etag : etag);
        cacheHeaders.put("Cache-Control", feed.declaration().isPublic() ? "no-cache" : "private, no-cache");
        cacheHeaders.put("Vary", "Accept-Encoding");
        Map<String, String> headers = new LinkedHashMap<>(response.headers());
        headers.putAll(cacheHeaders);
        headers.put("Last-Modified", lastModified);
        return new CachedResponse(
                feed,
                revision,
                etag,
                lastModified,
                isLastModifiedUnique,
                response.withHeaders(headers),
                new Response(304, cacheHeaders, ByteBuffer.allocate(0)));
    }

    /**
     * {@code If-None-Match} takes precedence over {@code If-Modified-Since} (RFC 9110, section 13.1.3). The ETag is
     * quoted and contains no quote, so a substring search finds it in a list, whether weak or strong.
     */
    Response selectResponse(ServerRequest request) {
        boolean isClientCurrent = request.getHeader("If-None-Match")
                .map(etags -> etags.equals("*") || etags.contains(etag))
                .orElseGet(() -> isLastModifiedUnique
                        && request.getHeader("If-Modified-Since")
                                .filter(lastModified::equals)
                                .isPresent());
        return isClientCurrent ? notModifiedResponse : fullResponse;
    }
}
