package org.roses.store;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.roses.core.source.Secret;

/** The committed rows of {@code source_secret}, which every read of a public feed needs. Thread-safe. */
final class SecretCache {
    private final Map<Integer, List<Secret>> secretsBySourceId = new ConcurrentHashMap<>();

    void addSecrets(Map<Integer, List<Secret>> addedSecrets) {
        addedSecrets.forEach((sourceId, secrets) -> secretsBySourceId.merge(
                sourceId,
                List.copyOf(secrets),
                (previous, added) -> Stream.concat(previous.stream(), added.stream())
                        .distinct()
                        .toList()));
    }

    Map<Integer, List<Secret>> getSecrets() {
        return Collections.unmodifiableMap(secretsBySourceId);
    }
}
