package org.roses.evaluation.clause;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.TermQuery;

/** Converts predicates to conjunctions of clauses, in time and space linear in their size. */
public final class ClauseFormConverter {
    /**
     * The maximum number of clauses that distributing one {@code or} may produce. A larger one stays a single residual
     * check.
     */
    private static final int MAX_CLAUSE_COUNT = 8;

    private final CheckRegistry checkRegistry;

    public ClauseFormConverter(CheckRegistry checkRegistry) {
        this.checkRegistry = checkRegistry;
    }

    /**
     * Returns sets of literals; an item must satisfy all literals of at least one set. There are several sets only for
     * a top-level {@code or} of {@code and}s, whose operands are better indexed separately than distributed.
     */
    public List<int[]> toConjunctions(Predicate predicate) {
        return toConjunctions(predicate, false);
    }

    private List<int[]> toConjunctions(Predicate predicate, boolean negated) {
        return switch (predicate) {
            case Predicate.Not not -> toConjunctions(not.operand(), !negated);
            case Predicate.Or or when !negated -> splitDisjunction(or.operands(), false);
            case Predicate.And and when negated -> splitDisjunction(and.operands(), true);
            case Predicate.And _, Predicate.Or _, Atom _ -> List.of(addRequiredLiterals(toClauses(predicate, negated)));
        };
    }

    private List<int[]> splitDisjunction(List<Predicate> operands, boolean negated) {
        List<int[]> conjunctions = new ArrayList<>();
        IntList singleClauseLiterals = new IntArrayList();
        for (Predicate operand : operands) {
            IntList clauses = toClauses(operand, negated);
            if (clauses.size() == 1) {
                singleClauseLiterals.addAll(checkRegistry.getClauseLiterals(clauses.getInt(0)));
            } else {
                conjunctions.add(addRequiredLiterals(clauses));
            }
        }
        if (!singleClauseLiterals.isEmpty()) {
            conjunctions.add(addRequiredLiterals(IntArrayList.of(checkRegistry.internAnyOf(singleClauseLiterals))));
        }
        return conjunctions;
    }

    /** Adds the terms that the atoms of {@code clauses} require, so that other predicates can share them. */
    private int[] addRequiredLiterals(IntList clauses) {
        for (int index = clauses.size() - 1; index >= 0; index--) {
            int clause = clauses.getInt(index);
            if (!Literal.isNegated(clause)
                    && checkRegistry.get(Literal.getCheckId(clause)) instanceof Check.Exact exact) {
                exact.requiredLiterals()
                        .intStream()
                        .filter(this::isShareableTerm)
                        .forEach(clauses::add);
            }
        }
        return IntSets.toSortedSet(clauses.toIntArray());
    }

    /** No atom is equivalent to a fragment, so a fragment is only ever a guard. */
    private boolean isShareableTerm(int literal) {
        return checkRegistry.get(Literal.getCheckId(literal)) instanceof Check.Term term
                && term.kind() != TermQuery.Kind.FRAGMENT
                && term.kind() != TermQuery.Kind.WORD_FRAGMENT;
    }

    private IntList toClauses(Predicate predicate, boolean negated) {
        return switch (predicate) {
            case Atom atom -> IntArrayList.of(checkRegistry.internLiteral(atom, negated));
            case Predicate.Not not -> toClauses(not.operand(), !negated);
            case Predicate.And and -> combineOperands(and.operands(), negated, negated);
            case Predicate.Or or -> combineOperands(or.operands(), negated, !negated);
        };
    }

    private IntList combineOperands(List<Predicate> operands, boolean negated, boolean isDisjunction) {
        List<IntList> operandClauses = Lists.map(operands, operand -> toClauses(operand, negated));
        if (isDisjunction) {
            return distributeDisjunction(operandClauses);
        }
        IntList conjunction = new IntArrayList();
        operandClauses.forEach(conjunction::addAll);
        return conjunction;
    }

    private IntList distributeDisjunction(List<IntList> operands) {
        long clauseCount = operands.stream()
                .mapToLong(IntList::size)
                .reduce(1, (product, size) -> Math.min(product * size, MAX_CLAUSE_COUNT + 1));
        if (clauseCount > MAX_CLAUSE_COUNT) {
            IntList residual = new IntArrayList();
            operands.forEach(
                    operand -> residual.addAll(checkRegistry.getClauseLiterals(checkRegistry.internAllOf(operand))));
            return IntArrayList.of(checkRegistry.internAnyOf(residual));
        }
        IntList clauses = new IntArrayList();
        // Each combination is a mixed-radix number with one digit per operand, which selects one of that operand's
        // clauses.
        for (int combination = 0; combination < clauseCount; combination++) {
            IntList literals = new IntArrayList();
            int digits = combination;
            for (IntList operand : operands) {
                literals.addAll(checkRegistry.getClauseLiterals(operand.getInt(digits % operand.size())));
                digits /= operand.size();
            }
            clauses.add(checkRegistry.internAnyOf(literals));
        }
        return clauses;
    }
}
