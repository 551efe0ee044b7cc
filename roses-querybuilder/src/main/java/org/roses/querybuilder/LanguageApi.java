package org.roses.querybuilder;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.language.Completion;
import org.roses.engine.api.EngineService;
import org.roses.querybuilder.ApiBodies.CompletionOption;
import org.roses.querybuilder.ApiBodies.Completions;
import org.roses.querybuilder.ApiBodies.Keywords;
import org.roses.querybuilder.ApiBodies.PrintedStatement;
import org.roses.querybuilder.form.FeedForm;
import org.roses.querybuilder.form.FormPrinter;
import org.roses.querybuilder.form.FormReader;

/** Parses, prints and auto-completes a statement for the editor. */
record LanguageApi(EngineService engine) {
    private static final int MAX_OPTIONS = 40;
    private static final int ITEM_SAMPLE_SIZE = 2_000;

    Keywords listKeywords() {
        return new Keywords(List.copyOf(Completion.getAllKeywords()));
    }

    FeedForm parseStatement(ApiRequest request) {
        return FormReader.parse(request.getText());
    }

    PrintedStatement printForm(ApiRequest request) {
        return new PrintedStatement(FormPrinter.printForm(Json.parseBody(request, FeedForm.class)));
    }

    /** The request body is the statement text up to the caret. */
    Completions completeStatement(ApiRequest request) {
        Completion completion = Completion.of(request.getText());
        String field = completion.comparedField();
        String prefix = new Identifier(completion.prefix().replaceFirst("^[\"'“”„‘’‚]", "")).getKey();
        List<CompletionOption> options = new ArrayList<>();
        BiConsumer<String, Stream<String>> addOptions = (kind, texts) -> texts.filter(
                        text -> new Identifier(text).getKey().startsWith(prefix))
                .limit(MAX_OPTIONS)
                .map(text -> new CompletionOption(kind.equals(field) ? FormPrinter.quote(text) : text, kind))
                .forEach(options::add);
        if (completion.acceptsInputName()) {
            addOptions.accept(
                    "source",
                    engine.getSources().stream()
                            .flatMap(status -> status.source().names().stream())
                            .filter(name -> name.getKey().startsWith(prefix))
                            .sorted()
                            .map(Identifier::toString));
            addOptions.accept(
                    "feed",
                    engine.getFeeds().tailMap(new Identifier(prefix), true).keySet().stream()
                            .limit(MAX_OPTIONS)
                            .map(Identifier::toString));
        }
        if (!field.isEmpty()) {
            addOptions.accept(
                    field,
                    FieldValueSuggester.suggestValues(
                            engine.getCatalogReader().getLatestItems(ITEM_SAMPLE_SIZE), field));
        }
        if (completion.prefix().length() == prefix.length()) {
            addOptions.accept("keyword", completion.keywords().stream());
        }
        return new Completions(completion.prefix(), options);
    }
}
