package org.roses.evaluation.window;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The values that contain one word, partitioned by size class. Each posting holds a value id and a 32-bit signature of
 * the value's other words, so that a sequential scan rejects most values without reading them.
 */
final class SignaturePostings {
    private static final long[] EMPTY_LIST = {0};

    // One list for each size class. Element 0 is the number of postings that follow.
    private long[][] lists = {};

    /** Returns the class of a value of {@code size} words. There are two classes for each power of two. */
    static int getSizeClass(int size) {
        int shift = Math.max(0, 30 - Integer.numberOfLeadingZeros(size));
        return 2 * shift + (size >> shift);
    }

    /** Returns the smallest size in {@code sizeClass}. */
    static int getMinSize(int sizeClass) {
        return sizeClass < 2 ? sizeClass : (2 + sizeClass % 2) << (sizeClass / 2 - 1);
    }

    /** Reading all list headers in one loop also overlaps the cache misses of the scans that follow. */
    int countPostings() {
        int postingCount = 0;
        for (long[] list : lists) {
            postingCount += (int) list[0];
        }
        return postingCount;
    }

    void addPosting(int sizeClass, int valueId, int signature) {
        if (sizeClass >= lists.length) {
            int classCount = lists.length;
            lists = Arrays.copyOf(lists, sizeClass + 1);
            Arrays.fill(lists, classCount, lists.length, EMPTY_LIST);
        }
        long[] list = lists[sizeClass];
        int index = (int) list[0] + 1;
        if (index == list.length) {
            list = Arrays.copyOf(list, index + index / 2 + 1);
            lists[sizeClass] = list;
        }
        list[0] = index;
        list[index] = (long) valueId << Integer.SIZE | Integer.toUnsignedLong(signature);
    }

    /**
     * Appends to {@code valueIds} the values in {@code sizeClass} whose signatures have at least {@code minBitCount}
     * bits of {@code mask}. Returns the number of postings read.
     */
    int collectValues(int sizeClass, int mask, int minBitCount, IntArrayList valueIds) {
        long[] list = sizeClass < lists.length ? lists[sizeClass] : EMPTY_LIST;
        int count = (int) list[0];
        for (int index = 1; index <= count; index++) {
            if (Integer.bitCount((int) list[index] & mask) >= minBitCount) {
                valueIds.add((int) (list[index] >>> Integer.SIZE));
            }
        }
        return count;
    }

    /** Returns whether a posting belongs to a value that is not in {@code valueIds}. */
    boolean hasValueOtherThan(BitSet valueIds) {
        for (long[] list : lists) {
            for (int index = (int) list[0]; index > 0; index--) {
                if (!valueIds.get((int) (list[index] >>> Integer.SIZE))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Removes the postings of {@code valueIds}, and returns whether no posting remains. */
    boolean removeValues(BitSet valueIds) {
        for (int sizeClass = 0; sizeClass < lists.length; sizeClass++) {
            long[] list = lists[sizeClass];
            int count = 0;
            for (int index = 1; index <= list[0]; index++) {
                if (!valueIds.get((int) (list[index] >>> Integer.SIZE))) {
                    list[++count] = list[index];
                }
            }
            if (count < list[0]) {
                list[0] = count;
                lists[sizeClass] = count < list.length / 4 ? Arrays.copyOf(list, 2 * count + 1) : list;
            }
        }
        return countPostings() == 0;
    }
}
