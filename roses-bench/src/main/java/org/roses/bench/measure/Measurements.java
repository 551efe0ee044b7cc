package org.roses.bench.measure;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.lang.management.ManagementFactory;
import java.util.function.IntSupplier;

/** Measures time and memory. */
public final class Measurements {
    private Measurements() {}

    public static double measureSeconds(Runnable task) {
        long startNanos = System.nanoTime();
        task.run();
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /**
     * Repeats {@code step}, which returns its operation count, for at least {@code seconds}. Returns operations per
     * second.
     */
    public static double measureRate(double seconds, IntSupplier step) {
        long startNanos = System.nanoTime();
        long operationCount = 0;
        double elapsedSeconds;
        do {
            operationCount += step.getAsInt();
            elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
        } while (elapsedSeconds < seconds);
        return operationCount / elapsedSeconds;
    }

    /** Returns the size of the reachable heap after a full garbage collection. */
    public static double measureHeapMegabytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (double) (1 << 20);
    }

    public static double getPercentile(DoubleArrayList values, double percent) {
        double[] sorted = values.doubleStream().sorted().toArray();
        return sorted[(int) Math.round((sorted.length - 1) * percent / 100)];
    }
}
