package org.roses.querybuilder;

import java.nio.file.Path;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.language.ScriptWarnings;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.Script;
import org.roses.core.text.Highlighter;
import org.roses.core.text.TokenizedText;
import org.roses.core.web.HttpException;
import org.roses.engine.api.EngineService;
import org.roses.engine.read.PreviewResult;
import org.roses.evaluation.preview.Preview;
import org.roses.querybuilder.ApiBodies.FeedPreview;
import org.roses.querybuilder.ApiBodies.Highlights;
import org.roses.querybuilder.ApiBodies.ItemDecision;
import org.roses.querybuilder.ApiBodies.JoinMatch;
import org.roses.querybuilder.ApiBodies.StepCount;
import org.roses.querybuilder.ApiBodies.StepDecision;

/** Handles {@code POST /api/preview}. */
record PreviewApi(EngineService engine, Clock clock) {
    private static final int MAX_EXCERPT_LENGTH = 200;
    private static final int MAX_SUGGESTIONS = 12;
    private static final int DEFAULT_LIMIT = 20;

    FeedPreview previewFeed(ApiRequest request) {
        int limit = request.http().getLimit(DEFAULT_LIMIT);
        Optional<String> itemId = request.getParameter("item");
        PreviewResult result = request.awaitResult(engine.previewFeed(request.getText(), limit, itemId));
        Preview preview = result.preview();
        if (itemId.isPresent() && preview.requestedItem().isEmpty()) {
            throw new HttpException(404, "No stored item has the id '" + itemId.get() + "'.");
        }
        return new FeedPreview(
                preview.partial(),
                result.unreadSources(),
                findWarnings(request.getText()),
                Lists.map(preview.steps(), PreviewApi::toBody),
                Lists.map(preview.results(), PreviewApi::toBody),
                Lists.map(preview.dropped(), PreviewApi::toBody),
                preview.estimateItemsPerDay(clock.millis()),
                suggestValues(preview),
                preview.requestedItem().map(PreviewApi::toBody).orElse(null));
    }

    private static List<String> findWarnings(String statement) {
        return ScriptWarnings.findWarnings(new Script("preview", statement, Path.of(""), Script.Owner.API)).stream()
                .map(Diagnostic::message)
                .distinct()
                .toList();
    }

    private static Map<String, List<String>> suggestValues(Preview preview) {
        List<Item> items = Stream.concat(preview.results().stream(), preview.dropped().stream())
                .map(decision -> decision.streamItem().item())
                .toList();
        Map<String, List<String>> valuesByField = new LinkedHashMap<>();
        for (String field : List.of("title", "category", "author", "source", "element")) {
            valuesByField.put(
                    field,
                    FieldValueSuggester.suggestValues(items, field)
                            .limit(MAX_SUGGESTIONS)
                            .toList());
        }
        return valuesByField;
    }

    private static StepCount toBody(Preview.StepCount step) {
        String kind = step.kind().name().toLowerCase(Locale.ROOT);
        return new StepCount(
                step.stepIndex(), kind, step.text(), step.inputIndexes(), step.keptCount(), step.droppedCount());
    }

    private static ItemDecision toBody(Preview.ItemDecision decision) {
        Item item = decision.streamItem().item();
        Set<String> words = decision.trace().stream()
                .flatMap(step -> step.words().stream())
                .flatMap(word -> TokenizedText.of(word).toList().stream())
                .collect(Collectors.toSet());
        return new ItemDecision(
                item.id(),
                Json.emptyToNull(item.title()),
                Json.emptyToNull(item.link()),
                item.published().map(Json::formatTime).orElse(null),
                Json.emptyToNull(item.origin().title()),
                decision.kept(),
                decision.reason(),
                new Highlights(
                        Highlighter.highlightExcerpt(item.title(), words, 2 * MAX_EXCERPT_LENGTH),
                        Highlighter.highlightExcerpt(item.getBody().text(), words, MAX_EXCERPT_LENGTH),
                        Highlighter.highlightExcerpt(
                                String.join(", ", item.categories()), words, MAX_EXCERPT_LENGTH / 2)),
                Lists.map(decision.streamItem().annotations(), PreviewApi::toBody),
                Lists.map(decision.trace(), PreviewApi::toBody));
    }

    private static StepDecision toBody(Preview.StepDecision step) {
        return new StepDecision(
                step.stepIndex(), step.kept(), step.words(), Lists.map(step.matches(), PreviewApi::toBody));
    }

    private static JoinMatch toBody(Annotation match) {
        return new JoinMatch(
                match.joinName(), match.id(), Json.emptyToNull(match.title()), Json.emptyToNull(match.link()));
    }
}
