package org.roses.evaluation.window;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldValue;
import org.roses.core.item.StreamPosition;

/** Decides which items of a {@link Window} may be unloaded, and reads them again. Not thread-safe. */
final class LargeItemPolicy {
    /** Unloading a smaller item would save too little to justify reading it again. */
    private static final int MIN_CHARACTER_COUNT = 4_096;
    /** For the text and the forms that are derived from it. */
    private static final int BYTES_PER_CHARACTER = 4;

    private final Set<Field> retainedFields;
    private final long maxBytes;
    private @Nullable WindowSource windowSource;

    /** @param retainedFields the window's own set, which may grow */
    LargeItemPolicy(Set<Field> retainedFields, long maxBytes) {
        this.retainedFields = retainedFields;
        this.maxBytes = maxBytes;
    }

    /** Sets the source of the current batch, or null between two batches. */
    void setSource(@Nullable WindowSource windowSource) {
        this.windowSource = windowSource;
    }

    /** Returns the size of the retained fields of a large item, or 0 if {@code item} is not large. */
    long estimateBytes(AnalysedItem item) {
        long characterCount = 0;
        for (Field field : retainedFields) {
            for (FieldValue value : item.getValues(field)) {
                characterCount += value.getText().length();
            }
        }
        return characterCount < MIN_CHARACTER_COUNT ? 0 : BYTES_PER_CHARACTER * characterCount;
    }

    boolean exceedsBudget(long byteCount) {
        return byteCount > maxBytes;
    }

    boolean canReload(StreamPosition position) {
        return requireNonNull(windowSource).isStored(position);
    }

    /** Returns empty if the item was deleted. */
    Optional<AnalysedItem> reloadItem(StreamPosition position) {
        return requireNonNull(windowSource).findItem(position).map(item -> item.projectFields(retainedFields));
    }
}
