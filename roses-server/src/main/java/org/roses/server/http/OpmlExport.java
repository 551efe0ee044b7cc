package org.roses.server.http;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Source;
import org.roses.core.source.SourceStatus;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerInfo;
import org.roses.dissemination.render.OpmlWriter;
import org.roses.dissemination.render.Writable;
import org.roses.engine.api.EngineService;

/** Exports the served feeds and the sources as OPML. */
record OpmlExport(EngineService engine, ServerInfo serverInfo, Executor executor) {
    List<Route> getRoutes() {
        return List.of(
                createRoute("/api/feeds.opml", () -> createResponse("ROSES feeds", getFeedOutlines())),
                createRoute("/api/sources.opml", () -> createResponse("ROSES sources", getSourceOutlines())));
    }

    private Route createRoute(String path, Supplier<Response> handler) {
        return new Route("GET", path, Access.API_TOKEN, _ -> CompletableFuture.supplyAsync(handler, executor));
    }

    private List<OpmlWriter.Outline> getFeedOutlines() {
        return engine.getFeeds().values().stream()
                .map(feed -> new OpmlWriter.Outline(
                        "", feed.declaration().title(), feed.getUrl(serverInfo.getBaseUrl(), "atom")))
                .toList();
    }

    /** Returns the remote feeds at their current URLs. The members of an OPML list are nested in a parent outline. */
    private List<OpmlWriter.Outline> getSourceOutlines() {
        List<OpmlWriter.Outline> outlines = new ArrayList<>();
        for (SourceStatus status : engine.getSources()) {
            Source source = status.source();
            if (!source.isList()
                    && !source.isSearch()
                    && status.state().resolvedLocation().getEffectiveLocation(source) instanceof Location.Remote url) {
                String title = source.names().stream()
                        .map(Identifier::toString)
                        .findFirst()
                        .or(() -> status.state()
                                .snapshot()
                                .map(DocumentSnapshot::title)
                                .filter(feedTitle -> !feedTitle.isEmpty()))
                        .orElse(url.host());
                outlines.add(new OpmlWriter.Outline(
                        source.declared() ? "" : source.lists().get(0).getDisplayName(),
                        title,
                        url.withoutCredentials()));
            }
        }
        outlines.sort(Comparator.comparing(OpmlWriter.Outline::title).thenComparing(OpmlWriter.Outline::url));
        return outlines;
    }

    private static Response createResponse(String title, List<OpmlWriter.Outline> outlines) {
        return Response.of(
                200, OpmlWriter.CONTENT_TYPE, Writable.toBytes(out -> OpmlWriter.writeDocument(title, outlines, out)));
    }
}
