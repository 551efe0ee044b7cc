package org.roses.core.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Predicate;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.SpellingSuggester;

/** The variables of one query, and the {@code where} filters on each variable. */
final class VariableScope {
    private final DiagnosticCollector diagnostics;
    private final Map<Identifier, List<Predicate>> filters = new HashMap<>();
    private final List<SyntaxToken> references = new ArrayList<>();
    private final Set<Identifier> declared = new HashSet<>();

    VariableScope(DiagnosticCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    void addFilter(SyntaxToken variable, Predicate predicate) {
        references.add(variable);
        filters.computeIfAbsent(new Identifier(variable.text()), key -> new ArrayList<>())
                .add(predicate);
    }

    /** Declares {@code variable}, and returns the filters on its term. */
    List<Predicate> declareVariable(SyntaxToken variable) {
        Identifier name = new Identifier(variable.text());
        if (!declared.add(name)) {
            diagnostics.add(variable, "The variable " + name + " is declared twice in this feed.");
        }
        return filters.getOrDefault(name, List.of());
    }

    /** Validates that the variable after {@code with} names the entire main stream. */
    void requireMainStreamVariable(SyntaxToken variable, List<Query.Term> mainTerms) {
        Identifier name = new Identifier(variable.text());
        if (!declared.contains(name)) {
            references.add(variable);
        } else if (!namesEntireUnion(name, mainTerms)) {
            diagnostics.add(
                    variable,
                    "The variable after 'with' must name the whole main stream, but " + name
                            + " does not. Leave it out.");
        }
    }

    void reportUndeclaredVariables() {
        for (SyntaxToken variable : references) {
            if (!declared.contains(new Identifier(variable.text()))) {
                String suggestion = SpellingSuggester.formatSuggestion(
                        variable.text(), declared.stream().map(Identifier::toString));
                diagnostics.add(variable, "No term of this feed is marked 'as " + variable.text() + "'." + suggestion);
            }
        }
    }

    private static boolean namesEntireUnion(Identifier name, List<Query.Term> union) {
        Query.Term term = union.get(0);
        return union.size() == 1
                && (term.variable()
                                .filter(token -> new Identifier(token.text()).equals(name))
                                .isPresent()
                        || (term.input() instanceof Query.Group group && namesEntireUnion(name, group.union())));
    }
}
