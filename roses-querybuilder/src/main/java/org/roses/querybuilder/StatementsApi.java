package org.roses.querybuilder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.language.ScriptParser;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.Statement;
import org.roses.core.text.VisibleText;
import org.roses.core.web.Response;
import org.roses.core.web.ServerInfo;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.CatalogChange;
import org.roses.querybuilder.ApiBodies.FeedLink;
import org.roses.querybuilder.ApiBodies.Name;
import org.roses.querybuilder.ApiBodies.SubscribeRequest;
import org.roses.querybuilder.form.FormPrinter;

/** Executes and exports statements. */
record StatementsApi(EngineService engine, ServerInfo serverInfo) {
    Response executeStatements(ApiRequest request) {
        return executeScript(request, request.getText());
    }

    /** The statement may omit {@code or replace}. */
    Response replaceFeed(ApiRequest request) {
        Script script = new Script("request", request.getText(), Path.of(""), Script.Owner.API);
        Statement.Create create = ScriptParser.parseSingleFeed(script);
        if (!new Identifier(create.name().text()).equals(new Identifier(request.getName()))) {
            throw new ScriptException(List.of(new Diagnostic(
                    create.name().position(), "The statement must be for the feed '" + request.getName() + "'.")));
        }
        return executeScript(
                request,
                create.orReplace()
                        ? request.getText()
                        : new StringBuilder(script.getText())
                                .insert(create.start().offset() + "create".length(), " or replace")
                                .toString());
    }

    Response createSubscription(ApiRequest request) {
        SubscribeRequest body = Json.parseBody(request, SubscribeRequest.class);
        Declaration feed = engine.getCatalogReader()
                .findDeclaration(new Identifier(body.feed()))
                .orElseThrow(() -> FeedsApi.createNotFoundException(body.feed()));
        if (!(body.channel() + " " + body.every() + " " + body.format())
                .matches("(file|mail|webhook) (\\d+ [a-z]+)? [a-z]*")) {
            throw Json.createInvalidBodyException();
        }
        return executeScript(
                request,
                "subscribe to " + feed.name() + " output " + body.channel() + " "
                        + FormPrinter.quote(body.target().strip())
                        + (body.format().isEmpty() ? "" : " format " + body.format())
                        + (body.every().isEmpty() ? "" : " every " + body.every()));
    }

    /** Exports the source text of all sources, feeds and subscriptions, in that order. */
    Response exportScript() {
        String script = engine.getCatalogReader().getDeclarations().stream()
                .sorted(Comparator.<Declaration>comparingInt(declaration -> declaration instanceof Declaration.OfSource
                                ? 0
                                : declaration.subscription().isEmpty() ? 1 : 2)
                        .thenComparing(Declaration::name))
                .map(declaration -> (declaration instanceof Declaration.OfSource source
                                        && source.location().document() instanceof Location.File file
                                ? "-- This needs the file " + VisibleText.collapseWhitespace(file.toString()) + "\n"
                                : "")
                        + declaration.getText() + ";\n")
                .collect(joining("\n"));
        return Response.of(200, "text/plain; charset=utf-8", script.getBytes(UTF_8));
    }

    private Response executeScript(ApiRequest request, String script) {
        CatalogDiff diff = request.awaitResult(engine.executeStatements(script));
        try {
            return Json.createResponse(200, describeChange(diff));
        } catch (OutOfMemoryError _) {
            // The statements are stored and in effect, so the status must not report a failure.
            return Json.createResponse(200, new CatalogChange(List.of(), List.of(), List.of(), List.of()));
        }
    }

    private CatalogChange describeChange(CatalogDiff diff) {
        List<FeedLink> feeds = new ArrayList<>();
        List<Name> sources = new ArrayList<>();
        List<Name> subscriptions = new ArrayList<>();
        for (Declaration declaration : diff.declared()) {
            if (declaration.subscription().isPresent()) {
                subscriptions.add(new Name(declaration.name().toString()));
            } else if (declaration instanceof Declaration.OfSource) {
                sources.add(new Name(declaration.name().toString()));
            } else {
                Optional.ofNullable(engine.getFeeds().get(declaration.name()))
                        .map(feed -> new FeedLink(
                                feed.getName().toString(),
                                feed.getUrl(serverInfo.getBaseUrl(), "atom"),
                                feed.backfilled() ? "live" : "filling"))
                        .ifPresent(feeds::add);
            }
        }
        return new CatalogChange(feeds, sources, subscriptions, DropHandler.getDroppedNames(diff));
    }
}
