package org.roses.evaluation.capability;

import java.util.ArrayList;
import java.util.List;
import org.roses.core.condition.SearchCondition;

/** Subsets of a node's children, specified as bit masks. */
public final class Subsets {
    private Subsets() {}

    public static SearchCondition of(SearchCondition.Kind kind, List<SearchCondition> children, int mask) {
        return SearchCondition.of(kind, selectByMask(children, mask));
    }

    static <T> List<T> selectByMask(List<T> children, int mask) {
        List<T> selected = new ArrayList<>(Integer.bitCount(mask));
        for (int remainingBits = mask; remainingBits != 0; remainingBits &= remainingBits - 1) {
            selected.add(children.get(Integer.numberOfTrailingZeros(remainingBits)));
        }
        return selected;
    }
}
