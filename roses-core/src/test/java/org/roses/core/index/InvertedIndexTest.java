package org.roses.core.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvertedIndexTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 200, 5_000})
    void matchesReferenceMapUnderRandomAddsAndRemoves(int keyCount) {
        Random random = new Random(keyCount);
        InvertedIndex index = new InvertedIndex();
        Map<Long, Set<Integer>> expected = new HashMap<>();
        for (int step = 0; step < 60_000; step++) {
            long key = random.nextInt(keyCount) - 1L;
            int id = random.nextInt(2) * 70_000;
            // Alternates between phases of mostly additions and mostly removals.
            if (random.nextInt(10) < (step / 15_000 % 2 == 0 ? 8 : 1)) {
                index.add(key, id);
                expected.computeIfAbsent(key, absentKey -> new HashSet<>()).add(id);
            } else {
                index.remove(key, id);
                expected.computeIfPresent(key, (presentKey, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
            }
            long queriedKey = random.nextInt(keyCount) - 1L;
            assertThat(index.get(queriedKey).stream().boxed().collect(Collectors.toSet()))
                    .isEqualTo(expected.getOrDefault(queriedKey, Set.of()));
        }
        assertThat(index.getKeys().size()).isEqualTo(expected.size());
    }
}
