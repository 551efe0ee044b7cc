package org.roses.evaluation.cost;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.Atom;
import org.roses.core.item.StreamItem;
import org.roses.evaluation.normalization.StandingQuery;

/**
 * Charges the work of one evaluator to accounts, and enforces the budget of each batch. Not thread-safe.
 *
 * <p>An account may use the whole budget at first. When all accounts together have used it, and again after each
 * further half, the limit of each falls to a quarter. Many moderately costly accounts are thus stopped within a few
 * budgets, and cheaper ones are not. If work takes longer than its count says, these reductions come up to 16 times
 * as early. The limit never falls below 1/512 of the budget, and the {@link WorkMeter#chargeSearch searches} of an atom
 * count toward no limit, so an ordinary filter stays valid whatever the other feeds and the machine's speed are.
 *
 * <p>An account over the limit is exhausted: it is aborted and skipped for the rest of the batch, and the
 * results of the feeds that depend on it are invalid. The results of all other feeds stay valid.
 */
public final class CostMeter extends WorkMeter {
    public static final long UNLIMITED = Long.MAX_VALUE;

    private static final long BUDGET_PER_BATCH = 50_000_000;
    private static final long BUDGET_PER_ITEM = 30_000;
    private static final long BUDGET_PER_BYTE = 4;
    private static final long WORK_PER_TIME_CHECK = 1_000_000;
    private static final long MAX_SLOWDOWN = 16;
    private static final long MAX_LIMIT_DIVISOR = 512;

    private final CostLedger ledger;
    private final List<CostAccount> openAccounts = new ArrayList<>();
    private final Set<Object> exhaustedKeys = new HashSet<>();
    // A compiled plan keeps the atoms of removed feeds until it is rebuilt. These are skipped.
    private final Set<Object> disabledAtoms = Collections.newSetFromMap(new WeakHashMap<>());
    private @Nullable CostAccount currentAccount;
    private long budget;
    private long accountLimit;
    private long nextReductionWork;
    private long batchWork;
    private long checkedWork;
    private long checkedNanos;

    public CostMeter(CostLedger ledger) {
        this.ledger = ledger;
    }

    /** Returns the budget of {@code items} on the shared path. */
    public static long computeBudget(List<StreamItem> items) {
        long budget = BUDGET_PER_BATCH;
        for (StreamItem item : items) {
            budget += BUDGET_PER_ITEM + BUDGET_PER_BYTE * item.estimateBytes();
        }
        return budget;
    }

    /** Runs {@code task} as one batch. */
    public void measureBatch(long batchBudget, Runnable task) {
        exhaustedKeys.clear();
        batchWork = 0;
        checkedWork = 0;
        checkedNanos = System.nanoTime();
        budget = batchBudget;
        accountLimit = batchBudget;
        nextReductionWork = batchBudget;
        try {
            var _ = measure(() -> {
                task.run();
                return true;
            });
        } finally {
            for (CostAccount account : openAccounts) {
                ledger.addWork(account.key, account.work + account.exemptWork);
                account.open = false;
            }
            openAccounts.clear();
        }
    }

    /** Returns the result of {@code task}, whose work is charged to {@code account}, or 0 if that is exhausted. */
    public static long evaluateWithAccount(CostAccount account, LongSupplier task) {
        return findCurrent() instanceof CostMeter meter ? meter.evaluateTask(account, task) : task.getAsLong();
    }

    /** Like {@link #evaluateWithAccount}, and returns whether {@code task} completed. */
    public static boolean runWithAccount(CostAccount account, Runnable task) {
        return evaluateWithAccount(account, () -> {
                    task.run();
                    return 1;
                })
                == 1;
    }

    public CostLedger getLedger() {
        return ledger;
    }

    /** Returns the work that counted toward the budget of the last batch. */
    public long getBatchWork() {
        return batchWork;
    }

    /** Returns the keys of the accounts that the last batch exhausted. */
    public Set<Object> getExhaustedKeys() {
        return exhaustedKeys;
    }

    /** Skips the exhausted atoms from now on. All feeds that depend on them must have been removed. */
    public void disableExhaustedAtoms() {
        exhaustedKeys.stream().filter(Atom.class::isInstance).forEach(disabledAtoms::add);
    }

    /** Must be called for all feeds that are added to the evaluator. */
    public void enableAtoms(List<StandingQuery> feeds) {
        if (!disabledAtoms.isEmpty()) {
            feeds.forEach(feed -> CostKeys.collectKeys(feed).forEach(disabledAtoms::remove));
        }
    }

    @Override
    protected void addWork(long units) {
        CostAccount account = currentAccount;
        if (account == null) {
            return;
        }
        account.work += units;
        batchWork += units;
        if (batchWork - checkedWork >= WORK_PER_TIME_CHECK) {
            compensateSlowdown();
        }
        if (batchWork > nextReductionWork) {
            nextReductionWork += budget / 2;
            accountLimit = Math.max(accountLimit / 4, budget / MAX_LIMIT_DIVISOR);
        }
        if (account.work > accountLimit) {
            account.exhausted = true;
            exhaustedKeys.add(account.key);
            throw new AbortedException("an account exceeds its share of the budget");
        }
    }

    /** A filter tree tests an atom once per item, but a join or a window load repeats its searches. */
    @Override
    protected void addSearchWork(long units) {
        if (currentAccount != null && currentAccount.key instanceof Atom) {
            currentAccount.exemptWork += units;
        } else {
            addWork(units);
        }
    }

    private void compensateSlowdown() {
        long work = batchWork - checkedWork;
        long nowNanos = System.nanoTime();
        nextReductionWork -= Math.clamp(nowNanos - checkedNanos, work, MAX_SLOWDOWN * work) - work;
        checkedWork = batchWork;
        checkedNanos = nowNanos;
    }

    private long evaluateTask(CostAccount account, LongSupplier task) {
        if (!account.open) {
            account.open = true;
            account.work = 0;
            account.exemptWork = 0;
            account.exhausted = !disabledAtoms.isEmpty() && disabledAtoms.contains(account.key);
            openAccounts.add(account);
        }
        if (account.exhausted) {
            return 0;
        }
        currentAccount = account;
        try {
            return task.getAsLong();
        } catch (AbortedException exception) {
            if (!account.exhausted) {
                throw exception;
            }
            return 0;
        } finally {
            currentAccount = null;
        }
    }
}
