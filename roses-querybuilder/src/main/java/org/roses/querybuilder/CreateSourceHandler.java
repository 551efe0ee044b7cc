package org.roses.querybuilder;

import java.net.IDN;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.source.SourceStatus;
import org.roses.core.text.VisibleText;
import org.roses.core.web.HttpException;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.CreateSourceRequest;
import org.roses.querybuilder.ApiBodies.SourceSummary;
import org.roses.querybuilder.form.FormPrinter;

/** Registers a source under a generated name, and drops it again if it cannot be read. */
record CreateSourceHandler(EngineService engine) {
    private static final int MAX_NAME_LENGTH = 40;

    /** The URL may refer to a feed, a web page that links to a feed, or an OPML list. */
    SourceSummary createFromUrl(ApiRequest request) {
        String address = Json.parseBody(request, CreateSourceRequest.class).address();
        String input = address.strip().replaceFirst("(?i)^feed:(//)?", "");
        Location.Remote url = Location.Remote.parse(input.contains("://") ? input : "https://" + input)
                .filter(_ -> !input.matches("[^/]*\\s.*"))
                .orElseThrow(() -> new HttpException(400, "The address is not a valid HTTP or HTTPS URL."));
        Optional<SourceStatus> existing = engine.getSources().stream()
                .filter(status -> !status.source().isSearch()
                        && status.source().currentLocation().document().equals(url)
                        && !status.source().names().isEmpty())
                .findAny();
        if (existing.isPresent()) {
            return SourcesApi.toBody(existing.get());
        }
        String name = createUniqueName(deriveName(url));
        SourceStatus status = registerSource(request, "feed", url.key(), name);
        return toBody(
                status.state().error().contains("OPML list")
                        ? registerSource(request, "opml", url.key(), name)
                        : status);
    }

    /** The request body is an OPML file. */
    SourceSummary createFromOpml(ApiRequest request) {
        String name = request.getParameter("name").orElse("").replaceFirst("\\.\\w+$", "");
        String file = engine.getCatalogReader().saveFile(request.body(), "opml");
        try {
            return toBody(registerSource(request, "opml", file, createUniqueName(name)));
        } catch (RuntimeException failure) {
            engine.getCatalogReader().deleteFile(file);
            throw failure;
        }
    }

    /** Registers and polls a source, and drops it if the poll fails. Returns its status in both cases. */
    private SourceStatus registerSource(ApiRequest request, String kind, String location, String name) {
        request.awaitResult(
                engine.executeStatements("register " + kind + " " + FormPrinter.quote(location) + " as " + name));
        // The source is stored, so after any failure its status decides whether it is kept.
        request.awaitResult(
                engine.awaitInitialPoll(engine.findSource(name).orElseThrow().source())
                        .exceptionally(_ -> null));
        SourceStatus status = engine.findSource(name).orElseThrow();
        if (status.state().snapshot().isEmpty()) {
            request.awaitResult(engine.executeStatements("drop source " + name));
        }
        return status;
    }

    private static SourceSummary toBody(SourceStatus status) {
        if (status.state().snapshot().isEmpty()) {
            String error = status.state().error();
            throw new HttpException(
                    422,
                    "The source cannot be read: " + (error.isEmpty() ? "its host requested a backoff" : error) + ".");
        }
        return SourcesApi.toBody(status);
    }

    /** Uses only the host name, because the rest of the URL may be secret. */
    private static String deriveName(Location.Remote url) {
        String host = IDN.toUnicode(url.getHostName()).replaceFirst("^(www|feeds?|rss)\\.(?=.*\\.)", "");
        return host.matches("[\\d.]+|\\[.*") ? "" : host.replaceFirst("\\..*", "");
    }

    private String createUniqueName(String preferredName) {
        String sanitized = VisibleText.truncate(preferredName.toLowerCase(Locale.ROOT), MAX_NAME_LENGTH)
                .replaceAll("[^\\p{L}\\p{M}\\p{Nd}]+", "-")
                .replaceAll("^-|-$", "");
        String baseName = sanitized.isEmpty() ? "source" : sanitized;
        return IntStream.iterate(1, suffix -> suffix + 1)
                .mapToObj(suffix -> suffix == 1 ? baseName : baseName + "-" + suffix)
                .filter(name -> engine.getCatalogReader()
                        .findDeclaration(new Identifier(name))
                        .isEmpty())
                .findFirst()
                .orElseThrow();
    }
}
