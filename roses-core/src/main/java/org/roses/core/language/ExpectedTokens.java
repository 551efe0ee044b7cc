package org.roses.core.language;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.atn.ATNState;
import org.antlr.v4.runtime.atn.RuleStopState;
import org.antlr.v4.runtime.atn.RuleTransition;
import org.antlr.v4.runtime.atn.Transition;
import org.jspecify.annotations.Nullable;
import org.roses.core.language.grammar.RosesParser;

/**
 * Simulates all paths through the grammar in parallel to compute every token type that may come next. The parser only
 * reports the tokens expected by its last decision.
 */
final class ExpectedTokens {
    private List<ParserPath> paths = new ArrayList<>();

    /** An ATN state and the stack of states that the enclosing rules return to. */
    private record ParserPath(ATNState state, @Nullable ParserPath caller) {}

    ExpectedTokens() {
        addEpsilonClosure(new ParserPath(RosesParser._ATN.ruleToStartState[RosesParser.RULE_statement], null), paths);
    }

    /** Consumes a token. Returns false and keeps the current state if {@code tokenType} is not expected. */
    boolean accept(int tokenType) {
        List<ParserPath> nextPaths = new ArrayList<>();
        for (ParserPath path : paths) {
            for (Transition transition : path.state().getTransitions()) {
                if (transition.label().contains(tokenType)) {
                    addEpsilonClosure(new ParserPath(transition.target, path.caller()), nextPaths);
                }
            }
        }
        if (!nextPaths.isEmpty()) {
            paths = nextPaths;
        }
        return !nextPaths.isEmpty();
    }

    /**
     * Returns the token types that may come next, in grammar order. Keywords used as names are reported as
     * {@code NAME}.
     */
    Set<Integer> getNextTypes() {
        Set<Integer> types = new LinkedHashSet<>();
        for (ParserPath path : paths) {
            if (path.state().ruleIndex == RosesParser.RULE_name) {
                types.add(RosesParser.NAME);
            } else {
                for (Transition transition : path.state().getTransitions()) {
                    types.addAll(transition.label().toList());
                }
            }
        }
        return types;
    }

    private static void addEpsilonClosure(ParserPath path, List<ParserPath> closure) {
        ParserPath caller = path.caller();
        if (path.state() instanceof RuleStopState) {
            if (caller != null) {
                addEpsilonClosure(caller, closure);
            }
        } else if (!path.state().onlyHasEpsilonTransitions()) {
            closure.add(path);
        } else {
            for (Transition transition : path.state().getTransitions()) {
                ParserPath returnPath =
                        transition instanceof RuleTransition call ? new ParserPath(call.followState, caller) : caller;
                addEpsilonClosure(new ParserPath(transition.target, returnPath), closure);
            }
        }
    }
}
