package org.roses.core.language;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.language.grammar.SsdlLexer;
import org.roses.core.language.grammar.SsdlParser;
import org.roses.core.regex.Regex;
import org.roses.core.search.Grammar;
import org.roses.core.search.SearchEndpoint;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.SyntaxToken;

/** Parses the SSDL description of a search source. */
public final class SsdlDescriptionParser {
    private SsdlDescriptionParser() {}

    /**
     * Parses {@code script}. If {@code site} is present, it overrides the description's {@code site} directive.
     *
     * @throws ScriptException if the description has errors
     */
    public static SourceCapabilities parse(Script script, Optional<String> site) {
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        SyntaxBuilder syntaxBuilder = new SyntaxBuilder(script);
        SsdlParser parser =
                new SsdlParser(new CommonTokenStream(new SsdlLexer(CharStreams.fromString(script.getText()))));
        parser.removeErrorListeners();
        parser.addErrorListener(new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> recognizer,
                    Object offendingSymbol,
                    int line,
                    int column,
                    String message,
                    @Nullable RecognitionException cause) {
                diagnostics.add(
                        syntaxBuilder.getStartPosition((Token) offendingSymbol),
                        formatUnexpectedToken((Token) offendingSymbol, parser.getTokenStream()));
                diagnostics.throwIfAny();
            }
        });
        SsdlDirectiveParser directives = new SsdlDirectiveParser(diagnostics);
        GrammarBuilder grammarBuilder = new GrammarBuilder(diagnostics);
        for (SsdlParser.StatementContext statement : parser.description().statement()) {
            if (statement.setting() != null) {
                directives.add(collectLexemes(statement.setting(), syntaxBuilder));
            } else {
                grammarBuilder.add(
                        collectLexemes(statement.production(), syntaxBuilder).get(0),
                        Lists.map(
                                statement.production().alternative(),
                                alternative -> collectLexemes(alternative, syntaxBuilder)));
            }
        }
        SourcePosition start = new SourcePosition(script, 0);
        Optional<SearchEndpoint> endpoint = directives.buildEndpoint(start, site);
        Grammar grammar = grammarBuilder.build(start, directives.getExports());
        Optional<Regex> revisionPattern = directives.compileRevisionPattern();
        diagnostics.throwIfAny();
        return new SourceCapabilities(
                script.getText(),
                endpoint.orElseThrow(),
                directives.getRequestCosts(),
                grammar,
                directives.getMatchOptions(),
                revisionPattern);
    }

    private static List<Lexeme> collectLexemes(ParseTree tree, SyntaxBuilder syntaxBuilder) {
        if (tree instanceof TerminalNode leaf) {
            Token token = leaf.getSymbol();
            String text = token.getType() == SsdlLexer.STRING
                    ? SyntaxBuilder.unquoteString(token.getText())
                    : token.getText();
            return List.of(new Lexeme(token.getType(), new SyntaxToken(text, syntaxBuilder.getStartPosition(token))));
        }
        List<Lexeme> lexemes = new ArrayList<>();
        for (int index = 0; index < tree.getChildCount(); index++) {
            lexemes.addAll(collectLexemes(tree.getChild(index), syntaxBuilder));
        }
        return List.copyOf(lexemes);
    }

    private static String formatUnexpectedToken(Token token, TokenStream tokenStream) {
        if (token.getType() == SsdlLexer.OPEN_STRING || token.getType() == SsdlLexer.OPEN_COMMENT) {
            return token.getType() == SsdlLexer.OPEN_STRING
                    ? SyntaxError.UNCLOSED_STRING_MESSAGE
                    : SyntaxError.UNCLOSED_COMMENT_MESSAGE;
        }
        String actual = token.getType() == Token.EOF
                ? "the end"
                : token.getType() == SsdlLexer.STRING ? "a string" : "'" + token.getText() + "'";
        int index = token.getTokenIndex();
        IntFunction<String> precedingText = distance ->
                index < distance ? ";" : tokenStream.get(index - distance).getText();
        if (precedingText.apply(1).matches("<.+>") && precedingText.apply(2).equals(";")) {
            return "Expected '::=', but found " + actual + ".";
        }
        if (precedingText.apply(1).equals("=>")) {
            return "Expected a string after '=>', but found " + actual + ".";
        }
        return "Expected a statement to end with ';' before " + actual
                + ". A rule is written like: <by> ::= author contains $ => \"a={1}\";";
    }
}
