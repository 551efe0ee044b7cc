package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import org.roses.core.algebra.Atom;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.clause.Literal;
import org.roses.evaluation.statistics.SelectivityEstimates;

/** A plan's checks, renumbered by key: first the terms in descending frequency, then the other checks. Immutable. */
final class CompiledChecks {
    static final int ANY_OF = -1;
    static final int ALL_OF = -2;

    /** The key of each check, indexed by check id. */
    final int[] keys;

    final int termCount;
    // For each non-term check: its kind or the index of its atom, a literal count, and its operand or required
    // literals.
    final int[] code;
    final int[] codeOffsets;
    final List<Atom> atoms = new ArrayList<>();

    CompiledChecks(List<Check> checks, SelectivityEstimates estimates) {
        this.keys = estimates.getTermRanks().clone();
        this.termCount =
                (int) checks.stream().filter(Check.Term.class::isInstance).count();
        this.codeOffsets = new int[checks.size() - termCount];
        IntList buffer = new IntArrayList();
        for (int checkId = 0, nonTermCount = 0; checkId < checks.size(); checkId++) {
            Check check = checks.get(checkId);
            if (check instanceof Check.Term) {
                continue;
            }
            keys[checkId] = termCount + nonTermCount;
            codeOffsets[nonTermCount++] = buffer.size();
            if (check instanceof Check.Exact exact) {
                buffer.add(atoms.size());
                atoms.add(exact.atom());
                writeLiterals(exact.requiredLiterals(), estimates, buffer);
            } else {
                buffer.add(check instanceof Check.AnyOf ? ANY_OF : ALL_OF);
                writeLiterals(
                        check instanceof Check.AnyOf anyOf ? anyOf.literals() : ((Check.AllOf) check).literals(),
                        estimates,
                        buffer);
            }
        }
        this.code = buffer.toIntArray();
    }

    /** Writes the literal count and then the literals, encoded by key, with the costly ones last. */
    void writeLiterals(IntList literals, SelectivityEstimates estimates, IntList output) {
        output.add(literals.size());
        for (boolean costly : new boolean[] {false, true}) {
            for (int index = 0; index < literals.size(); index++) {
                int literal = literals.getInt(index);
                if (estimates.isCostly(literal) == costly) {
                    output.add(Literal.of(keys[Literal.getCheckId(literal)], Literal.isNegated(literal)));
                }
            }
        }
    }
}
