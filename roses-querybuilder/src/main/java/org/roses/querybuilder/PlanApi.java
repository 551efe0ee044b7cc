package org.roses.querybuilder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.web.HttpException;
import org.roses.core.web.Response;
import org.roses.engine.api.EngineService;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.querybuilder.plan.PlanFormat;

/** Handles {@code GET /api/plan}. */
record PlanApi(EngineService engine) {
    Response getPlan(ApiRequest request) {
        int limit = request.http().getLimit(PlanFormat.DEFAULT_LIMIT);
        Optional<Identifier> feed = request.getParameter("feed").map(Identifier::new);
        if (feed.isPresent() && !engine.getFeeds().containsKey(feed.get())) {
            throw FeedsApi.createNotFoundException(feed.get().toString());
        }
        PlanFormat format = parseFormat(request.getParameter("format").orElse("json"));
        PlanSnapshot plan = request.awaitResult(engine.getPlan());
        Map<Location, String> labels = new HashMap<>();
        engine.getSources()
                .forEach(status ->
                        labels.put(status.source().location(), status.source().getDisplayName()));
        String body = format.write(plan.createExplanation(
                        feed, limit, location -> labels.getOrDefault(location, "(dropped source)"))
                .withSearches(engine.explainSearches(limit))
                .withCostliestFeeds(
                        engine.findCostliestFeeds(name -> feed.map(name::equals).orElse(true), limit)));
        return Response.of(
                200,
                format == PlanFormat.JSON ? "application/json" : "text/plain; charset=utf-8",
                body.getBytes(UTF_8));
    }

    private static PlanFormat parseFormat(String name) {
        return Arrays.stream(PlanFormat.values())
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(
                        () -> new HttpException(400, "The format must be json, text or dot, but is '" + name + "'."));
    }
}
