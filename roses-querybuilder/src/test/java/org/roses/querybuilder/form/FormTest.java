package org.roses.querybuilder.form;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.fixtures.Scripts;
import tools.jackson.databind.ObjectMapper;

class FormTest {
    private static final List<String> FIELD_CONDITIONS = List.of(
            "title contains 'a \"b\"'",
            "item NOT contains any ('a', 'b')",
            "link matches '\\d'",
            "title not similar(0.3) 'a b'",
            "author != 'x'",
            "title = description",
            "element 'g:price' <= -2.5",
            "date >= 1 day ago",
            "date < '2026-01-01'",
            "enclosure not exists",
            "source contains title");

    private final Random random = new Random(8);

    private String pickRandom(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String generateCondition(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(5)) {
            case 0 -> pickRandom(FIELD_CONDITIONS.toArray(String[]::new));
            case 1 -> "not " + generateCondition(depth - 1);
            case 2 -> "(" + generateCondition(depth - 1) + ")";
            default -> generateCondition(depth - 1) + pickRandom(" and ", " or ") + generateCondition(depth - 1);
        };
    }

    private String generateUnion(int depth) {
        return Stream.generate(() -> (depth > 0 && random.nextInt(3) == 0
                                ? "(" + generateUnion(depth - 1) + ")"
                                : pickRandom("a", "'b c.xml'", "https://x.example/y "))
                        + pickRandom("", "[" + generateCondition(2) + "]"))
                .limit(1 + random.nextInt(2))
                .collect(joining(" | "));
    }

    private static Definition compileFeed(String statement) {
        return Scripts.loadScripts("register feed 'a.xml' as a;" + statement).definitions().stream()
                .filter(Definition::isFeed)
                .findAny()
                .orElseThrow();
    }

    @Test
    void formRoundTripPreservesStatementSemantics() {
        for (int iteration = 0; iteration < 300; iteration++) {
            String statement = "create " + pickRandom("", "or replace ") + pickRandom("", "public ") + "feed f "
                    + pickRandom("", "titled 'It''s' ") + pickRandom("from", "as return") + " (" + generateUnion(2)
                    + ") as $m "
                    + pickRandom(
                            "",
                            pickRandom("", "left ", "anti ") + "join last " + pickRandom("1 item", "2 Weeks") + " on "
                                    + generateUnion(1)
                                    + " with " + pickRandom("", "$m") + "[window.title similar title and "
                                    + generateCondition(1)
                                    + "]" + pickRandom("", " as j"))
                    + pickRandom(
                            "",
                            " where " + generateCondition(4),
                            " where $m[" + generateCondition(2) + "] and (" + generateCondition(2) + ")")
                    + pickRandom("", " distinct on link", " distinct on similar(0.7) title last 5 items");
            String printed = FormPrinter.printForm(FormReader.parse(statement));
            assertThat(compileFeed(printed))
                    .as("%s%n%s", statement, printed)
                    .extracting(
                            Definition::digest,
                            definition -> ((Declaration.OfFeed) definition.declaration()).isPublic())
                    .containsExactly(compileFeed(statement).digest(), statement.contains("public feed"));
            assertThat(FormReader.parse(printed).title()).isEqualTo(statement.contains("titled") ? "It's" : "");
        }
    }

    @Test
    void omitsIncompleteFormParts() throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        FeedForm form = FormReader.parse(
                "create feed f from a[title = '?'] join last 1 day on b with [title = '?'] where not (title contains any ('?', 'x') or element '?' exists) and title <> '' and element 'n' > 7");
        assertThat(FormPrinter.printForm(mapper.readValue(
                        mapper.writeValueAsString(form).replace("?", "").replace("7", "1:00:00"), FeedForm.class)))
                .isEqualTo(
                        "create feed f\n  from a\n  where not title contains \"x\" and title <> \"\" and element \"n\" > 3600");
    }
}
