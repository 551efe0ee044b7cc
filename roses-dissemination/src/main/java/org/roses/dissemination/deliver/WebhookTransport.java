package org.roses.dissemination.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.roses.core.algebra.Location;
import org.roses.core.text.Hmac;
import org.roses.core.text.VisibleText;
import org.roses.core.web.WebClient;
import org.roses.dissemination.dispatch.ConcurrencyLimits;
import org.roses.dissemination.dispatch.DeliveryRejectedException;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/** Posts a delivery, signed as specified by Standard Webhooks 1.0. */
record WebhookTransport(Location.Remote url, String secret, WebClient httpClient, Clock clock)
        implements DeliveryTransport {
    private static final int MAX_EXCERPT_LENGTH = 200;
    private static final int MIN_SECRET_LENGTH = 4;

    @Override
    public String getHost() {
        return url.host();
    }

    @Override
    public ConcurrencyLimits getConcurrencyLimits() {
        return ConcurrencyLimits.ofGroup("webhook");
    }

    @Override
    public int getDefaultBatchSize() {
        return 100;
    }

    @Override
    public CompletableFuture<Void> deliverPage(FeedPage page, PayloadRenderer renderer, String idempotencyKey) {
        DeliveryPayload payload = renderer.renderPage(page, OutputFormat.JSON);
        String timestamp = Long.toString(clock.instant().getEpochSecond());
        byte[] signature =
                Hmac.of(256, secret, (idempotencyKey + "." + timestamp + ".").getBytes(UTF_8), payload.bytes());
        // Many receivers parse a body as JSON only with this content type.
        String contentType = payload.contentType().equals(OutputFormat.JSON.getContentType())
                ? "application/json"
                : payload.contentType();
        Map<String, String> headers = Map.of(
                "Content-Type",
                contentType,
                "Idempotency-Key",
                idempotencyKey,
                "webhook-id",
                idempotencyKey,
                "webhook-timestamp",
                timestamp,
                "webhook-signature",
                "v1," + Base64.getEncoder().encodeToString(signature));
        return httpClient
                .sendRequest(
                        new WebClient.ClientRequest(url, true, headers, Optional.of(ByteBuffer.wrap(payload.bytes()))))
                .thenAccept(response -> DeliveryRejectedException.throwIfUnsuccessful(
                        response, response.isSuccess() ? "" : createExcerpt(response.bodyPrefix())));
    }

    /** Error pages often repeat the request's URL, so every part of it but the origin is redacted. */
    private String createExcerpt(String body) {
        String secretParts = url.key().substring(url.key().indexOf("://")).replaceFirst(Pattern.quote(url.host()), "");
        String excerpt = body;
        for (String part : (secretParts + "/" + URLDecoder.decode(secretParts, UTF_8)).split("[/:@?&=;]", -1)) {
            if (part.length() >= MIN_SECRET_LENGTH) {
                excerpt = excerpt.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(part) + "(?!\\p{Alnum})", "***");
            }
        }
        return VisibleText.truncate(
                VisibleText.collapseWhitespace(excerpt.replaceAll("\\p{Cc}", " ")), MAX_EXCERPT_LENGTH);
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
