package org.roses.core.search;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.catalog.Catalog;
import org.roses.core.fixtures.Iterations;
import org.roses.core.fixtures.Scripts;
import org.roses.core.language.SsdlDescriptionParser;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;

class SourceCapabilitiesTest {
    private static final String ENDPOINT_DIRECTIVE = "endpoint 'https://shop.example/s?{query}';\n";

    @TempDir
    Path directory;

    private static SourceCapabilities parse(String rules) {
        return SsdlDescriptionParser.parse(Scripts.createFileScript(ENDPOINT_DIRECTIVE + rules), Optional.empty());
    }

    private SourceCapabilities registerSource(String location) {
        Script script = new Script("s.roses", "register search '" + location + "' as s", directory, Script.Owner.FILE);
        return new Catalog(Map.of())
                .prepareUpdate(List.of(script))
                .sources()
                .get(0)
                .options()
                .capabilities()
                .orElseThrow();
    }

    private static String buildQueries(SourceCapabilities capabilities, String predicate) {
        return capabilities.buildRequests(capabilities.translateCondition(Scripts.parsePredicate(predicate))).stream()
                .map(request -> request.query() + (request.exports().all() ? "" : " with " + request.exports()))
                .collect(joining(" | "));
    }

    private static String buildPageUrl(SourceCapabilities capabilities, String predicate, int pageOffset) {
        return capabilities
                .getEndpoint()
                .buildPageUrl(
                        capabilities
                                .buildRequests(capabilities.translateCondition(Scripts.parsePredicate(predicate)))
                                .get(0),
                        pageOffset,
                        100 * pageOffset)
                .key();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            author contains 'Freud'                             | author=Freud with date, link, title
            title contains 'dreams' and author contains 'Jung'  | author=Jung&title=dreams
            author contains 'Jung' and title contains 'dreams'  | author=Jung&title=dreams
            title contains 'a' or title contains 'b'            | ``
            not title contains 'a'                              | ``
            title contains 'Café crème'                         | title=Caf%C3%A9%20cr%C3%A8me
            title contains 'a&admin=1 OR "b" -c'                | title=a%20admin%201%20or%20b%20c
            title contains 'covid-19 vacc*'                     | title=covid-19
            title contains 'rais* Zölle'                        | title=Z%C3%B6lle
            title contains 'die *wahl'                          | title=die
            title contains '*wahl'                              | ``
            title contains '日本'                               | title=%E6%97%A5%E6%9C%AC
            title contains 'œuf'                                | title=%C5%93uf
            title = 'C++ (2nd)'                                 | title=C%202nd
            title contains 'vacc*'                              | ``
            """)
    void buildsQueriesForLanguageReferenceExample(String predicate, String expectedQuery) {
        assertThat(buildQueries(parse("""
                <query> ::= <by> | <about> | <both>;
                <both>  ::= <by> and <about>    => "{1}&{2}";
                <by>    ::= author contains $   => "author={1}";
                <about> ::= title contains $    => "title={1}";
                exports <by>: title, link, date;
                """), predicate)).isEqualTo(expectedQuery);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            title = 'a' and (title = 'b' or title = 'c')        | a*(b+c)
            title = 'a' or title = 'b' and title = 'c'          | b*c+a
            not title = 'a' and title = 'b'                     | b*!a
            title = 'x*y'                                       | ``
            """)
    void ambiguousGrammarPreservesSemantics(String predicate, String expectedQuery) {
        assertThat(buildQueries(parse("""
                <query> ::= <query> and <query> => "{1}*{2}" | <query> or <query> => "{1}+{2}" | ( <query> ) => "({1})" | <test>;
                <test> ::= title = $ => "{1}" | title <> $ => "!{1}";
                """), predicate)).isEqualTo(expectedQuery);
    }

    @Test
    void supportsEmptyRulesLeadingConnectivesAndNegatedLists() {
        SourceCapabilities capabilities = parse("""
                <query> ::= title contains $ <more> => "q={1}{2}";
                <more> ::= | and not ( <list> ) => "&without={1}" | and date >= $ <more> => "&since={1}{2}";
                <list> ::= author = $ => "{1}" | <list> or author = $ => "{1},{2}";
                """);
        assertThat(buildQueries(capabilities, "title contains 'a'")).isEqualTo("q=a");
        assertThat(buildQueries(
                        capabilities,
                        "author <> 'x' and date >= '2026-01-02' and title contains 'a' and author <> 'y'"))
                .isEqualTo("q=a&since=2026-01-02T00%3A00%3A00Z&without=x,y");
        assertThat(buildQueries(capabilities, "title contains 'a' and author <> 'x,y'"))
                .isEmpty();
    }

