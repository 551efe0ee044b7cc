package org.roses.evaluation.statistics;

import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.clause.IntSets;
import org.roses.evaluation.factorization.ClauseStatistics;
import org.roses.evaluation.factorization.Selectivity;
import org.roses.evaluation.factorization.Subsumption;

/**
 * The clauses on one input, with estimates specific to that input's items. Clauses are numbered by rank, rarest guard
 * first, so a sorted set of clauses is indexed under its first clause.
 */
public final class InputClauses implements ClauseStatistics {
    private final SelectivityEstimates estimates;
    private final RoaringBitmap inputItems;
    private final int[] literals;
    private final Int2IntOpenHashMap ranks;
    private final double[] selectivities;
    private final double[] guardFrequencies;
    private final RoaringBitmap[] itemsWithGuard;

    /**
     * {@code usedLiterals} must not contain duplicates. A shared stream is assumed to have the same distribution as all
     * items.
     */
    public InputClauses(PlanNode input, int[] usedLiterals, SelectivityEstimates estimates) {
        this.estimates = estimates;
        this.inputItems = input instanceof PlanNode.Scan scan
                ? estimates.getSampleIndex().getItemsFromSource(scan.location())
                : estimates.getSampleIndex().getAllItems();
        this.literals = usedLiterals.clone();
        this.selectivities = new double[usedLiterals.length];
        this.guardFrequencies = new double[usedLiterals.length];
        this.itemsWithGuard = new RoaringBitmap[usedLiterals.length];
        for (int index = 0; index < usedLiterals.length; index++) {
            estimateClause(index);
        }
        it.unimi.dsi.fastutil.Arrays.quickSort(0, usedLiterals.length, this::compareClauses, this::swapClauses);
        this.ranks = new Int2IntOpenHashMap(
                literals, IntStream.range(0, usedLiterals.length).toArray());
    }

    /** Scales the overall estimates by the guard's frequency in this input relative to all items. */
    private void estimateClause(int index) {
        int literal = literals[index];
        int[] guard = estimates.getGuard(literal);
        SampleIndex sampleIndex = estimates.getSampleIndex();
        itemsWithGuard[index] = guard.length == 0 ? inputItems : sampleIndex.getItemsWithAnyTerm(guard);
        double scale = 1;
        if (guard.length > 0 && !inputItems.isEmpty() && inputItems.getCardinality() < sampleIndex.size()) {
            double overallFrequency = Math.min(1, estimates.getGuardFrequency(literal));
            scale = SampleIndex.blendWithPrior(
                            RoaringBitmap.andCardinality(itemsWithGuard[index], inputItems),
                            inputItems.getCardinality(),
                            overallFrequency)
                    / overallFrequency;
        }
        selectivities[index] = Math.min(1, scale * estimates.getSelectivity(literal));
        guardFrequencies[index] = scale * estimates.getGuardFrequency(literal);
    }

    private int compareClauses(int left, int right) {
        int order = Double.compare(guardFrequencies[left], guardFrequencies[right]);
        order = order != 0 ? order : Boolean.compare(isExpensive(left), isExpensive(right));
        order = order != 0 ? order : Double.compare(selectivities[left], selectivities[right]);
        return order != 0 ? order : Integer.compare(literals[left], literals[right]);
    }

    private void swapClauses(int left, int right) {
        IntArrays.swap(literals, left, right);
        DoubleArrays.swap(selectivities, left, right);
        DoubleArrays.swap(guardFrequencies, left, right);
        ObjectArrays.swap(itemsWithGuard, left, right);
    }

    /** Converts a set of literals to a sorted set of clause ranks. */
    public int[] toClauseRanks(int[] conjunction) {
        int[] clauses = new int[conjunction.length];
        for (int index = 0; index < clauses.length; index++) {
            clauses[index] = ranks.get(conjunction[index]);
        }
        Arrays.sort(clauses);
        return clauses;
    }

    public int getClauseCount() {
        return literals.length;
    }

    public int getLiteral(int clause) {
        return literals[clause];
    }

    /** Returns the selectivity estimator over all items of the input. */
    public Selectivity createSelectivity(Subsumption subsumption) {
        return new ConditionalSelectivity(inputItems, new int[0], subsumption);
    }

    @Override
    public int getGuardSize(int clause) {
        return estimates.getGuard(literals[clause]).length;
    }

    @Override
    public double getGuardFrequency(int clause) {
        return guardFrequencies[clause];
    }

    @Override
    public boolean isExpensive(int clause) {
        return estimates.isCostly(literals[clause]);
    }

    @Override
    public void addGuardBlocks(int clause, IntSet blocks) {
        for (int term : estimates.getGuard(literals[clause])) {
            blocks.add(estimates.getTermRanks()[term] >> 6);
        }
    }

    @Override
    public double getTermsPerItem() {
        return estimates.getTermsPerItem();
    }

    /**
     * Selectivities conditional on the clauses in {@code path}. {@code rows} are the sample items that satisfy them.
     */
    private final class ConditionalSelectivity implements Selectivity {
        private final RoaringBitmap rows;
        private final int[] path;
        private final Subsumption subsumption;

        ConditionalSelectivity(RoaringBitmap rows, int[] path, Subsumption subsumption) {
            this.rows = rows;
            this.path = path;
            this.subsumption = subsumption;
        }

        /** The prior assumes independent clauses; the sample corrects it for the clauses that terms decide. */
        @Override
        public double estimateFraction(int[] clauses) {
            double prior = subsumption.isEmpty()
                    ? multiplySelectivities(clauses)
                    : Math.min(
                            1,
                            multiplySelectivities(subsumption.removeImpliedClauses(IntSets.computeUnion(path, clauses)))
                                    / multiplySelectivities(subsumption.removeImpliedClauses(path)));
            if (rows.isEmpty() || (path.length == 0 && clauses.length <= 1)) {
                return prior;
            }
            double undecidedSelectivity = 1;
            for (int clause : clauses) {
                undecidedSelectivity *= isDecidedByGuard(clause) ? 1 : selectivities[clause];
            }
            long hitCount = clauses.length == 1 && isDecidedByGuard(clauses[0])
                    ? RoaringBitmap.andCardinality(rows, itemsWithGuard[clauses[0]])
                    : filterRows(clauses).getCardinality();
            return prior == 0
                    ? 0
                    : undecidedSelectivity
                            * SampleIndex.blendWithPrior(
                                    hitCount, rows.getCardinality(), Math.min(1, prior / undecidedSelectivity));
        }

        @Override
        public Selectivity conditionOn(int[] clauses) {
            return new ConditionalSelectivity(filterRows(clauses), IntSets.computeUnion(path, clauses), subsumption);
        }

        private RoaringBitmap filterRows(int[] clauses) {
            RoaringBitmap filteredRows = rows;
            for (int index = 0; index < clauses.length && !filteredRows.isEmpty(); index++) {
                filteredRows = isDecidedByGuard(clauses[index])
                        ? RoaringBitmap.and(filteredRows, itemsWithGuard[clauses[index]])
                        : filteredRows;
            }
            return filteredRows;
        }

        private boolean isDecidedByGuard(int clause) {
            return estimates.isDecidedByGuard(literals[clause]);
        }

        private double multiplySelectivities(int[] clauses) {
            double product = 1;
            for (int clause : clauses) {
                product *= selectivities[clause];
            }
            return Math.max(Double.MIN_NORMAL, product);
        }
    }
}
