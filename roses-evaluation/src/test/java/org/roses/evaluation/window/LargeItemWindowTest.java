package org.roses.evaluation.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.Item;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;

/** Windows whose large items exceed their budget. */
class LargeItemWindowTest {
    private static final Source SOURCE = new Source(new Location.File(Path.of("a")), List.of(), SourceOptions.NONE);
    private static final int BUDGET_BYTES = 50_000;
    private static final String JOIN = "join last 20 items on 'b.xml' with ";

    private final NavigableMap<StreamPosition, String> storedTopics = new TreeMap<>();
    private final List<WeakReference<String>> descriptions = new ArrayList<>();

    private final WindowSource source = new WindowSource() {
        @Override
        public long getCurrentTimeMillis() {
            return storedTopics.size();
        }

        @Override
        public Stream<AnalysedItem> readItems(PositionRange range) {
            return storedTopics.subMap(range.from(), true, range.before(), false).descendingKeySet().stream()
                    .map(position -> findItem(position).orElseThrow());
        }

        @Override
        public boolean isStored(StreamPosition position) {
            return storedTopics.containsKey(position);
        }

        @Override
        public Optional<AnalysedItem> findItem(StreamPosition position) {
            return Optional.ofNullable(storedTopics.get(position)).map(topic -> createItem(position, topic));
        }
    };

    @ParameterizedTest
    @ValueSource(
            strings = {
                JOIN + "[description = window.description]",
                JOIN + "[window.description contains title]",
                JOIN + "[description similar(0.9) window.description]",
                JOIN + "[title = window.title and window.description not contains 'topic1']",
                "distinct on similar title last 20 items"
            })
    void findsTheSameMatchesAsAWindowWithoutBudget(String operator) {
        Probe probe = createProbe(operator);
        Window window = createWindow(probe, BUDGET_BYTES);
        Window referenceWindow = createWindow(probe, Long.MAX_VALUE);
        Random random = new Random(1);
        int matchCount = 0;
        for (int index = 0; index < 70; index++) {
            String topic = "topic" + random.nextInt(10);
            AnalysedItem item = createItem(createPosition(index), topic);
            List<StreamPosition> expected = findMatches(probe, item, referenceWindow);
            assertThat(findMatches(probe, item, window)).isEqualTo(expected);
            matchCount += expected.size();
            referenceWindow.put(item, source);
            referenceWindow.evictExpired(index);
            addItem(window, index, topic);
            if (index == 60) {
                window.unloadItems();
            }
        }
        assertThat(matchCount).isGreaterThan(30);
    }

    @ParameterizedTest
    @ValueSource(strings = {JOIN + "[window.description contains title]", "distinct on similar title last 20 items"})
    void retainsOnlyTheDescriptionsThatFitTheBudget(String operator) {
        Probe probe = createProbe(operator);
        Window window = createWindow(probe, BUDGET_BYTES);
        for (int index = 0; index < 20; index++) {
            probe.prepareWindow(window, source);
            addItem(window, index, "topic" + index);
        }
        assertThat(countRetainedDescriptions()).isEqualTo(2);

        window.unloadItems();
        probe.prepareWindow(window, source);
        assertThat(countRetainedDescriptions()).isEqualTo(2);
        assertThat(window.size()).isEqualTo(20);
    }

    @Test
    void unloadedItemThatWasDeletedDoesNotMatch() {
        Probe probe = createProbe(JOIN + "[window.description not contains 'other']");
        Window window = createWindow(probe, 0);
        addItem(window, 0, "deleted");
        addItem(window, 1, "kept");
        storedTopics.remove(createPosition(0));

        assertThat(findMatches(probe, createItem(createPosition(2), "main"), window))
                .containsExactly(createPosition(1));
    }

    private long countRetainedDescriptions() {
        System.gc();
        return descriptions.stream().filter(text -> !text.refersTo(null)).count();
    }

    private void addItem(Window window, int index, String topic) {
        window.put(createItem(createPosition(index), topic), source);
        window.evictExpired(index);
        storedTopics.put(createPosition(index), topic);
    }

    private List<StreamPosition> findMatches(Probe probe, AnalysedItem item, Window window) {
        return Lists.map(
                probe.findMatches(item, window, source),
                match -> match.getStreamItem().position());
    }

    /** The item counts as about 20,000 bytes. */
    private AnalysedItem createItem(StreamPosition position, String topic) {
        Item item =
                ItemBuilder.item(topic).summary(topic + " text".repeat(1_000)).build();
        AnalysedItem analysedItem = new AnalysedItem(new StreamItem(position, 0, 0, item), SOURCE);
        descriptions.add(new WeakReference<>(analysedItem.getValues(Field.Standard.DESCRIPTION)[0].getText()));
        return analysedItem;
    }

    private static StreamPosition createPosition(int index) {
        return new StreamPosition(index, index, 0, index);
    }

    private static Probe createProbe(String operator) {
        return Probe.of((PlanNode.StatefulOperator) Scripts.loadScripts("create feed f from 'a.xml' " + operator)
                .declared()
                .get(0)
                .expression());
    }

    private static Window createWindow(Probe probe, long maxBytes) {
        Window window = new Window(new WindowSize.Count(20), maxBytes);
        window.retainFields(probe.getWindowFields());
        return window;
    }
}
