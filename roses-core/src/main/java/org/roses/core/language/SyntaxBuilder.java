package org.roses.core.language;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.language.grammar.RosesLexer;
import org.roses.core.language.grammar.RosesParser.CreateContext;
import org.roses.core.language.grammar.RosesParser.DistinctContext;
import org.roses.core.language.grammar.RosesParser.JoinContext;
import org.roses.core.language.grammar.RosesParser.RegisterContext;
import org.roses.core.language.grammar.RosesParser.StatementContext;
import org.roses.core.language.grammar.RosesParser.SubscribeContext;
import org.roses.core.language.grammar.RosesParser.TermContext;
import org.roses.core.language.grammar.RosesParser.UnionContext;
import org.roses.core.language.grammar.RosesParser.WindowContext;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;

/** Converts the ANTLR parse tree of a statement to a {@link Statement}. */
final class SyntaxBuilder {
    private final Script script;
    private final ConditionBuilder conditionBuilder = new ConditionBuilder(this);

    // ANTLR indexes code points and strings index chars. These are the indexes of the code points that occupy two
    // chars.
    private final int[] surrogatePairs;

    SyntaxBuilder(Script script) {
        this.script = script;
        String text = script.getText();
        IntStream.Builder pairs = IntStream.builder();
        for (int index = 0, codePointIndex = 0; index < text.length(); index++, codePointIndex++) {
            if (Character.isSupplementaryCodePoint(text.codePointAt(index))) {
                pairs.add(codePointIndex);
                index++;
            }
        }
        this.surrogatePairs = pairs.build().toArray();
    }

    Statement buildStatement(StatementContext statement) {
        if (statement.create() != null) {
            return buildCreate(statement.create());
        }
        if (statement.register() != null) {
            return buildRegister(statement.register());
        }
        if (statement.subscribe() != null) {
            return buildSubscribe(statement.subscribe());
        }
        return new Statement.Drop(
                toSyntaxToken(statement.drop().kind),
                toSyntaxToken(statement.drop().name().start));
    }

    private Statement buildRegister(RegisterContext register) {
        return new Statement.Register(
                getStartPosition(register.start),
                getEndPosition(register.stop),
                toSyntaxToken(register.kind),
                toSyntaxToken(register.location().start),
                toSyntaxToken(register.name().start),
                Lists.map(register.option(), this::buildOption));
    }

    private Statement buildCreate(CreateContext create) {
        Query query = new Query(
                buildUnion(create.union()),
                Lists.map(create.join(), this::buildJoin),
                Optional.ofNullable(create.predicate()).map(conditionBuilder::buildPredicate),
                Optional.ofNullable(create.distinct()).map(this::buildDistinct));
        return new Statement.Create(
                getStartPosition(create.start),
                getEndPosition(create.stop),
                create.REPLACE() != null,
                create.PUBLIC() != null,
                toSyntaxToken(create.name().start),
                toOptionalToken(create.STRING()),
                query);
    }

    private Statement buildSubscribe(SubscribeContext subscribe) {
        return new Statement.Subscribe(
                getStartPosition(subscribe.start),
                getEndPosition(subscribe.stop),
                toSyntaxToken(subscribe.name().start),
                Optional.ofNullable(subscribe.predicate()).map(conditionBuilder::buildPredicate),
                Optional.ofNullable(subscribe.stylesheet).map(this::toSyntaxToken),
                toSyntaxToken(subscribe.channel),
                toSyntaxToken(subscribe.target),
                Lists.map(subscribe.delivery(), this::buildOption));
    }

    private Statement.Option buildOption(ParserRuleContext option) {
        List<SyntaxToken> tokens = collectTokens(option).toList();
        return new Statement.Option(tokens.get(0), tokens.subList(1, tokens.size()));
    }

    private Stream<SyntaxToken> collectTokens(ParseTree tree) {
        if (tree instanceof TerminalNode leaf) {
            return leaf.getSymbol().getType() == RosesLexer.EQUALS
                    ? Stream.empty()
                    : Stream.of(toSyntaxToken(leaf.getSymbol()));
        }
        return IntStream.range(0, tree.getChildCount()).mapToObj(tree::getChild).flatMap(this::collectTokens);
    }

    private List<Query.Term> buildUnion(UnionContext union) {
        return Lists.map(union.term(), this::buildTerm);
    }

    private Query.Term buildTerm(TermContext term) {
        Query.Input input = term.name() != null
                ? new Query.NamedInput(toSyntaxToken(term.start))
                : term.location() != null
                        ? new Query.LocationInput(toSyntaxToken(term.start))
                        : new Query.Group(buildUnion(term.union()));
        return new Query.Term(
                input,
                Optional.ofNullable(term.predicate()).map(conditionBuilder::buildPredicate),
                toOptionalToken(term.VARIABLE()));
    }

    private Query.Join buildJoin(JoinContext join) {
        return new Query.Join(
                toSyntaxToken(join.start),
                buildWindow(join.window()),
                buildUnion(join.union()),
                toOptionalToken(join.VARIABLE()),
                conditionBuilder.buildPredicate(join.predicate()),
                Optional.ofNullable(join.name()).map(name -> toSyntaxToken(name.start)));
    }

    private Query.Window buildWindow(WindowContext window) {
        List<SyntaxToken> tokens = collectTokens(window).toList();
        return new Query.Window(tokens.get(1), tokens.get(2));
    }

    private Query.Distinct buildDistinct(DistinctContext distinct) {
        return new Query.Distinct(
                getStartPosition(distinct.start),
                Optional.ofNullable(distinct.similar()).map(conditionBuilder::buildSimilar),
                conditionBuilder.buildField(distinct.field(), Optional.empty()),
                Optional.ofNullable(distinct.window()).map(this::buildWindow));
    }

    Optional<SyntaxToken> toOptionalToken(@Nullable TerminalNode leaf) {
        return leaf == null ? Optional.empty() : Optional.of(toSyntaxToken(leaf.getSymbol()));
    }

    SyntaxToken toSyntaxToken(Token token) {
        SourcePosition start = getStartPosition(token);
        String text = script.getText().substring(start.offset(), toOffset(token.getStopIndex() + 1));
        return new SyntaxToken(token.getType() == RosesLexer.STRING ? unquoteString(text) : text, start);
    }

    SourcePosition getStartPosition(Token token) {
        return toPosition(token.getStartIndex());
    }

    /** Returns the position immediately after {@code token}. */
    SourcePosition getEndPosition(Token token) {
        return toPosition(token.getStopIndex() + 1);
    }

    private SourcePosition toPosition(int codePointIndex) {
        return new SourcePosition(script, toOffset(codePointIndex));
    }

    private int toOffset(int codePointIndex) {
        int searchResult = Arrays.binarySearch(surrogatePairs, codePointIndex);
        return codePointIndex + (searchResult >= 0 ? searchResult : -searchResult - 1);
    }

    static String unquoteString(String quoted) {
        String text = quoted.substring(1, quoted.length() - 1);
        return switch (quoted.charAt(0)) {
            case '"' -> text.replace("\"\"", "\"");
            case '\'' -> text.replace("''", "'");
            case '“', '”', '„' -> text.replaceAll("[“”]([“”])", "$1");
            default -> text.replaceAll("[‘’]([‘’])", "$1");
        };
    }
}