    @Test
    void derivesLongListUpToTermLimit() {
        SourceCapabilities capabilities =
                parse("at most 60 terms; <query> ::= title = $ => '{1}' | <query> or <query> => '{1},{2}'");
        IntFunction<String> buildDisjunction = termCount -> IntStream.range(0, termCount)
                .mapToObj(index -> "title = 'w" + index + "'")
                .collect(joining(" or "));
        assertThat(buildQueries(capabilities, buildDisjunction.apply(60)).split(",", -1))
                .hasSize(60);
        assertThat(buildQueries(capabilities, buildDisjunction.apply(61))).isEmpty();
    }

    @Test
    void builtInDescriptionsProduceDocumentedUrls() {
        assertThat(buildPageUrl(
                        registerSource("arxiv"),
                        "category = 'cs.AI' and (title contains 'large models' or author contains 'Noether')",
                        1))
                .isEqualTo(
                        "https://export.arxiv.org/api/query?search_query=cat:%22cs.AI%22%20AND%20(ti:%22large%20models%22%20OR%20au:%22Noether%22)"
                                + "&sortBy=submittedDate&sortOrder=descending&start=100&max_results=100");
        SourceCapabilities hackerNews = registerSource("hnrss.ssdl");
        assertThat(buildPageUrl(hackerNews, "item contains any ('rust', 'zig')", 0))
                .isEqualTo("https://hnrss.org/newest?q=rust%20OR%20zig&count=100");
        assertThat(buildQueries(hackerNews, "title contains any ('rust', 'open source')"))
                .isEmpty();
        SourceCapabilities wordpress = registerSource("wordpress https://blog.example/news/");
        assertThat(buildPageUrl(wordpress, "title contains 'volcan*' and item contains 'south iceland'", 1))
                .isEqualTo(
                        "https://blog.example/news/?feed=rss2&s=%22iceland%22%20%22south%22%20%22volcan%22&orderby=date&paged=2");
        assertThat(buildQueries(wordpress, "author contains 'a'")).isEmpty();
        assertThat(buildPageUrl(registerSource("mastodon https://toots.example"), "item contains '#Java'", 0))
                .isEqualTo("https://toots.example/tags/Java.rss?limit=200");
    }

