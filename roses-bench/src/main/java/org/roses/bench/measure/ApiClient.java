package org.roses.bench.measure;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.roses.server.Roses;

/** A client for an engine's HTTP API on loopback. */
public final class ApiClient {
    private final HttpClient httpClient =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Roses roses;

    public ApiClient(Roses roses) {
        this.roses = roses;
    }

    public String sendRequest(HttpRequest.Builder request, String path) throws IOException, InterruptedException {
        request.uri(URI.create(roses.access().getBaseUrl() + path))
                .header("Authorization", "Bearer " + roses.access().getToken());
        return httpClient
                .send(request.build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    /** Returns the value of {@code series}, or 0 if the series does not exist. */
    public double getMetric(String series) throws IOException, InterruptedException {
        return sendRequest(HttpRequest.newBuilder(), "/metrics")
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .sum();
    }

    public void awaitMetric(String series, double expectedValue) throws IOException, InterruptedException {
        while (getMetric(series) != expectedValue) {
            Thread.sleep(100);
        }
    }

    /** Blocks until the word index contains all stored items. */
    public void awaitIndex() throws IOException, InterruptedException {
        awaitMetric("roses_index_behind", 0);
    }
}
