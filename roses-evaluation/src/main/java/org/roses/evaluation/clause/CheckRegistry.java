package org.roses.evaluation.clause;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.TermExtractor;
import org.roses.core.algebra.TermQuery;

/** Assigns ids to checks and translates atoms into checks. A check's operands have lower ids than the check. */
public final class CheckRegistry {
    private final List<Check> checksById = new ArrayList<>();
    private final Object2IntMap<Check> idsByCheck = new Object2IntOpenHashMap<>();
    // Keyed by identity, which is faster: equal atoms of one statement batch are one object, and other equal atoms
    // still map to one check.
    private final IdentityHashMap<Atom, Integer> checkIdsByAtom = new IdentityHashMap<>();

    Check get(int checkId) {
        return checksById.get(checkId);
    }

    public List<Check> getAll() {
        return Collections.unmodifiableList(checksById);
    }

    /** Returns the literals of {@code clause}. */
    public IntList getClauseLiterals(int clause) {
        return get(Literal.getCheckId(clause)) instanceof Check.AnyOf anyOf ? anyOf.literals() : IntList.of(clause);
    }

    int internLiteral(Atom atom, boolean negated) {
        int checkId = checkIdsByAtom.getOrDefault(atom, -1);
        if (checkId < 0) {
            checkId = internAtom(atom);
            checkIdsByAtom.put(atom, checkId);
        }
        return Literal.of(checkId, negated);
    }

    int internAnyOf(IntList literals) {
        IntList sortedLiterals = toSortedSet(literals);
        return sortedLiterals.size() == 1
                ? sortedLiterals.getInt(0)
                : Literal.of(internCheck(new Check.AnyOf(sortedLiterals)), false);
    }

    int internAllOf(IntList literals) {
        IntList sortedLiterals = toSortedSet(literals);
        return sortedLiterals.size() == 1
                ? sortedLiterals.getInt(0)
                : Literal.of(internCheck(new Check.AllOf(sortedLiterals)), false);
    }

    /** Returns the id of the check that decides {@code atom}. */
    private int internAtom(Atom atom) {
        TermExtractor.Result terms = TermExtractor.extractTerms(atom);
        return terms.exact()
                ? Literal.getCheckId(internQuery(terms.query()))
                : internCheck(new Check.Exact(atom, toSortedSet(internConjuncts(terms.query()))));
    }

    /** Returns literals that an item must all satisfy to satisfy {@code query}. */
    private IntList internConjuncts(TermQuery query) {
        return query instanceof TermQuery.AllOf allOf
                ? internQueries(allOf.operands())
                : IntList.of(internQuery(query));
    }

    /** Relaxes a minimum count to one operand, so a query with a higher count must not be exact. */
    private int internQuery(TermQuery query) {
        return switch (query) {
            case TermQuery.Term term ->
                Literal.of(internCheck(new Check.Term(term.field(), term.kind(), term.text())), false);
            case TermQuery.AllOf allOf -> internAllOf(internQueries(allOf.operands()));
            case TermQuery.AtLeast atLeast -> internAnyOf(internQueries(atLeast.operands()));
        };
    }

    private IntList internQueries(List<TermQuery> queries) {
        return IntArrayList.toList(queries.stream().mapToInt(this::internQuery));
    }

    private int internCheck(Check check) {
        int checkId = idsByCheck.getOrDefault(check, -1);
        if (checkId < 0) {
            checkId = checksById.size();
            checksById.add(check);
            idsByCheck.put(check, checkId);
        }
        return checkId;
    }

    private static IntList toSortedSet(IntList literals) {
        return IntList.of(IntSets.toSortedSet(literals.toIntArray()));
    }
}
