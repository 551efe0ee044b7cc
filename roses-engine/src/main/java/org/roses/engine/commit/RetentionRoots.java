package org.roses.engine.commit;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.RetentionBounds;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.WindowRetention;

/** The references that retain items in the store, other than feed results. Called on the catalog thread. */
public interface RetentionRoots {
    /** Returns the time up to which the contents of the sources are known, or empty if the roots lag behind the catalog. */
    OptionalLong getWatermark();

    List<PlanNode.Window> getWindows();

    /** Returns the items that {@code windows}, a result of {@link #getWindows}, require. */
    default RetentionBounds computeBounds(List<PlanNode.Window> windows, ItemReader itemReader) {
        return WindowRetention.computeBounds(windows, itemReader);
    }

    /** Returns the hashes of the item ids that a source has listed since {@code minTimestamp}. */
    LongSet getIdHashesSeenSince(int sourceId, long minTimestamp);

    /** Runs {@code step} while no item is being evaluated against the store, and returns its result. */
    boolean runExclusively(BooleanSupplier step);
}
