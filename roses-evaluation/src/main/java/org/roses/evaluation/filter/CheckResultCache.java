package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Atom;
import org.roses.evaluation.clause.Literal;
import org.roses.evaluation.cost.CostAccount;
import org.roses.evaluation.cost.CostMeter;

/**
 * Caches check results for up to 64 items. Terms are evaluated eagerly and other checks on first use. A set of items is
 * a long with one bit per item. Checks are identified by their {@link CompiledFilterPlan keys}. Not thread-safe.
 */
final class CheckResultCache {
    private final CompiledFilterPlan compiledPlan;
    private final int termCount;
    // For each check, the items that satisfy it; and for each non-term check, the items on which it has been evaluated.
    private final long[] satisfiedMasks;
    private final long[] evaluatedMasks;
    private final @Nullable CostAccount[] accountsByAtom;
    // One bit for each term that occurs in any item, and the ids of the 64-term blocks that have a bit set.
    private final long[] presentTermMasks;
    private final int[] blockIds;
    private int blockCount;
    private final BatchTermFinder termFinder;
    private final IntArrayList evaluatedChecks = new IntArrayList();
    private List<AnalysedItem> items = List.of();
    private long atomEvaluationCount;

    CheckResultCache(CompiledFilterPlan compiledPlan) {
        this.compiledPlan = compiledPlan;
        this.termFinder = new BatchTermFinder(compiledPlan);
        this.termCount = compiledPlan.checks.termCount;
        this.satisfiedMasks = new long[compiledPlan.checks.keys.length];
        this.evaluatedMasks = new long[satisfiedMasks.length - termCount];
        this.accountsByAtom = new CostAccount[compiledPlan.checks.atoms.size()];
        this.presentTermMasks = new long[termCount / 64 + 1];
        this.blockIds = new int[presentTermMasks.length + 1];
    }

    /**
     * Clears the previous results and looks up the terms of the items of {@code batch} that {@code itemMask} selects.
     */
    void loadBatch(List<AnalysedItem> batch, long itemMask) {
        clear();
        items = batch;
        termFinder.findTerms(batch, itemMask);
        for (long remainingMask = itemMask; remainingMask != 0; remainingMask &= remainingMask - 1) {
            IntArrayList foundKeys = termFinder.getKeys(Long.numberOfTrailingZeros(remainingMask));
            int[] keys = foundKeys.elements();
            for (int index = 0; index < foundKeys.size(); index++) {
                int key = keys[index];
                long bits = presentTermMasks[key >> 6];
                blockIds[blockCount] = key >> 6;
                blockCount += bits == 0 ? 1 : 0;
                presentTermMasks[key >> 6] = bits | 1L << key;
                satisfiedMasks[key] |= Long.lowestOneBit(remainingMask);
            }
        }
    }

    int getBlockCount() {
        return blockCount;
    }

    int getBlockId(int index) {
        return blockIds[index];
    }

    /** Returns the bitmask of the block's terms that occur in any item. */
    long getPresentTermMask(int blockId) {
        return presentTermMasks[blockId];
    }

    long getItemsWithTerm(int termKey) {
        return satisfiedMasks[termKey];
    }

    /** Returns the items of {@code itemMask} that satisfy {@code literal}. */
    long filterItems(long itemMask, int literal) {
        int checkKey = Literal.getCheckId(literal);
        if (checkKey >= termCount && (itemMask & ~evaluatedMasks[checkKey - termCount]) != 0) {
            evaluateCheck(checkKey, itemMask & ~evaluatedMasks[checkKey - termCount]);
        }
        return itemMask & (satisfiedMasks[checkKey] ^ -(literal & 1));
    }

    long getAtomEvaluationCount() {
        return atomEvaluationCount;
    }

    private void evaluateCheck(int checkKey, long itemMask) {
        int[] code = compiledPlan.checks.code;
        int start = compiledPlan.checks.codeOffsets[checkKey - termCount];
        // A clause is false where all its literals are false, so both clauses and conjunctions are evaluated by
        // narrowing a mask.
        int negation = code[start] == CompiledChecks.ANY_OF ? 1 : 0;
        long remainingMask = itemMask;
        for (int index = start + 2; remainingMask != 0 && index < start + 2 + code[start + 1]; index++) {
            remainingMask = filterItems(remainingMask, code[index] ^ negation);
        }
        if (code[start] >= 0 && remainingMask != 0) {
            remainingMask = evaluateMeteredAtom(code[start], remainingMask);
        }
        satisfiedMasks[checkKey] |= negation == 1 ? itemMask & ~remainingMask : remainingMask;
        evaluatedMasks[checkKey - termCount] |= itemMask;
        evaluatedChecks.add(checkKey);
    }

    /** An atom whose account is exhausted is false. */
    private long evaluateMeteredAtom(int atomIndex, long itemMask) {
        Atom atom = compiledPlan.checks.atoms.get(atomIndex);
        CostAccount account = accountsByAtom[atomIndex];
        if (account == null) {
            account = new CostAccount(atom);
            accountsByAtom[atomIndex] = account;
        }
        return CostMeter.evaluateWithAccount(account, () -> evaluateAtom(atom, itemMask));
    }

    private long evaluateAtom(Atom atom, long itemMask) {
        long passedMask = 0;
        for (long remainingMask = itemMask; remainingMask != 0; remainingMask &= remainingMask - 1) {
            passedMask |= atom.test(items.get(Long.numberOfTrailingZeros(remainingMask)))
                    ? Long.lowestOneBit(remainingMask)
                    : 0;
            atomEvaluationCount++;
        }
        return passedMask;
    }

    private void clear() {
        for (; blockCount > 0; blockCount--) {
            int blockId = blockIds[blockCount - 1];
            for (long termMask = presentTermMasks[blockId]; termMask != 0; termMask &= termMask - 1) {
                satisfiedMasks[64 * blockId + Long.numberOfTrailingZeros(termMask)] = 0;
            }
            presentTermMasks[blockId] = 0;
        }
        for (int index = 0; index < evaluatedChecks.size(); index++) {
            satisfiedMasks[evaluatedChecks.getInt(index)] = 0;
            evaluatedMasks[evaluatedChecks.getInt(index) - termCount] = 0;
        }
        evaluatedChecks.clear();
    }
}
