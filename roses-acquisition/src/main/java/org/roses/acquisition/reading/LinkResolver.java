package org.roses.acquisition.reading;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.Location;
import org.roses.core.text.Urls;

/**
 * Resolves a document's URLs and rejects those that are unsafe to republish.
 *
 * <p>The base URL is {@code xml:base}, otherwise the page that the text is from, otherwise the source's origin. It is
 * never the source's full URL, which may contain a secret.
 *
 * @param hasXmlBase whether {@code baseUrl} came from {@code xml:base}, in which case a page URL does not replace it
 * @param maxDroppedLength the length of the document's longest URL that exceeded the limit, or 0
 */
record LinkResolver(String baseUrl, boolean hasXmlBase, SourceUrlRedactor redactor, AtomicInteger maxDroppedLength) {

    private static final int MAX_URL_LENGTH = 8_192;

    /** {@code redirectChain} is the source's location, followed by its redirect targets. */
    static LinkResolver of(List<Location> redirectChain) {
        return redirectChain.getLast() instanceof Location.Remote finalUrl
                ? new LinkResolver(
                        finalUrl.getOrigin() + "/", false, SourceUrlRedactor.of(redirectChain), new AtomicInteger())
                : new LinkResolver("", false, SourceUrlRedactor.of(List.of()), new AtomicInteger());
    }

    /** Returns a warning about the URLs that were dropped for their length, or an empty string. */
    String getWarning() {
        return maxDroppedLength.get() == 0
                ? ""
                : "a link of " + maxDroppedLength.get() + " characters is dropped, because the limit is "
                        + MAX_URL_LENGTH;
    }

    LinkResolver withPageUrl(String pageUrl) {
        return hasXmlBase || !pageUrl.regionMatches(true, 0, "http", 0, 4)
                ? this
                : new LinkResolver(pageUrl, false, redactor, maxDroppedLength);
    }

    LinkResolver withXmlBase(String xmlBase) {
        return resolveLink(xmlBase)
                .map(resolvedUrl -> new LinkResolver(resolvedUrl, true, redactor, maxDroppedLength))
                .orElse(this);
    }

    /** Returns the URL to publish for {@code reference}. It stays relative if there is no base URL. */
    Optional<String> resolveLink(@Nullable String reference) {
        Optional<String> url = Optional.ofNullable(reference).flatMap(Urls::sanitizeReference);
        if (url.isPresent() && url.get().length() > MAX_URL_LENGTH) {
            maxDroppedLength.accumulateAndGet(url.get().length(), Math::max);
            return Optional.empty();
        }
        return url.flatMap(this::resolveSanitizedLink);
    }

    /** Resolves a {@link Urls#sanitizeReference sanitized} reference of any length. */
    Optional<String> resolveSanitizedLink(String reference) {
        String url = Urls.extractScheme(reference).isEmpty() ? Urls.resolve(baseUrl, reference) : reference;
        return redactor.containsSourceUrl(url) ? Optional.empty() : Optional.of(url);
    }
}
