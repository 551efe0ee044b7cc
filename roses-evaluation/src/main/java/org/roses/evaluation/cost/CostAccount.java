package org.roses.evaluation.cost;

/** The work of one atom or operator in the current batch of one {@link CostMeter}. Not thread-safe. */
public final class CostAccount {
    final Object key;
    boolean open;
    boolean exhausted;
    long work;
    // The work that counts toward no limit, and is not part of work.
    long exemptWork;

    /** @param key an atom, or a key from {@link CostKeys} */
    public CostAccount(Object key) {
        this.key = key;
    }

    /** Returns whether this account has exceeded its limit in the batch that is being evaluated. */
    public boolean isExhausted() {
        return open && exhausted;
    }
}
