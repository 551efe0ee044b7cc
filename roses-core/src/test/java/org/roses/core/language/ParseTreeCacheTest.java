package org.roses.core.language;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.Statement;

class ParseTreeCacheTest {
    private static Statement parseLastStatement(String text) {
        List<Statement> statements = new ArrayList<>();
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        ScriptParser.parse(new Script("test", text, Path.of(""), Script.Owner.FILE), diagnostics, statements::add);
        diagnostics.throwIfAny();
        return statements.getLast();
    }

    @ParameterizedTest
    @ValueSource(ints = {999, 1_000, 1_001, 2_000, 2_500})
    void longScriptYieldsEveryStatementInOrder(int statementCount) {
        List<String> expectedNames = IntStream.range(0, statementCount)
                .mapToObj(index -> "f" + index)
                .toList();
        String text = "drop feed " + String.join(" drop feed ", expectedNames);
        List<String> names = new ArrayList<>();
        ScriptParser.parse(
                new Script("test", text, Path.of(""), Script.Owner.FILE),
                new DiagnosticCollector(),
                statement -> names.add(((Statement.Drop) statement).name().text()));
        assertThat(names).isEqualTo(expectedNames);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create feed %1$s from a[title contains '%1$s😀'] join last %2$d days on b with [date > %2$d days ago]",
                "register feed '😀%1$s' as %1$s every %2$d hours header 'A' = env '%1$s'",
                "subscribe to %1$s where element '%1$s' < %2$d output file '😀' at most %2$d items"
            })
    void reusedTreeHasTextsAndPositionsOfItsOwnStatement(String template) {
        String first = template.formatted("x", 1) + ";";
        String second = template.formatted("longer", 234);
        String padding = " ".repeat(first.codePointCount(0, first.length()));
        assertThat(parseLastStatement(first + second))
                .hasToString(parseLastStatement(padding + second).toString());
    }
}
