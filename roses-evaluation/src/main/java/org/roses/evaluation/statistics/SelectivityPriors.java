package org.roses.evaluation.statistics;

import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.text.Similarity;
import org.roses.evaluation.clause.Check;

/**
 * Prior selectivity estimates, based only on the check. Their relative order matters most, because it determines the
 * word that a predicate is indexed under.
 */
final class SelectivityPriors {
    private SelectivityPriors() {}

    static double estimateSelectivity(Check.Term term) {
        return switch (term.kind()) {
            case WORD -> estimateWordSelectivity(term);
            case PREFIX -> Math.min(0.9, 5 * estimateWordSelectivity(term));
            case PHRASE -> 0.05 / Math.pow(term.text().length(), 2);
            case VALUE -> term.field().isUrl() || term.field() == Field.Standard.TITLE ? 0.0001 : 0.05;
            case WORD_FRAGMENT, FRAGMENT -> 3 / Math.pow(term.text().length(), 3);
        };
    }

    /** Estimates the fraction of items that satisfy {@code atom}, among those that have its rarest required term. */
    static double estimateSelectivity(Atom atom) {
        return switch (atom) {
            case Atom.Contains _, Atom.Matches _, Atom.Similar _, Atom.FieldComparison _ -> 0.1;
            case Atom.Equals _, Atom.Exists _, Atom.NumericComparison _, Atom.DateAtom _, Atom.Implied _ -> 0.5;
        };
    }

    /** Assumes that short words are more frequent, and that a title has fewer words than a body. */
    private static double estimateWordSelectivity(Check.Term term) {
        double bodySelectivity = Similarity.isStopWord(term.text())
                ? 0.4
                : 0.2 / Math.pow(term.text().length() + 1, 2);
        return term.field() == Field.Standard.TITLE ? bodySelectivity / 4 : bodySelectivity;
    }
}
