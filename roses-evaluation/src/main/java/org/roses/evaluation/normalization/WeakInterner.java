package org.roses.evaluation.normalization;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;

/** Creates weak-valued maps that intern equal plan nodes for as long as a feed references them. */
final class WeakInterner {
    private WeakInterner() {}

    static <K, V> Map<K, V> createMap() {
        return Caffeine.newBuilder()
                .weakValues()
                .executor(Runnable::run)
                .<K, V>build()
                .asMap();
    }
}
