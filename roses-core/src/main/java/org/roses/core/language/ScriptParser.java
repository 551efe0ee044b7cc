package org.roses.core.language;

import static org.roses.core.language.grammar.RosesLexer.CREATE;
import static org.roses.core.language.grammar.RosesLexer.DROP;
import static org.roses.core.language.grammar.RosesLexer.FEED;
import static org.roses.core.language.grammar.RosesLexer.OPML;
import static org.roses.core.language.grammar.RosesLexer.OR;
import static org.roses.core.language.grammar.RosesLexer.PUBLIC;
import static org.roses.core.language.grammar.RosesLexer.REGISTER;
import static org.roses.core.language.grammar.RosesLexer.SEARCH;
import static org.roses.core.language.grammar.RosesLexer.SEMICOLON;
import static org.roses.core.language.grammar.RosesLexer.SOURCE;
import static org.roses.core.language.grammar.RosesLexer.SUBSCRIBE;
import static org.roses.core.language.grammar.RosesLexer.SUBSCRIPTION;
import static org.roses.core.language.grammar.RosesLexer.TO;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.roses.core.Threads;
import org.roses.core.language.grammar.RosesLexer;
import org.roses.core.language.grammar.RosesParser;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.Statement;

/** Parses the statements of a script. */
public final class ScriptParser {
    /** The maximum nesting depth of parentheses and {@code not}. */
    static final int MAX_DEPTH = 100;

    private static final int BATCH_SIZE = 1_000;
    private static final ThreadFactory THREAD_FACTORY = Threads.createThreadFactory("parse");

    private final DiagnosticCollector diagnostics;
    private final RosesLexer lexer;
    private final SyntaxBuilder builder;
    private final DepthLimitedParser parser = new DepthLimitedParser();
    private final ParseTreeCache parseTrees = new ParseTreeCache();
    // The tokens of the current statement, and the token after them.
    private final List<Token> tokens = new ArrayList<>();
    private Token token;

    private ScriptParser(Script script, DiagnosticCollector diagnostics) {
        this.diagnostics = diagnostics;
        this.lexer = new RosesLexer(CharStreams.fromString(script.getText()));
        this.token = lexer.nextToken();
        this.builder = new SyntaxBuilder(script);
    }

    /**
     * Passes each statement to {@code statements} on the caller's thread, and adds one diagnostic for each invalid
     * statement. In a long script, another thread parses the next batch of statements meanwhile.
     */
    public static void parse(Script script, DiagnosticCollector diagnostics, Consumer<Statement> statements) {
        ScriptParser parser = new ScriptParser(script, diagnostics);
        List<Statement> batch = parser.parseBatch();
        while (batch.size() >= BATCH_SIZE) {
            CompletableFuture<List<Statement>> nextBatch = CompletableFuture.supplyAsync(
                    parser::parseBatch, task -> THREAD_FACTORY.newThread(task).start());
            batch.forEach(statements);
            batch = Threads.joinUnwrapped(nextBatch);
        }
        batch.forEach(statements);
    }

    /** Parses a script that must consist of one {@code create feed} statement, or throws a {@link ScriptException}. */
    public static Statement.Create parseSingleFeed(Script script) {
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        List<Statement> statements = new ArrayList<>();
        parse(script, diagnostics, statements::add);
        diagnostics.throwIfAny();
        if (statements.size() == 1 && statements.get(0) instanceof Statement.Create create) {
            return create;
        }
        throw new ScriptException(
                List.of(new Diagnostic(new SourcePosition(script, 0), "This must be one 'create feed' statement.")));
    }

    /** Returns the next statements, which are fewer than {@code BATCH_SIZE} only at the end of the script. */
    private List<Statement> parseBatch() {
        List<Statement> batch = new ArrayList<>();
        while (batch.size() < BATCH_SIZE && token.getType() != Token.EOF) {
            Token nextToken = lexer.nextToken();
            if (token.getType() == SEMICOLON || startsStatement(token.getType(), nextToken.getType())) {
                parseStatement(batch);
            }
            if (token.getType() != SEMICOLON) {
                tokens.add(token);
            }
            token = nextToken;
        }
        if (token.getType() == Token.EOF) {
            parseStatement(batch);
        }
        return batch;
    }

    /** Any keyword may be a name, but the grammar allows none of these token pairs inside a statement. */
    private static boolean startsStatement(int firstType, int secondType) {
        return switch (firstType) {
            case CREATE -> secondType == FEED || secondType == OR || secondType == PUBLIC;
            case REGISTER -> secondType == FEED || secondType == OPML || secondType == SEARCH;
            case SUBSCRIBE -> secondType == TO;
            case DROP -> secondType == FEED || secondType == SOURCE || secondType == SUBSCRIPTION;
            default -> false;
        };
    }

    private void parseStatement(List<Statement> batch) {
        if (!tokens.isEmpty()) {
            parseTokens().ifPresent(batch::add);
            tokens.clear();
        }
    }

    private Optional<Statement> parseTokens() {
        RosesParser.StatementContext parseTree;
        try {
            parseTree = parseTrees.getOrParse(tokens, parser::parse);
        } catch (ParseCancellationException exception) {
            if (parser.depth > MAX_DEPTH) {
                diagnostics.add(
                        builder.getStartPosition(parser.getCurrentToken()),
                        "This nests more than " + MAX_DEPTH + " levels deep.");
            } else {
                SyntaxError error = SyntaxError.find(tokens);
                diagnostics.add(error.getPosition(builder), error.message());
            }
            return findDeclaredName(tokens).map(name -> new Statement.Invalid(builder.toSyntaxToken(name)));
        }
        return Optional.of(builder.buildStatement(parseTree));
    }

    /**
     * Returns the name that an invalid statement declares, so that references to the name do not cause further errors.
     */
    private static Optional<Token> findDeclaredName(List<Token> tokens) {
        int precedingType = tokens.get(0).getType() == CREATE ? FEED : RosesLexer.AS;
        for (int index = 1; index + 1 < tokens.size(); index++) {
            if (tokens.get(index).getType() == precedingType) {
                return Optional.of(tokens.get(index + 1));
            }
        }
        return Optional.empty();
    }

    private static final class DepthLimitedParser extends RosesParser {
        private final CommonTokenStream stream = new CommonTokenStream(new ListTokenSource(List.of()));
        private int depth;

        DepthLimitedParser() {
            super(null);
            removeErrorListeners();
            setErrorHandler(new BailErrorStrategy());
        }

        StatementContext parse(List<Token> tokens) {
            stream.setTokenSource(new ListTokenSource(tokens));
            setTokenStream(stream);
            depth = 0;
            return statement();
        }

        @Override
        public void enterRule(ParserRuleContext context, int state, int rule) {
            super.enterRule(context, state, rule);
            // Most rules have few children, and the default list capacity is ten.
            context.children = new ArrayList<>(3);
            if (isNestingRule(context) && ++depth > MAX_DEPTH) {
                throw new ParseCancellationException();
            }
        }

        @Override
        public void exitRule() {
            if (isNestingRule(getContext()) && depth <= MAX_DEPTH) {
                depth--;
            }
            super.exitRule();
        }

        private static boolean isNestingRule(ParserRuleContext context) {
            return context instanceof FactorContext || context instanceof TermContext;
        }
    }
}
