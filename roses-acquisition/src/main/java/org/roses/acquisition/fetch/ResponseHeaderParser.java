package org.roses.acquisition.fetch;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.source.DocumentSnapshot;

/** Parses HTTP response headers. Malformed values are ignored. */
final class ResponseHeaderParser {
    private static final Duration MAX_RETRY_AFTER = Duration.ofDays(1);
    private static final Pattern MAX_AGE = Pattern.compile("(?i)(?:^|[,\\s])max-age\\s*=\\s*\"?(\\d{1,9})(?!\\d)");
    private static final Pattern NO_CACHE = Pattern.compile("(?i)(?:^|[,\\s])no-(?:cache|store)(?!\\s*=)");
    private static final Pattern YEAR = Pattern.compile("(?<![\\d+.])\\d{4}(?![\\d.])");
    private static final Pattern LINK =
            Pattern.compile("(?i)<([^<>]*+)>[^<]*?;\\s*rel\\s*=\\s*(?:\"([^\"]*)\"|([^\\s;,]+))");

    private ResponseHeaderParser() {}

    static DocumentSnapshot.CacheValidators parseValidators(HttpHeaders headers, Instant now) {
        String lastModified = headers.get("Last-Modified", "");
        return new DocumentSnapshot.CacheValidators(
                headers.get("ETag", ""),
                isFutureDate(lastModified, now) ? "" : lastModified,
                computeFreshness(headers, now));
    }

    /**
     * A server that is sent a future date in If-Modified-Since answers 304 until that date.
     * A date in another format than HTTP's is judged by its year.
     */
    static boolean isFutureDate(String date, Instant now) {
        return parseDate(date)
                .map(instant -> instant.isAfter(now))
                .orElseGet(() -> YEAR.matcher(date)
                        .results()
                        .anyMatch(year -> Integer.parseInt(year.group())
                                > now.atZone(ZoneOffset.UTC).getYear()));
    }

    /** Parses Retry-After as seconds or a date (RFC 9110, section 10.2.3), capped at one day. */
    static Duration parseRetryAfter(HttpHeaders headers, Instant now) {
        String value = headers.get("Retry-After", "").strip();
        return Collections.min(
                List.of(parseSeconds(value).orElseGet(() -> getDurationUntil(value, now)), MAX_RETRY_AFTER));
    }

    /** Returns the first URL of each link relation (RFC 8288). */
    static Map<String, String> parseLinks(HttpHeaders headers) {
        Map<String, String> links = new HashMap<>();
        LINK.matcher(String.join(",", headers.getAll("Link"))).results().forEach(link -> {
            for (String relation : requireNonNullElse(link.group(2), link.group(3))
                    .toLowerCase(Locale.ROOT)
                    .split("\\s+", -1)) {
                links.putIfAbsent(relation, link.group(1).strip());
            }
        });
        return links;
    }

    /** Returns the remaining freshness lifetime (RFC 9111, section 4.2). */
    private static Duration computeFreshness(HttpHeaders headers, Instant now) {
        String cacheControl = String.join(",", headers.getAll("Cache-Control"));
        Matcher maxAge = MAX_AGE.matcher(cacheControl);
        Duration lifetime = maxAge.find()
                ? Duration.ofSeconds(Long.parseLong(maxAge.group(1)))
                : getDurationUntil(
                        headers.get("Expires", ""),
                        parseDate(headers.get("Date", "")).orElse(now));
        Duration remaining =
                lifetime.minus(parseSeconds(headers.get("Age", "").strip()).orElse(Duration.ZERO));
        return remaining.isNegative() || NO_CACHE.matcher(cacheControl).find() ? Duration.ZERO : remaining;
    }

    private static Duration getDurationUntil(String date, Instant now) {
        return parseDate(date)
                .map(instant -> Duration.between(now, instant))
                .filter(duration -> !duration.isNegative())
                .orElse(Duration.ZERO);
    }

    private static Optional<Instant> parseDate(String text) {
        return Optional.ofNullable(DateFormatter.parseHttpDate(text)).map(Date::toInstant);
    }

    private static Optional<Duration> parseSeconds(String text) {
        return text.matches("\\d{1,18}") ? Optional.of(Duration.ofSeconds(Long.parseLong(text))) : Optional.empty();
    }
}
