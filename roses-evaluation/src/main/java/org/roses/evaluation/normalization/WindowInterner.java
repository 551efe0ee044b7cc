package org.roses.evaluation.normalization;

import java.util.Map;
import java.util.Set;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;

/** Gives one id to all windows that have the same size and the same set of branches. */
final class WindowInterner {
    private final Map<Key, PlanNode.Window> windows = WeakInterner.createMap();
    private int lastWindowId;

    private record Key(Set<Branch> branches, WindowSize windowSize) {}

    PlanNode.Window internWindow(PlanNode normalForm, WindowSize windowSize) {
        return windows.computeIfAbsent(
                new Key(Set.copyOf(Branch.of(normalForm)), windowSize),
                _ -> new PlanNode.Window(normalForm, windowSize, ++lastWindowId));
    }
}