    @Test
    void acceptsOpenSearchDocument() throws IOException {
        Files.writeString(directory.resolve("os.xml"), """
                \uFEFF<?xml version="1.0"?>\r
                <OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
                  <Url type="text/html" template="https://lib.example/?q={searchTerms}"/>
                  <Url type="application/atom+xml" template="https://lib.example/a?q={searchTerms}&amp;i={startIndex?}&amp;n={count?}&amp;b={geo:box?}"/>
                </OpenSearchDescription>""");
        assertThat(buildPageUrl(registerSource("os.xml"), "title contains 'red panda'", 1))
                .isEqualTo("https://lib.example/a?q=red%20panda&i=101&n=100&b=");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', commentCharacter = '~', quoteCharacter = '`', textBlock = """
            <query> ::= <bye>; <by> ::= true                # 2:13 No rule is named <bye>. Did you mean '<by>'?
            <query> = true                                  # 2:9 Expected '::=', but found '='.
            <query> ::= titel contains $ => '{1}'           # 2:13 Expected a field, but found 'titel'. Did you mean 'title'? The fields are item, title, description, author, category, link, links, enclosure, date, source and element "NAME".
            <query> ::= title < $ => '{1}'                  # 2:19 'title' supports only these operators: =, contains, exists, matches, similar.
            <query> ::= title = $                           # 2:13 This alternative requires a URL template, for example: => "q={1}".
            <query> ::= title = $ and author = $ => '{1}'   # 2:41 The template must contain {1} to {2}, for each rule and $ of the alternative, and no other braces.
            <query> ::= <query> or <query> => '{1}{2}'      # 2:1 <query> derives nothing: all of its alternatives recurse infinitely.
            <query> ::= ( title = $ => '{1}'                # 2:13 This parenthesis is not closed in its alternative.
            <query> ::= true; cost 10 per item              # 2:19 Expected syntax: cost 10 per request, 10 per item;
            <query> ::= true; cots 10 items                 # 2:19 No statement starts with 'cots'. Did you mean 'cost'?
            <query> ::= true; revision matches 'v[0'        # 2:36 This is not a regular expression in RE2 syntax: missing closing ] in '[0'.
            <all> ::= true                                  # 1:1 A description needs the rule <query>, which is where its grammar starts.
            """)
    void invalidDescriptionProducesPositionedError(String rules, String expectedError) {
        assertThat(Scripts.collectErrors(() -> parse(rules))).containsExactly(expectedError);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://{query}.example/",
                "https://shop.example{query}",
                "file:///{query}",
                "https://shop.example/",
                "https://shop.example/{q}"
            })
    void rejectsEndpointWithVariableHostOrInvalidTemplate(String endpoint) {
        assertThat(Scripts.collectErrors(() -> SsdlDescriptionParser.parse(
                        Scripts.createFileScript("endpoint '" + endpoint + "'; <query> ::= true"), Optional.empty())))
                .singleElement()
                .asString()
                .startsWith("1:10 ");
    }

    @Test
    void rejectsInvalidDescriptionReferenceAtItsPosition() {
        assertThat(Stream.of("arxif", "wordpress", "https://shop.example/os.xml")
                        .map(name -> Scripts.collectErrors(() -> registerSource(name))
                                .get(0)))
                .containsExactly(
                        "1:17 This description cannot be read: no such file or directory. Did you mean 'arxiv'?",
                        "1:17 This description needs a site after its name, as in \"wordpress https://example.org\".",
                        "1:17 A search source is given by a description in a file, or by one of these names: arxiv, hnrss, mastodon, wordpress.");
    }

    @Test
    void mutatedDescriptionsProduceOnlyPositionedErrors() {
        List<String> tokens = List.of(
                ("cost 1 per request , 2 per item ; rate 2 requests per 3 seconds ; covers title ; exports <a> : title , element 'p' ; "
                                + "<query> ::= <a> | not ( <a> or element 'p' <= 5 ) and date >= $ => '{1}{2}' | true ; <a> ::= title not contains $word => '{1}' | link exists => 'l' ;")
                        .split(" "));
        Random random = new Random(3);
        int rejectedCount = 0;
        for (int iteration = 0; iteration < Iterations.scaleCount(3_000); iteration++) {
            List<String> mutatedTokens = new ArrayList<>(tokens);
            mutatedTokens.set(
                    random.nextInt(tokens.size()),
                    random.nextBoolean() ? "" : tokens.get(random.nextInt(tokens.size())));
            try {
                buildQueries(parse(String.join(" ", mutatedTokens)), "not title contains 'a' and element 'p' < 5");
            } catch (ScriptException exception) {
                rejectedCount++;
                assertThat(exception.getDiagnostics())
                        .allSatisfy(
                                diagnostic -> assertThat(diagnostic.render()).endsWith("^"));
            }
        }
        assertThat(rejectedCount).isBetween(Iterations.scaleCount(1_500), Iterations.scaleCount(3_000) - 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        category = 'open_source'         | open_source
        category = '_a__b_'              | _a__b_
        category contains 'open_source'  | open_source
        category contains 'open source'  | open_source
        item contains '#open_source'     | open_source
        item contains '#__init__'        | __init__
        category = 'col·legi'            | col%C2%B7legi
        category contains '../a?b'       | a_b
        """)
    void mastodonReceivesWholeHashtag(String predicate, String expectedQuery) {
        assertThat(buildQueries(registerSource("mastodon https://toots.example"), predicate))
                .isEqualTo(expectedQuery);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        category contains 'cs.*'                    | cat:cs.*
        category contains 'cs'                      | cat:cs.*
        category contains 'astro*'                  | cat:astro-ph.*
        category contains 'cs.AI'                   | cat:"cs.AI"
        category contains 'AI'                      | cat:"cs.AI"
        category contains 'mes*'                    | cat:"cond-mat.mes-hall"
        category contains 'ph.*'                    | cat:astro-ph.*
        category contains 'quant*'                  | cat:"cond-mat.quant-gas" OR cat:"quant-ph"
        category contains 'math'                    | cat:"math-ph" OR cat:math.*
        category contains any ('cs.*', 'stat.ML')   | cat:"stat.ML" OR cat:cs.*
        category contains '68T05'                   | (cat:"68T05" OR all:"68T05")
        category not contains 'cs.*'                | ``
        title contains 'cs*'                        | ``
        """)
    void arxivReceivesEveryCategoryThatSatisfiesContains(String predicate, String expectedQuery) {
        assertThat(buildQueries(registerSource("arxiv"), predicate)).isEqualTo(expectedQuery);
    }

    @ParameterizedTest
    @CsvSource({
        "http://arxiv.org/api/errors#bad, true",
        "https://arxiv.org/api/errors#bad, true",
        "https://arxiv.org/abs/2601.00001v1, false"
    })
    void arxivErrorIdHasEitherScheme(String entryId, boolean expected) {
        assertThat(registerSource("arxiv").getEndpoint().isErrorId(entryId)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"'', PT24H", "every 2 hours, PT2H"})
    void arxivIsPolledDailyByDefault(String option, Duration expectedInterval) {
        Script script = new Script("s.roses", "register search 'arxiv' as s " + option, directory, Script.Owner.FILE);
        assertThat(new Catalog(Map.of())
                        .prepareUpdate(List.of(script))
                        .sources()
                        .getFirst()
                        .options()
                        .pollInterval())
                .contains(expectedInterval);
    }
}
