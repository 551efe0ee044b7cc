package org.roses.core.item;

/** The times before which items and results expire, in epoch milliseconds. */
public record RetentionCutoffs(long itemCutoff, long resultCutoff) {
    /** Returns whether an item was acquired and last edited before the cutoff. */
    public boolean isExpired(long acquiredAt, long modifiedAt) {
        return Math.max(acquiredAt, modifiedAt) < itemCutoff;
    }

    public boolean isExpired(StreamItem item) {
        return isExpired(item.acquiredAt(), item.modifiedAt());
    }
}
