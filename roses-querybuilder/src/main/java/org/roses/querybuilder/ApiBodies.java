package org.roses.querybuilder;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roses.core.catalog.Declaration;
import org.roses.core.syntax.Script;

/**
 * The JSON bodies of the API. {@code openapi.yaml} describes each member, and {@code OpenApiTest} compares the two. A
 * component's name and position are those of the JSON member, so renaming one breaks clients.
 */
final class ApiBodies {
    private ApiBodies() {}

    record Page<T>(List<T> items, @Nullable String next) {}

    record Errors(List<ScriptError> errors) {}

    record ScriptError(int line, int column, String message) {}

    /** The file name of a declaration's script, if it has one, and its source text. */
    record Definition(@Nullable String script, String statement) {
        static Definition of(Declaration declaration) {
            return new Definition(
                    declaration.getOwner() == Script.Owner.FILE
                            ? declaration.script().getName()
                            : null,
                    declaration.getText());
        }
    }

    record CatalogChange(List<FeedLink> feeds, List<Name> sources, List<Name> subscriptions, List<String> dropped) {}

    record FeedLink(String name, String url, String state) {}

    record Name(String name) {}

    record DropResult(List<String> dropped) {}

    record Dependents(int total, long inScripts, List<Dependent> items) {}

    record Dependent(
            String name,
            String kind,
            @Nullable String target,
            @JsonUnwrapped Definition definition) {}

    record Feed(
            String name,
            String title,
            @JsonProperty("public") boolean isPublic,
            String state,
            @Nullable String error,
            @Nullable String warning,
            String url,
            FeedUrls urls,
            @JsonUnwrapped Definition definition) {}

    record FeedUrls(String atom, String rss, String json, String html) {}

    record CreateSourceRequest(String address) {}

    record SourceSummary(
            @Nullable String name,
            String id,
            String location,
            @Nullable String title,
            String state,
            String kind,
            List<String> lists,
            @Nullable String lastPoll,
            @Nullable String lastNewItem,
            @Nullable String nextPoll,
            @Nullable Double itemsPerDay,
            long gaps,
            boolean discovered,
            boolean pushed,
            @Nullable String movedTo,
            @Nullable String error,
            @Nullable String warning) {}

    record SourceDetails(
            @JsonUnwrapped SourceSummary source,
            @JsonUnwrapped @Nullable Definition definition) {}

    record SourceRefresh(
            String outcome,
            int newItems,
            int editedItems,
            @JsonInclude(NON_NULL) @Nullable Map<String, Long> members,
            @JsonUnwrapped SourceSummary source) {}

    record SourceActivity(List<DayCount> days) {}

    record DayCount(String day, int items) {}

    record SubscribeRequest(String feed, String channel, String target, String every, String format) {}

    record SubscriptionDetails(
            String name,
            String feed,
            String channel,
            String target,
            String state,
            long waiting,
            long deadLetters,
            @Nullable String lastDelivery,
            @Nullable String nextAttempt,
            int failures,
            @Nullable String error,
            @Nullable String secret,
            @JsonUnwrapped Definition definition) {}

    record DeadLetterDetails(
            String id,
            String itemId,
            @Nullable String title,
            @Nullable String link,
            @Nullable String rejected,
            String error) {}

    record FeedPreview(
            boolean partial,
            List<String> unread,
            List<String> warnings,
            List<StepCount> steps,
            List<ItemDecision> results,
            List<ItemDecision> dropped,
            double itemsPerDay,
            Map<String, List<String>> seen,
            @JsonInclude(NON_NULL) @Nullable ItemDecision item) {}

    record StepCount(int step, String kind, String text, List<Integer> inputs, long kept, long dropped) {}

    record ItemDecision(
            String id,
            @Nullable String title,
            @Nullable String link,
            @Nullable String published,
            @Nullable String source,
            boolean kept,
            String reason,
            Highlights marked,
            List<JoinMatch> annotations,
            List<StepDecision> trace) {}

    record Highlights(List<String> title, List<String> text, List<String> categories) {}

    record StepDecision(int step, boolean kept, List<String> words, List<JoinMatch> matches) {}

    record JoinMatch(
            String join,
            String id,
            @Nullable String title,
            @Nullable String link) {}

    record Keywords(List<String> keywords) {}

    record PrintedStatement(String statement) {}

    record Completions(String typed, List<CompletionOption> options) {}

    record CompletionOption(String text, String kind) {}
}
