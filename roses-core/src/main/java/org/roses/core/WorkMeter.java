package org.roses.core;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Receives the work that evaluation does on the current thread, and can abort that evaluation. Work is counted, not
 * timed, in units of roughly one nanosecond of CPU time. Code whose running time is not linear in the size of one item
 * must call {@link #charge} about once per millisecond or more often, at a point where an exception leaves shared
 * state consistent.
 */
public abstract class WorkMeter {
    private static final ScopedValue<WorkMeter> CURRENT = ScopedValue.newInstance();

    private @Nullable WorkMeter outer;

    /** Aborts an evaluation. Only the code that bound the throwing meter may catch it. */
    public static final class AbortedException extends RuntimeException {
        public AbortedException(String message) {
            super(message, null, false, false);
        }
    }

    /** Records {@code units} of work. May block, or throw an {@link AbortedException}. */
    protected abstract void addWork(long units);

    /** Like {@link #addWork}, for {@link #chargeSearch}. */
    protected void addSearchWork(long units) {
        addWork(units);
    }

    /** Runs {@code task} with this meter bound to the current thread. The meters that enclose it receive the work too. */
    public final <T> T measure(Supplier<T> task) {
        outer = findCurrent();
        return ScopedValue.where(CURRENT, this).call(task::get);
    }

    /** Returns the innermost meter of the current thread. */
    public static @Nullable WorkMeter findCurrent() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    /** Runs {@code task}, and aborts it once it has charged more than {@code maxWork}. Returns whether it completed. */
    public static boolean tryWithinLimit(long maxWork, Runnable task) {
        var meter = new WorkMeter() {
            long work;

            @Override
            protected void addWork(long units) {
                work += units;
                if (work > maxWork) {
                    throw new AbortedException("the work exceeds the limit of " + maxWork + " units");
                }
            }
        };
        try {
            return meter.measure(() -> {
                task.run();
                return true;
            });
        } catch (AbortedException exception) {
            if (meter.work <= maxWork) {
                throw exception;
            }
            return false;
        }
    }

    /** Passes {@code units} to the meter of the current thread, if it has one. */
    public static void charge(long units) {
        for (WorkMeter meter = findCurrent(); meter != null; meter = meter.outer) {
            meter.addWork(units);
        }
    }

    /** Like {@link #charge}, for one search of a text for literals or words, which even the cheapest atom needs. */
    public static void chargeSearch(long units) {
        for (WorkMeter meter = findCurrent(); meter != null; meter = meter.outer) {
            meter.addSearchWork(units);
        }
    }
}
