package org.roses.core.catalog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.Scripts.collectErrors;
import static org.roses.core.fixtures.Scripts.createApiScript;
import static org.roses.core.fixtures.Scripts.createFileScript;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.Scripts;
import org.roses.core.source.SourceRegistry;
import org.roses.core.syntax.Script;

class CatalogTest {
    private final Catalog catalog = new Catalog(Map.of("KEY", "s3cret"));

    private CatalogDiff loadScripts(Script... scripts) {
        return Scripts.loadScripts(catalog, scripts);
    }

    private CatalogDiff reloadScript(String text) {
        CatalogDiff diff = catalog.prepareReload(List.of(createFileScript(text)));
        catalog.apply(diff);
        return diff;
    }

    private long getDigest(String name) {
        return catalog.findDefinition(new Identifier(name)).orElseThrow().digest();
    }

    private static List<String> getNames(List<Definition> definitions) {
        return definitions.stream()
                .map(definition -> definition.getName().toString())
                .toList();
    }

    @Test
    void resolvesNamesRegardlessOfOrderAndCase() {
        CatalogDiff diff = loadScripts(
                createFileScript("create feed Top from MID; create feed mid from src; register feed 'a.xml' as Src"));
        assertThat(getNames(diff.definitions())).containsExactly("Src", "mid", "Top");
    }

    @Test
    void attachesVariableFilterToItsTerm() {
        CatalogDiff diff = loadScripts(createFileScript("""
                register feed 'a' as a; register feed 'b' as b; register feed 'c' as c;
                create feed f from (a as $x | b) as $ALL | c[link exists] where $x[title exists] and author exists and $all[links exists]
                """));
        assertThat(diff.declared().get(3).expression())
                .hasToString("((a[title exists] | b)[links exists] | c[link exists])[author exists]");
    }

