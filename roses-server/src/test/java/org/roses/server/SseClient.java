package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A client for server-sent events. */
final class SseClient implements AutoCloseable {
    private final Socket socket;
    private final BufferedReader reader;
    String lastEventId = "";

    /** Sends an HTTP/1.0 request, so that the response is not chunked. */
    SseClient(String url, String... headers) throws IOException {
        URI uri = URI.create(url);
        socket = new Socket(uri.getHost(), uri.getPort());
        socket.setSoTimeout(10_000);
        socket.getOutputStream()
                .write(("GET " + url + " HTTP/1.0\r\n"
                                + Arrays.stream(headers)
                                        .map(header -> header + "\r\n")
                                        .collect(joining()) + "\r\n")
                        .getBytes(UTF_8));
        reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        assertThat(reader.readLine()).contains(" 200 ");
        while (lastEventId.isEmpty()) {
            readLine();
        }
    }

    /** Returns the titles of the next {@code count} events, or fewer if the stream ends. */
    List<String> readTitles(int count) throws IOException {
        List<String> titles = new ArrayList<>();
        for (String line; titles.size() < count && (line = readLine()) != null; ) {
            if (line.startsWith("data: ")) {
                titles.add(TestClient.parseJson(line.substring("data: ".length()))
                        .path("title")
                        .asText("(gap)"));
            }
        }
        return titles;
    }

    private String readLine() throws IOException {
        String line = reader.readLine();
        lastEventId = line != null && line.startsWith("id: ") ? line.substring("id: ".length()) : lastEventId;
        return line;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
