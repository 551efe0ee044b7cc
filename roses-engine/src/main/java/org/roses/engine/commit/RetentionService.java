package org.roses.engine.commit;

import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.roses.core.item.RetentionCutoffs;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/**
 * Starts one sweep a day over a collection of stored items, and runs it in short steps. The SQLite store and each state
 * store of a cluster are such collections. Not thread-safe.
 */
public final class RetentionService {
    private static final Duration SWEEP_INTERVAL = Duration.ofDays(1);

    private final Target target;
    private final Settings settings;
    private final Clock clock;
    private @Nullable Sweep sweep;
    private long sweepTime;
    private long lastSweepTime;

    /** A collection of stored items. */
    public interface Target {
        Sweep startSweep(RetentionCutoffs cutoffs);

        default void onSweepCompleted(long startTime) {}
    }

    /** One pass over a target. It is discarded if a step fails. */
    public interface Sweep {
        /** Deletes some of the expired items that nothing references, and returns whether more steps remain. */
        boolean runStep();
    }

    public RetentionService(Target target, long lastSweepTime, Settings settings, Clock clock) {
        this.target = target;
        this.lastSweepTime = lastSweepTime;
        this.settings = settings;
        this.clock = clock;
    }

    /**
     * Runs one step if a sweep is in progress or due, and returns whether more steps remain.
     *
     * @param watermark the time up to which the contents of the sources are known
     */
    public boolean runStep(long watermark) {
        Sweep current = sweep;
        sweep = null;
        if (current == null) {
            if (Math.abs(watermark - lastSweepTime) < SWEEP_INTERVAL.toMillis()) {
                return false;
            }
            sweepTime = watermark;
            current = target.startSweep(new RetentionCutoffs(
                    watermark - settings.get(Setting.KEEP_ITEMS).toMillis(),
                    settings.get(Setting.KEEP_RESULTS)
                            .map(age -> clock.millis() - age.toMillis())
                            .orElse(Long.MIN_VALUE)));
        }
        if (current.runStep()) {
            sweep = current;
            return true;
        }
        lastSweepTime = sweepTime;
        target.onSweepCompleted(sweepTime);
        return false;
    }

    /** Discards the sweep in progress, if any. The next step starts it again. */
    public void restartSweep() {
        sweep = null;
    }

    /** Makes the next step start a new sweep. */
    public void requestSweep() {
        sweep = null;
        lastSweepTime = 0;
    }
}
