package org.roses.core.algebra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.ItemBuilder.createExtension;
import static org.roses.core.fixtures.ItemBuilder.item;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.Scripts;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.VisibleText;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class AtomTest {
    private static final ItemBuilder EPISODE = item("Night Train returns")
            .link("https://example.org/a")
            .summary("A review of <a href='http://films.example/7#top'>the film</a>")
            .content("<p>Long read</p>")
            .authors("Night Train")
            .published("2026-11-02T23:30:00Z")
            .enclosure("https://cdn.example/1.mp3")
            .withExtension("g:price", "19.99 USD")
            .withExtension("g:sale_price", "15")
            .withExtension("g:flag", "")
            .withExtension(createExtension(
                    "media:group", Map.of(), createExtension("media:content", Map.of("medium", "Video"))));

    private static boolean evaluateCondition(String condition, ItemBuilder item) {
        return Scripts.parsePredicate(condition)
                .test(new AnalysedItem(
                        item.buildStreamItem(),
                        new Source(
                                new Location.File(Path.of("a")),
                                List.of(new Identifier("World")),
                                SourceOptions.NONE)));
    }

    @TestFactory
    Stream<DynamicTest> matchesTextAsSpecified() throws IOException {
        List<JsonNode> cases = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(AtomTest.class.getResourceAsStream("/matching.jsonl"))
                .readAll();
        return cases.stream()
                .map(testCase -> DynamicTest.dynamicTest(testCase.toString(), () -> {
                    ItemBuilder item = item(testCase.path("title").asString())
                            .summary(testCase.path("description").asString())
                            .link(testCase.path("link").asString())
                            .categories(testCase.path("categories")
                                    .valueStream()
                                    .map(JsonNode::asString)
                                    .map(VisibleText::collapseWhitespace)
                                    .toArray(String[]::new));
                    assertThat(evaluateCondition(testCase.get("where").asString(), item))
                            .isEqualTo(testCase.get("holds").asBoolean());
                }));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            description contains 'long read'                 | true
            description contains 'film long'                 | false
            links = 'https://films.example/7'                | true
            link = 'https://example.org/A'                   | false
            enclosure contains 'mp3'                         | true
            source = 'world' and source = 'the gazette'      | true
            title contains author                            | true
            author contains title                            | false
            title contains category                          | false
            title similar author                             | true
            title similar(0.9) author                        | false
            title <> author                                  | true
            date = '2026-11-02'                              | true
            date > '2026-11-02'                              | false
            date <= '2026-11-02'                             | true
            date < '2026-11-02'                              | false
            date <> '2026-11-02'                             | false
            date = '2026-11-03+01:00'                        | true
            date >= '2026-11-03T00:30+01:00'                 | true
            date > '2026-11-02 23:30:00'                     | false
            date >= 3 days ago                               | false
            date >= 2 months ago                             | true
            date < 1 week ago                                | true
            element 'g:price' < 20                           | true
            element 'G:Price' = 19.99                        | true
            element 'g:price' > element 'g:sale_price'       | true
            element 'g:price' contains 'usd'                 | true
            element 'g:flag' exists                          | true
            element 'g:flag' >= -1                           | false
            element 'g:flag' <> 1                            | true
            element 'g:none' not exists                      | true
            element 'media:content/@medium' = 'video'        | true
            element 'media:group/media:content' exists       | true
            element 'media:content/media:group' exists       | false
            """)
    void evaluatesEachFieldAndAtomType(String condition, boolean expected) {
        assertThat(evaluateCondition(condition, EPISODE)).isEqualTo(expected);
    }

    @Test
    void usesTimestampAsDateOfUndatedItem() {
        assertThat(evaluateCondition("date = '2026-12-15' and date >= 1 second ago", item("x")))
                .isTrue();
    }

    @Test
    void usesFallbackDescriptionsOnlyWithoutBody() {
        assertThat(evaluateCondition(
                        "description contains 'eels'", item("x").withExtension("itunes:summary", "About <b>eels</b>")))
                .isTrue();
        assertThat(evaluateCondition(
                        "description contains 'eels'",
                        item("x").summary("Birds").withExtension("itunes:summary", "Eels")))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "title contains 'C++' or not (author = 'a\"b' and link = 'http://X.example')",
                "title contains 'solar pan*' and title contains 'a**' and item contains '*'",
                "title contains any ('rais* *rates', '**a', '#*a*!', '日本 語') and title similar 'ёлка œuvre'",
                "link = 'http://www.e.example/a/?fbclid=1#top' or link = 'http://e.example/caf%c3%a9?q=a+b%26'",
                "date = '2026-11-02' or date >= 36 hours ago",
                "element 'a:b/@c' >= -0.5 and title similar(0.25) 'the red panda' and title matches 'a\\d'"
            })
    void roundTripsPredicateThroughToString(String condition) {
        Predicate predicate = Scripts.parsePredicate(condition);
        assertThat(Scripts.parsePredicate(predicate.toString())).isEqualTo(predicate);
    }
}
