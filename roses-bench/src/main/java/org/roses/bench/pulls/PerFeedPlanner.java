package org.roses.bench.pulls;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The conventional planners, which plan each feed independently. Identical requests are sent only once. */
final class PerFeedPlanner {
    private PerFeedPlanner() {}

    /**
     * Sends the clauses that the server accepts, which are those with a single condition. If a feed has none, fetches
     * all items.
     */
    static Set<List<String>> planCnf(List<List<List<String>>> feeds) {
        Set<List<String>> requests = feeds.stream()
                .map(clauses -> clauses.stream()
                        .filter(clause -> clause.size() == 1)
                        .map(clause -> clause.get(0))
                        .toList())
                .collect(Collectors.toSet());
        return requests.contains(List.<String>of()) ? Set.of(List.of()) : requests;
    }

    /** Sends one request per DNF term; the server accepts every term. */
    static Set<List<String>> planDnf(List<List<List<String>>> feeds) {
        return feeds.stream().flatMap(clauses -> toDnfTerms(clauses).stream()).collect(Collectors.toSet());
    }

    static List<List<String>> toDnfTerms(List<List<String>> clauses) {
        List<List<String>> terms = List.of(List.of());
        for (List<String> clause : clauses) {
            terms = terms.stream()
                    .flatMap(term -> clause.stream()
                            .map(condition -> Stream.concat(term.stream(), Stream.of(condition))
                                    .toList()))
                    .toList();
        }
        return terms;
    }

    /** Sends the requests, and returns the ids of the books in the responses. */
    static RoaringBitmap fetchBooks(FakeSearchServer searchServer, Set<List<String>> requests) {
        HttpClient httpClient =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        Pattern idPattern = Pattern.compile("urn:book:(\\d+)");
        RoaringBitmap bookIds = new RoaringBitmap();
        for (List<String> conditions : requests) {
            String responseBody = httpClient
                    .sendAsync(
                            HttpRequest.newBuilder(URI.create(searchServer.getUrl() + String.join("&", conditions)))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join()
                    .body();
            idPattern.matcher(responseBody).results().forEach(match -> bookIds.add(Integer.parseInt(match.group(1))));
        }
        return bookIds;
    }
}