    @Test
    void reportsAllErrorsAndLeavesCatalogUnchanged() {
        assertThat(collectErrors(() -> loadScripts(createFileScript("""
                        register feed 'a.xml' as world;
                        register feed 'b.xml' as WORLD;
                        create feed a from wrold;
                        create feed b from c; create feed c from b;
                        create feed d from where;  create feed e fro world;
                        create feed f from e;
                        """))))
                .containsExactly(
                        "2:26 'world' is declared twice: here and at test.roses:1:1.",
                        "3:20 No source or feed is named 'wrold'. Did you mean 'world'?",
                        "4:1 A feed cannot be built on itself, but there is a cycle: b → c → b.",
                        "5:20 No source or feed is named 'where'.",
                        "5:42 Expected 'titled', 'as', 'from' or 'return', but found 'fro'. Did you mean 'from'?");
        assertThat(catalog.findDefinition(new Identifier("world"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            title < 5                             | 'title' is text, so '<' cannot be applied
            title = 5                             | Put the value in quotes
            title > 'a'                           | 'title' is text
            title >= 3 days ago                   | Only 'date'
            date contains 'x'                     | 'date' is not text
            date = title                          | 'date' is compared with
            date > 2026                           | 'date' is compared with
            date > '1/2/2026'                     | A date is written like
            date > '2026-02-30'                   | no such date
            date = 3 days ago                     | one instant
            date > 99999999999999999999 days ago  | at most 1000 years
            element 'a:b' < '5'                   | without quotes
            element 'a b' exists                  | An element is named like
            window.title exists                   | only in the condition of a join
            title contains ' '                    | this string is empty
            title matches '(a'                    | missing closing )
            title matches '(?=a)'                 | not a regular expression in RE2 syntax
            title matches '((a{999}){999}){999}'  | too large
            title similar(1.5) 'x'                | above 0 and at most 1
            $x[title exists] or title exists      | only in the top-level 'and' list
            not $x[title exists]                  | only in the top-level 'and' list
            $y[title exists]                      | No term of this feed is marked 'as $y'
            """)
    void rejectsInvalidCondition(String condition, String expectedError) {
        assertThat(collectErrors(
                        () -> loadScripts(createFileScript("create feed f from 'a.xml' as $x where " + condition))))
                .singleElement()
                .asString()
                .contains(expectedError);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            register feed 'ftp://x.example/' as a                     | starts with http:// or https://
            register feed '' as a                                     | cannot be empty
            register feed 'a' as a every 0 seconds                    | between 1 second
            register feed 'a' as a every 1 day every 2 days           | given twice
            register feed 'a' as a encoding 'utf-9'                   | Did you mean 'UTF-8'
            register feed 'a' as a with lookups                       | Only a search source
            register feed 'a' as a header 'K' = 'v'                   | A file has no headers
            register feed http://x.example as a header 'A: b' = 'v'   | not a valid name
            register feed http://x.example as a header 'K' = env 'NO' | NO is not set
            register feed 'a' as a every 1 day register feed './a' as b every 2 days | the same source as 'a'
            register feed 'a' as a drop feed a                        | Write 'drop source'
            create feed f from 'a' join last 0 items on 'b' with [title exists] | would be empty
            create feed f from 'a' distinct on link last 1000000000 items | fewer than a billion
            create feed f from 'a' distinct on link last 1001 years   | at most 1000 years
            create feed f from 'a' distinct on similar date           | 'date' is not text
            create feed f from 'a' distinct on similar(0) title       | above 0 and at most 1
            create feed f from 'a' join last 1 day on 'b' as $b with $b[title exists] | must name the whole main stream
            `create feed f from 'a' as $a | 'c' join last 1 day on 'b' with $a[title exists]` | must name the whole main stream
            create feed f from 'a' as $one join last 1 day on 'b' with $ome[title exists] | Did you mean '$one'
            create feed f from 'a' join last 1 day on 'b' with [title < window.title] | cannot be applied
            create feed f from 'a' join last 1 day on 'b' with [title = window.date] | 'date' is compared with
            create feed f from 'a' join last 1 day on 'b'[window.title exists] with [title exists] | only in the condition of a join
            create feed f from 'a' join last 1 day on f with [title exists] | a cycle
            create feed f from 'a' join last 1 day on 'b' with [link exists] as j join last 1 day on 'b' with [link exists] as J | Two joins of this feed are named
            drop feed nothing                                         | No feed is named 'nothing'
            create feed f from 'a' drop subscription f                | No subscription is named 'f'
            subscribe to nothing output file 'f.xml'                  | No source or feed is named 'nothing'
            create feed f from 'a' subscribe to f output mail 'a@b.example, c@b.example' | one mail address
            create feed f from 'a' subscribe to f output webhook 'hook.example' | starts with http
            create feed f from 'a' subscribe to f output file 'https://x.example/' | the path of a file
            create feed f from 'a' subscribe to f output file 'a'     | would overwrite
            create feed f from 'a' subscribe to f output file 'main.roses' | would overwrite
            create feed f from 'a' subscribe to f apply 'x' output file 'x' | would overwrite
            create feed f from 'a' subscribe to f output file 'x' subscribe to f output file './x' | writes to this file already
            create feed f from 'a' subscribe to f output file 'x' subscribe to f output file 'x' | another name with 'as'
            create feed f from 'a' subscribe to f output file 'x' at most 0 items | from 1 to 1000
            create feed f from 'a' subscribe to f output file 'x' every 1 day every 2 days | given twice
            create feed f from 'a' subscribe to f apply 's' output file 'x' format json | takes XML
            create feed f from 'a' subscribe to f output file 'x' drop feed f | in use
            """)
    void rejectsInvalidStatement(String script, String expectedError) {
        assertThat(collectErrors(() -> loadScripts(createFileScript(script))))
                .singleElement()
                .asString()
                .contains(expectedError);
    }

    @Test
    void sharesOneSourcePerLocationWhileReferenced() {
        CatalogDiff diff = loadScripts(
                createApiScript(
                        "register feed HTTP://X.example as a every 1 day; register feed 'http://x.example/' as b; create feed f from 'http://x.example:80'"));
        assertThat(diff.sources()).singleElement().satisfies(source -> {
            assertThat(source.names()).containsExactly(new Identifier("a"), new Identifier("b"));
            assertThat(source.options().pollInterval()).hasValue(Duration.ofDays(1));
        });
        assertThat(loadScripts(createApiScript("drop source a; drop source b")).sources())
                .singleElement()
                .satisfies(source -> assertThat(source.names()).isEmpty());
        assertThat(loadScripts(createApiScript("drop feed f")).unusedSources()).hasSize(1);
    }

    @Test
    void rejectsDropUnlessDependentsAreDropped() {
        loadScripts(createApiScript("register feed 'a' as a; create feed f from a; create feed g from f"));
        assertThat(collectErrors(() -> loadScripts(createApiScript("drop source a"))))
                .containsExactly("1:13 'a' cannot be dropped: it is in use by the feed 'f'.");
        assertThat(collectErrors(() -> loadScripts(createApiScript("drop feed g; create feed h from g"))))
                .singleElement()
                .asString()
                .contains("cannot be dropped");
        assertThat(loadScripts(createApiScript("drop source a; drop feed g; drop feed f"))
                        .dropped())
                .hasSize(3);
    }

    @Test
    void redefinesDependentsOfReplacedView() {
        loadScripts(createApiScript(
                "create feed a from 'x'; create feed b from a; create feed c from b; create feed other from 'x'"));
        long originalDigest = getDigest("c");
        assertThat(collectErrors(() -> loadScripts(createApiScript("create feed a from 'y'"))))
                .singleElement()
                .asString()
                .contains("Write 'create or replace'");
        assertThat(collectErrors(() -> loadScripts(createApiScript("create or replace feed a from c"))))
                .singleElement()
                .asString()
                .contains("a → c → b → a");
        assertThat(getNames(loadScripts(createApiScript("create or replace feed a from 'y'"))
                        .definitions()))
                .containsExactly("a", "b", "c");
        assertThat(getDigest("c")).isNotEqualTo(originalDigest);
    }

    @Test
    void relocatesSourceDroppedAndRegisteredInOneBatch() {
        loadScripts(createApiScript("register feed 'old' as a; create feed f from a"));
        CatalogDiff diff = loadScripts(createApiScript("register feed 'new' as a; drop source a"));
        assertThat(getNames(diff.definitions())).containsExactly("a", "f");
        assertThat(diff.unusedSources()).isEmpty();
        assertThat(diff.sources())
                .map(source -> source.location() + " " + source.currentLocation())
                .containsExactly("files/old files/new");
    }

    @Test
    void computesStableDigestIndependentOfSpelling() {
        reloadScript(
                "register feed https://x.example as a; create feed f from a | 'https://y.example' where title contains 'Café'");
        long originalDigest = getDigest("f");
        reloadScript(
                "register feed https://y.example/ as b; create public feed F titled 'T' from b|'https://x.example' where TITLE contains \"cafe\"");
        assertThat(getDigest("f")).isEqualTo(originalDigest).isEqualTo(-5530980879681852886L);
    }

    @Test
    void includesAllJoinAndDistinctParametersInDigest() {
        String query = "a join last 1 week on b with [title similar window.title] distinct on link";
        ToLongFunction<String> digest = text -> {
            reloadScript(
                    "register feed https://x.example as a; register feed https://y.example as b; create feed f from "
                            + text);
            return getDigest("f");
        };
        assertThat(digest.applyAsLong(query))
                .isEqualTo(
                        digest.applyAsLong(
                                "a JOIN last 7 days on B with [title similar(0.5) window.title] as b distinct on link last 1 week"))
                .isEqualTo(1741915028634304842L);
        assertThat(Stream.of(
                                "a join/a left join",
                                "a join last 1 week on b/b join last 1 week on a",
                                "1 week/7 items",
                                "similar/=",
                                "]/] as c",
                                "on link/on title",
                                "link/link last 1 day")
                        .map(replacement -> replacement.split("/", 2))
                        .map(replacement -> digest.applyAsLong(query.replace(replacement[0], replacement[1]))))
                .doesNotHaveDuplicates()
                .doesNotContain(digest.applyAsLong(query));
    }

    @Test
    void countsFeedsPerSourceThroughViews() {
        reloadScript("""
                register feed http://a.example as a; register feed http://a.example as same; register feed http://b.example as b;
                create feed view from a | http://c.example; create feed one from view; create feed two from one | same""");
        assertThat(catalog.countFeedsBySource().entrySet())
                .extracting(Object::toString)
                .containsExactlyInAnyOrder("a.example=4.0", "b.example=0.0", "c.example=3.0");
    }

    @Test
    void statementExaminesSuspensionsOnlyIfItUsesTheirNames() {
        catalog.apply(catalog.prepareStartup(
                List.of(createApiScript("create feed orphan from gone; create feed f from http://a.example")),
                new SourceRegistry()));
        CatalogDiff unrelated = catalog.prepareUpdate(List.of(createApiScript("create feed g from f")));
        assertThat(unrelated.suspensions()).isEmpty();
        catalog.apply(unrelated);
        assertThat(catalog.getSuspensions()).hasSize(1);
        loadScripts(createApiScript("create feed gone from g"));
        assertThat(catalog.getSuspensions()).isEmpty();
    }

    @Test
    void feedCountsFollowStatements() {
        reloadScript("register feed http://a.example as a; register feed http://b.example as b");
        loadScripts(
                createApiScript("create feed view from a; create feed one from view; create feed two from one | a"));
        loadScripts(createApiScript("create or replace feed view from b"));
        assertThat(catalog.countFeedsBySource().entrySet())
                .extracting(Object::toString)
                .containsExactlyInAnyOrder("a.example=1.0", "b.example=3.0");
        loadScripts(createApiScript("drop feed two; drop feed one; create feed one from a"));
        assertThat(catalog.countFeedsBySource().values()).containsExactly(1.0, 1.0);
        assertThat(catalog.findDependents(new Identifier("view"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            subscribe to f output file 'out.xml' as second                 | writes to this file already
            subscribe to f output file 'in.xsl' as second                  | would overwrite
            subscribe to f apply 'out.xml' output file 'new.xml' as second | would overwrite
            register feed 'out.xml' as loop                                | would overwrite
            """)
    void statementConflictsWithFilesOfExistingSubscriptions(String statement, String expectedError) {
        loadScripts(createApiScript("""
                create feed f from http://a.example; subscribe to f output file 'out.xml' as writer;
                subscribe to f apply 'in.xsl' output webhook 'http://b.example' as reader"""));
        assertThat(collectErrors(() -> loadScripts(createApiScript(statement))))
                .singleElement()
                .asString()
                .contains(expectedError);
        loadScripts(createApiScript("drop subscription writer; drop subscription reader"));
        assertThat(catalog.getOutputPaths()).isEmpty();
        loadScripts(createApiScript(statement));
    }

    @Test
    void enforcesOwnershipBetweenScriptsAndApi() {
        reloadScript("register feed 'a' as a; create feed f from a");
        loadScripts(createApiScript("create feed mine from f"));
        assertThat(collectErrors(() -> loadScripts(createApiScript("create or replace feed f from a"))))
                .singleElement()
                .asString()
                .contains("belongs to the script test.roses");
        assertThat(collectErrors(() -> loadScripts(createApiScript("drop feed f"))))
                .singleElement()
                .asString()
                .contains("belongs to the script test.roses");
        assertThat(collectErrors(() -> reloadScript("create feed f from 'a'; create feed mine from f")))
                .singleElement()
                .asString()
                .contains("sent over HTTP");
        assertThat(collectErrors(() -> reloadScript("")))
                .singleElement()
                .asString()
                .contains("No script declares 'f' any more, but it is in use by the feed 'mine'");
        assertThat(reloadScript("create feed f from 'a'").undeclared())
                .extracting(Declaration::name)
                .containsExactly(new Identifier("a"));
    }

    @Test
    void restrictsFileAndEnvironmentAccessOfApiStatements(@TempDir Path root) throws IOException {
        Path files = Files.createDirectory(root.resolve("files"));
        Files.createSymbolicLink(files.resolve("symlink"), root);
        for (String outsidePath : List.of("../token", root + "/token", "symlink/token", "a/../../token")) {
            Script script = new Script("request", "create feed f from '" + outsidePath + "'", files, Script.Owner.API);
            assertThat(collectErrors(() -> loadScripts(script)))
                    .singleElement()
                    .asString()
                    .contains("only read files under files/");
        }
        assertThat(loadScripts(new Script("request", "create feed f from 'new/a.xml'", files, Script.Owner.API))
                        .sources())
                .hasSize(1);
        String statementWithEnv = "register feed https://x.example as a header 'K' = env 'KEY'";
        assertThat(collectErrors(() -> loadScripts(createApiScript(statementWithEnv))))
                .singleElement()
                .asString()
                .contains("cannot use 'env'");
        assertThat(loadScripts(createFileScript(statementWithEnv))
                        .sources()
                        .get(0)
                        .options()
                        .headers())
                .containsEntry("K", "s3cret");
    }

    @Test
    void resolvesDeeplyNestedViews() {
        String nestedViews = IntStream.range(0, 20_000)
                .mapToObj(level -> "create feed v" + level + " from v" + (level + 1) + ";")
                .collect(joining());
        assertThat(loadScripts(createFileScript(nestedViews + "register feed 'a' as v20000"))
                        .definitions())
                .hasSize(20_001);
        assertThat(catalog.findSourceLocations(List.of(new Identifier("v0")))).hasSize(1);
    }
}
