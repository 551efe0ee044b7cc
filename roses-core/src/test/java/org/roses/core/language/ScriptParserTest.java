package org.roses.core.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.Iterations;
import org.roses.core.fixtures.Scripts;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.Statement;

class ScriptParserTest {
    private static List<Statement> parse(String text) {
        List<Statement> statements = new ArrayList<>();
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        ScriptParser.parse(Scripts.createFileScript(text), diagnostics, statements::add);
        diagnostics.throwIfAny();
        return statements;
    }

    @Test
    void parsesEveryStatementForm() {
        List<Statement> statements = parse("""
                register feed https://example.org/films.atom?a=1&b=2 as films every 6 hours encoding "koi8-r" identity link
                  header "Authorization" = env "TOKEN"
                register opml "friends.opml" as friends;;
                register search 'arxiv.ssdl' as arxiv with lookups; /* a ** comment **/
                create or replace public feed talk titled "Talk" as from films as $f
                  left join last 3 weeks on (friends as $p | arxiv)[title exists] with $f[title similar(0.6) window.title] as said
                  anti join last 20 items on https://example.org/x with [links = window.link]
                  where $f[description not contains "spoiler"] distinct on similar title last 1 day -- to the end
                subscribe to talk where date >= 3 days ago apply "d.xsl" output mail "me@example.org"
                  format rss every 3 hours at most 5 items as digest
                drop subscription digest
                """);
        assertThat(statements)
                .extracting(statement -> statement.getClass().getSimpleName())
                .containsExactly("Register", "Register", "Register", "Create", "Subscribe", "Drop");
        assertThat(((Statement.Register) statements.get(0)).location().text())
                .isEqualTo("https://example.org/films.atom?a=1&b=2");
        Query query = ((Statement.Create) statements.get(3)).query();
        assertThat(query.joins())
                .extracting(
                        join -> join.kind().text() + " " + join.window().count().text() + " "
                                + join.window().unit().text())
                .containsExactly("left 3 weeks", "anti 20 items");
        assertThat(query.distinct().orElseThrow().similar()).isPresent();
        assertThat(((Statement.Subscribe) statements.get(4)).options())
                .extracting(option -> option.keyword().text())
                .containsExactly("format", "every", "at", "as");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "search",
                "links",
                "from",
                "as",
                "create",
                "drop",
                "where",
                "days",
                "2026",
                "2026-news",
                "a_b-c",
                "Économie",
                "新闻"
            })
    void acceptsName(String name) {
        List<Statement> statements = parse("create feed %s from %s drop feed %s".formatted(name, name, name));
        assertThat(((Statement.Create) statements.get(0)).name().text()).isEqualTo(name);
        assertThat(((Statement.Drop) statements.get(1)).name().text()).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "say ""hi"" \\d"  | say "hi" \\d
            'it''s "so"'      | it's "so"
            “it's "so"”       | it's "so"
            „gut“             | gut
            ‘it’’s’           | it’s
            "a -- b; /* c"    | a -- b; /* c
            """)
    void stringEndsAtMatchingQuote(String literal, String expected) {
        assertThat(((Statement.Register)
                                parse("register feed " + literal + " as a").get(0))
                        .location()
                        .text())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            craete feed a from b                      | 1:1 Expected 'register', 'create', 'subscribe' or 'drop', but found 'craete'. Did you mean 'create'?
            create feed a from                        | 1:19 Expected a name, a URL, a string or '(', but the statement ends here.
            create feed a from b where titel = 'x'    | 1:28 Expected 'not', '(', a $variable or a field, but found 'titel'. Did you mean 'title'? The fields are item, title, description, author, category, link, links, enclosure, date, source and element "NAME".
            create feed a from b where title contains x | 1:43 Expected a field, a string or 'any', but found 'x'. Text and file names go in quotes.
            register feed 'a' as a every 3 huors      | 1:32 Expected a unit of time, but found 'huors'. Did you mean 'hours'?
            register feed "a.xml' as a                | 1:15 This string is not closed. End it on the same line, with the same kind of quote.
            drop feed a /* gone                       | 1:13 This comment is not closed. End it with */.
            drop feed a titled '🔥' #                  | 1:13 Expected the end of the statement, but found 'titled'.
            create feed a titled '🔥🔥' # from b        | 1:27 Expected 'as', 'from' or 'return', but found '#'.
            """)
    void errorListsExpectedTokens(String script, String expectedError) {
        assertThat(Scripts.collectErrors(() -> parse(script))).containsExactly(expectedError);
    }

    @Test
    void reportsOneErrorPerStatementWithAnyLineEnding() {
        assertThat(Scripts.collectErrors(() -> parse("\uFEFFcreate feed a\r\ndrop feed b\rregister feed 'x'\n")))
                .extracting(error -> error.split(" ", 2)[0])
                .containsExactly("1:14", "3:18");
    }

    @ParameterizedTest
    @ValueSource(strings = {"create feed a from b where (", "create feed a from b where not ", "create feed a from ("})
    void rejectsDeepNesting(String prefix) {
        String nested = prefix + (prefix.endsWith("(") ? "(" : "not ").repeat(100_000);
        assertThat(Scripts.collectErrors(() -> parse(nested)))
                .singleElement()
                .asString()
                .endsWith("This nests more than 100 levels deep.");
    }

    @Test
    void errorShowsSourceLineWithCaret() {
        String line = "register feed https://me:pw@pod.example/a as a evry 1 day";
        assertThat(catchThrowableOfType(ScriptException.class, () -> parse("\n" + line + "\n"))
                        .getDiagnostics()
                        .get(0)
                        .render()
                        .lines())
                .hasSize(3)
                .endsWith(
                        "  register feed https://******pod.example** as a evry 1 day",
                        " ".repeat(2 + line.indexOf("evry")) + "^");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://h as a header Key = 'a s3cret'",
                "http://h as a header 'Key': \"s3cret\"",
                "http://h as a header 'Key: s3cret'",
                "http://h as a header 'Key' =\n 's3cret' evry",
                "http://h/a;id=s3cret as a",
                "http://h/a?f[x]=s3cret as a",
                "'http://h/p(1)/s3cret' as a evry",
                "http://h?s3cret as"
            })
    void errorRedactsSecrets(String suffix) {
        assertThat(catchThrowableOfType(ScriptException.class, () -> parse("register feed " + suffix))
                        .getDiagnostics())
                .allSatisfy(diagnostic -> assertThat(diagnostic.render()).doesNotContain("s3cret"));
    }

    @Test
    void mutatedScriptsProduceOnlyPositionedErrors() {
        List<String> tokens = List.of(
                ("register feed 'a.xml' as a every 2 days ; create feed b from ( a as $x | https://e.example/ ) [ title exists ] "
                                + "where $x [ title contains any ( 'p' , 'q*' ) ] and not date < 3 days ago or element 'a:b' >= 1.5 "
                                + "; register opml 'l' as l ; create feed c from l as $l left join last 2 items on a with $l [ title similar ( 0.3 ) window . title ] "
                                + "as j distinct on similar title last 1 week ; drop feed b \" /* 🔥")
                        .split(" "));
        Random random = new Random(7);
        int rejectedCount = 0;
        for (int iteration = 0; iteration < Iterations.scaleCount(3_000); iteration++) {
            List<String> mutatedTokens = new ArrayList<>(tokens.subList(0, tokens.size() - 3));
            for (int mutationIndex = random.nextInt(3); mutationIndex >= 0; mutationIndex--) {
                mutatedTokens.set(
                        random.nextInt(mutatedTokens.size()),
                        random.nextBoolean() ? "" : tokens.get(random.nextInt(tokens.size())));
            }
            try {
                Scripts.loadScripts(String.join(" ", mutatedTokens));
            } catch (ScriptException exception) {
                rejectedCount++;
                assertThat(exception.getDiagnostics())
                        .allSatisfy(
                                diagnostic -> assertThat(diagnostic.render()).endsWith("^"));
            }
        }
        assertThat(rejectedCount).isGreaterThan(Iterations.scaleCount(2_000));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        body contains "a"                  | The fields are item, title,
        id = "a"                           | The fields are item, title,
        title contains "a" or "b"          | contains any ("a", "b")
        title contains "a", "b"            | contains any ("a", "b")
        title contains ("a" or "b")        | contains any ("a", "b")
        title contains any ("a" or "b")    | contains any ("a", "b")
        title contains "a" and "b"         | repeat the field
        category = "a" or "b"              | repeat the field
        title contains 'it's here'         | Double it
        title contains ‘it’s here’         | Double it
        title contains 'palme d'or'        | Double it
        title contains 'the users' group'  | Double it
        title contains 'rock'n'roll'       | Double it
        """)
    void errorSuggestsCorrection(String predicate, String expectedHint) {
        assertThat(Scripts.collectErrors(() -> parse("create feed a from b where " + predicate)))
                .singleElement()
                .asString()
                .contains(expectedHint);
    }

    @Test
    void unclosedStringAfterValidStringGetsNoApostropheHint() {
        assertThat(Scripts.collectErrors(() -> parse("create feed a from b where title='a' or title='b")))
                .containsExactly("1:47 " + SyntaxError.UNCLOSED_STRING_MESSAGE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        create feed a from b where title contains "x OR y"                 | OR
        create feed a from b where title contains any ("x AND y", "z")     | AND
        create feed a from b where title contains any ("z", "x NEAR/5 y")  | NEAR/5
        create feed a from b[category = "x NOT y"]                         | NOT
        create feed a from b where title contains "this or that"           | ``
        create feed a from b where title contains "Portland, OR"           | ``
        create feed a titled "x OR y" from b where title matches "x OR y"  | ``
        register feed "a" as a header "Key" = "x OR y"                     | ``
        """)
    void warnsAboutSearchOperatorInsideLiteral(String script, String expectedOperator) {
        assertThat(ScriptWarnings.findWarnings(Scripts.createFileScript(script)))
                .extracting(warning -> warning.message().split(" ", 2)[0])
                .isEqualTo(expectedOperator.isEmpty() ? List.of() : List.of(expectedOperator));
    }
}
