package org.roses.querybuilder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roses.core.web.ConcurrencyLimiter;
import org.roses.core.web.HttpException;
import org.roses.core.web.PathPattern;
import org.roses.core.web.ServerRequest;
import org.roses.querybuilder.ApiBodies.Errors;
import org.roses.querybuilder.ApiBodies.Page;
import org.roses.querybuilder.ApiBodies.ScriptError;

/** An API request whose body has been read. */
@SuppressWarnings("ArrayRecordComponent") // The array is never compared or modified.
record ApiRequest(ServerRequest http, PathPattern pattern, byte[] body, ConcurrencyLimiter limiter) {
    // The query parameters that filter a collection. They are copied into the URL of the next page.
    private static final List<String> FILTER_PARAMETERS = List.of("q", "state", "feed", "list", "named");

    /** The JSON size at which a page ends before its limit. */
    private static final int MAX_PAGE_BYTES = 4 << 20;

    /** Returns the path parameter {@code name}. */
    String getName() {
        return pattern.getParameter(http.getPath(), "name");
    }

    Optional<String> getParameter(String name) {
        return http.getParameter(name);
    }

    int getLimit() {
        return http.getLimit(ServerRequest.DEFAULT_LIMIT);
    }

    String getText() {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        } catch (CharacterCodingException _) {
            throw new HttpException(Json.createResponse(
                    400, new Errors(List.of(new ScriptError(1, 1, "The script is not valid UTF-8.")))));
        }
    }

    /** Blocks until {@code future} completes. Unlike a plain join, this lets another request run meanwhile. */
    <T> T awaitResult(CompletableFuture<T> future) {
        return limiter.awaitResult(future);
    }

    /** Returns a predicate that tests whether any of the given strings contains the {@code q} parameter. */
    Predicate<Stream<String>> createSearchFilter() {
        String query = getParameter("q").orElse("").strip().toLowerCase(Locale.ROOT);
        return texts -> query.isEmpty()
                || texts.anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(query));
    }

    /** Creates one page from {@code remaining}, the sorted entries that follow the {@code after} cursor. */
    <T, B> Page<B> createPage(Stream<T> remaining, Function<T, String> toCursor, Function<T, B> toBody) {
        int limit = getLimit();
        List<T> entries = remaining.limit(limit + 1L).toList();
        List<B> bodies = new ArrayList<>();
        long byteCount = 0;
        while (bodies.size() < Math.min(limit, entries.size()) && byteCount < MAX_PAGE_BYTES) {
            bodies.add(toBody.apply(entries.get(bodies.size())));
            byteCount += Json.computeSize(bodies.getLast());
        }
        return new Page<>(
                bodies,
                entries.size() > bodies.size() ? formatNextUrl(toCursor.apply(entries.get(bodies.size() - 1))) : null);
    }

    private String formatNextUrl(String cursor) {
        String filters = FILTER_PARAMETERS.stream()
                .flatMap(name -> getParameter(name).map(value -> formatParameter(name, value)).stream())
                .collect(joining());
        return http.getPath() + "?limit=" + getLimit() + filters + formatParameter("after", cursor);
    }

    private static String formatParameter(String name, String value) {
        return "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }
}
