package org.roses.querybuilder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.Resources;
import org.roses.core.text.Fingerprint;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerRequest;

/**
 * Serves the static files of the web application and its libraries. They contain no user data, so no token is required.
 */
public final class StaticFileHandler {
    private static final Pattern APP_PATH = Pattern.compile("/app(/[a-z-]+)+\\.(js|css|svg)");
    private static final Map<String, String> CONTENT_TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml", "html", "text/html");

    private final Map<String, Response> cache = new ConcurrentHashMap<>();
    private final Properties libraries = new Properties();

    public StaticFileHandler() {
        try {
            libraries.load(new StringReader(Resources.readString(StaticFileHandler.class, "libraries.properties")));
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    public List<Route> getRoutes() {
        return Stream.concat(
                        Stream.of("/", "/app/{file...}"),
                        libraries.stringPropertyNames().stream().sorted())
                .map(path -> new Route("GET", path, Access.PUBLIC, this::handleRequest))
                .toList();
    }

    private CompletableFuture<Response> handleRequest(ServerRequest request) {
        Response file = cache.computeIfAbsent(
                request.getPath(),
                path -> resolveResource(path)
                        .flatMap(StaticFileHandler::loadResource)
                        .orElse(null));
        if (file == null) {
            return Response.notFound().toCompletedFuture();
        }
        return (request.getHeader("If-None-Match")
                                .filter(etags -> etags.contains(
                                        requireNonNull(file.headers().get("ETag"))))
                                .isPresent()
                        ? new Response(304, file.headers(), ByteBuffer.allocate(0))
                        : file)
                .toCompletedFuture();
    }

    private Optional<String> resolveResource(String path) {
        return path.equals("/")
                ? Optional.of("web/index.html")
                : APP_PATH.matcher(path).matches()
                        ? Optional.of("web" + path)
                        : Optional.ofNullable(libraries.getProperty(path));
    }

    private static Optional<Response> loadResource(String resource) {
        return Resources.readBytes(StaticFileHandler.class, resource).map(bytes -> {
            Response file = Response.of(
                            200,
                            CONTENT_TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)) + "; charset=utf-8",
                            bytes)
                    .withHeader("Cache-Control", "no-cache")
                    .withHeader(
                            "ETag",
                            '"' + Long.toHexString(new Fingerprint().add(bytes).toLong()) + '"');
            return resource.endsWith(".html")
                    ? file.withHeader("Content-Security-Policy", createContentSecurityPolicy(new String(bytes, UTF_8)))
                    : file;
        });
    }

    /** An import map must be inline, so the policy allows it by its hash. */
    private static String createContentSecurityPolicy(String html) {
        String importMap = html.replaceFirst("(?s).*<script type=\"importmap\">(.*?)</script>.*", "$1");
        return "default-src 'none'; script-src 'self' 'sha256-"
                + Base64.getEncoder()
                        .encodeToString(Fingerprint.createSha256Digest().digest(importMap.getBytes(UTF_8)))
                + "'; style-src 'self'; connect-src 'self'; img-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
    }
}
