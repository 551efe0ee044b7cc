package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.fixtures.LoopbackHttpServer;

/** A search server on loopback. It rejects unsupported parameter sets, and returns the newest items first. */
final class FakeSearchServer {
    final List<String> queries = new CopyOnWriteArrayList<>();
    final AtomicInteger itemsSent = new AtomicInteger();
    final List<Map<String, String>> items = new CopyOnWriteArrayList<>();
    final String url;
    volatile int pageSize = Integer.MAX_VALUE;

    /** {@code fieldsByParameters} maps each supported parameter set to the fields in its response. */
    FakeSearchServer(LoopbackHttpServer site, Map<Set<String>, List<String>> fieldsByParameters) {
        this.url = site.registerHandler("/search", exchange -> {
            queries.add(exchange.getRequestURI().getQuery());
            Map<String, String> parameters = Arrays.stream(
                            exchange.getRequestURI().getRawQuery().split("&"))
                    .map(parameter -> parameter.split("=", 2))
                    .collect(Collectors.toMap(
                            pair -> pair[0],
                            pair -> URLDecoder.decode(pair[1], UTF_8),
                            (firstValue, secondValue) -> firstValue,
                            HashMap::new));
            long page = Long.parseLong(requireNonNullElse(parameters.remove("page"), "1"));
            List<String> fields = fieldsByParameters.get(parameters.keySet());
            if (fields == null || parameters.containsValue("broken")) {
                LoopbackHttpServer.sendResponse(exchange, 400, new byte[0]);
                return;
            }
            List<Map<String, String>> results = items.stream()
                    .filter(item -> parameters.entrySet().stream()
                            .allMatch(condition -> matchesParameter(item, condition.getKey(), condition.getValue())))
                    .skip((page - 1) * pageSize)
                    .limit(pageSize)
                    .toList();
            String etag = "\"" + results.hashCode() + "\"";
            boolean notModified = etag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"));
            itemsSent.addAndGet(notModified ? 0 : results.size());
            String document = results.stream()
                    .map(item -> toItemXml(item, fields))
                    .collect(joining(
                            "",
                            "<rss xmlns:c='urn:cars'><channel><title>Results for " + parameters + "</title>",
                            "</channel></rss>"));
            LoopbackHttpServer.sendResponse(
                    exchange,
                    notModified ? 304 : 200,
                    notModified ? new byte[0] : document.getBytes(UTF_8),
                    "ETag",
                    etag);
        });
    }

    /** {@code fields} alternates names and values. */
    void addItem(String... fields) {
        Map<String, String> item = new HashMap<>(Map.of("guid", "urn:stock:" + items.size()));
        for (int index = 0; index < fields.length; index += 2) {
            item.put(fields[index], fields[index + 1]);
        }
        items.add(0, item);
    }

    private static boolean matchesParameter(Map<String, String> item, String field, String value) {
        return field.equals("price")
                ? Integer.parseInt(item.get(field)) < Integer.parseInt(value)
                : item.getOrDefault(field, "").toLowerCase(Locale.ROOT).contains(value.toLowerCase(Locale.ROOT));
    }

    private static String toItemXml(Map<String, String> item, List<String> fields) {
        return Stream.concat(Stream.of("guid"), fields.stream())
                .filter(item::containsKey)
                .map(field -> {
                    String name = Set.of("guid", "title", "author", "pubDate").contains(field) ? field : "c:" + field;
                    return "<" + name + ">" + item.get(field) + "</" + name + ">";
                })
                .collect(joining("", "<item>", "</item>"));
    }
}
