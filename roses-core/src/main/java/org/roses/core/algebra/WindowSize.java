package org.roses.core.algebra;

import java.time.Duration;
import org.roses.core.text.Durations;

/** The size of a window, as a duration or an item count. */
public sealed interface WindowSize {
    /** {@code last 3 weeks}. */
    record Time(Duration duration) implements WindowSize {
        @Override
        public String toString() {
            return "last " + Durations.format(duration);
        }
    }

    /** {@code last 20 items}. */
    record Count(int itemCount) implements WindowSize {
        @Override
        public String toString() {
            return "last " + itemCount + (itemCount == 1 ? " item" : " items");
        }
    }
}
