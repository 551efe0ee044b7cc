package org.roses.evaluation.window;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A map for int keys that are mostly added and removed in ascending order. Its ring buffer covers the range of the
 * keys.
 */
final class RingBufferMap<T> {
    private List<@Nullable T> ring = new ArrayList<>(Collections.nCopies(4, null));
    private int firstSlot;
    private int endSlot;
    private int size;

    int size() {
        return size;
    }

    void put(int slot, T value) {
        int newFirstSlot = firstSlot == endSlot ? slot : Math.min(firstSlot, slot);
        int newEndSlot = firstSlot == endSlot ? slot + 1 : Math.max(endSlot, slot + 1);
        if (newEndSlot - newFirstSlot > ring.size()) {
            List<@Nullable T> resizedRing =
                    new ArrayList<>(Collections.nCopies(2 * Integer.highestOneBit(newEndSlot - newFirstSlot), null));
            for (int existingSlot = firstSlot; existingSlot < endSlot; existingSlot++) {
                resizedRing.set(existingSlot & (resizedRing.size() - 1), ring.get(toRingIndex(existingSlot)));
            }
            ring = resizedRing;
        }
        firstSlot = newFirstSlot;
        endSlot = newEndSlot;
        size += ring.set(toRingIndex(slot), value) == null ? 1 : 0;
    }

    T get(int slot) {
        return requireNonNull(ring.get(toRingIndex(slot)));
    }

    @Nullable
    T find(int slot) {
        return slot < firstSlot || slot >= endSlot ? null : ring.get(toRingIndex(slot));
    }

    T remove(int slot) {
        T value = requireNonNull(ring.set(toRingIndex(slot), null));
        size--;
        while (firstSlot < endSlot && ring.get(toRingIndex(firstSlot)) == null) {
            firstSlot++;
        }
        return value;
    }

    private int toRingIndex(int slot) {
        return slot & (ring.size() - 1);
    }
}
