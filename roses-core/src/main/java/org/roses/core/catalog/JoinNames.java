package org.roses.core.catalog;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.SyntaxToken;

/**
 * Assigns the join names that appear in a feed's annotations. The names are visible to readers, so they are never
 * derived from a URL.
 */
final class JoinNames {
    private static final String FALLBACK_NAME = "related";

    private JoinNames() {}

    /**
     * An unnamed join defaults to the name of its window's source or feed, with a numeric suffix if that name is in
     * use.
     */
    static List<String> of(List<Query.Join> joins, DiagnosticCollector diagnostics) {
        Set<Identifier> usedNames = new HashSet<>();
        for (Query.Join join : joins) {
            join.name()
                    .filter(nameToken -> !usedNames.add(StatementBinder.bindName(nameToken, diagnostics)))
                    .ifPresent(nameToken ->
                            diagnostics.add(nameToken, "Two joins of this feed are named '" + nameToken.text() + "'."));
        }
        return Lists.map(
                joins,
                join -> join.name()
                        .map(SyntaxToken::text)
                        .orElseGet(() -> reserveUniqueName(getDefaultName(join), usedNames)));
    }

    private static String getDefaultName(Query.Join join) {
        return join.union().size() == 1 && join.union().get(0).input() instanceof Query.NamedInput named
                ? named.name().text()
                : FALLBACK_NAME;
    }

    private static String reserveUniqueName(String baseName, Set<Identifier> usedNames) {
        String name = baseName;
        for (int suffix = 2; !usedNames.add(new Identifier(name)); suffix++) {
            name = baseName + "-" + suffix;
        }
        return name;
    }
}
