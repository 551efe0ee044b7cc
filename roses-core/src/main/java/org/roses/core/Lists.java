package org.roses.core;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * List mapping without a stream. A catalog update maps millions of lists of one or two elements, where creating a
 * stream costs more than the mapping.
 */
public final class Lists {
    private Lists() {}

    public static <T, R> List<R> map(List<T> elements, Function<? super T, ? extends R> mapper) {
        if (elements.size() < 2) {
            return elements.isEmpty() ? List.of() : List.of(mapper.apply(elements.get(0)));
        }
        List<R> mapped = new ArrayList<>(elements.size());
        for (int index = 0; index < elements.size(); index++) {
            mapped.add(mapper.apply(elements.get(index)));
        }
        return List.copyOf(mapped);
    }

    /** Returns a view that calls {@code mapper} on each access and retains no result. */
    public static <T, R> List<R> mapLazily(List<T> elements, Function<? super T, ? extends R> mapper) {
        return new AbstractList<>() {
            @Override
            public R get(int index) {
                return mapper.apply(elements.get(index));
            }

            @Override
            public int size() {
                return elements.size();
            }
        };
    }
}
