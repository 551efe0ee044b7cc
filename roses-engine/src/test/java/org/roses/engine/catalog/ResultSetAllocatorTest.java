package org.roses.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.fixtures.Scripts;

class ResultSetAllocatorTest {
    private final Catalog catalog = new Catalog(Map.of());
    private final Map<String, ResultSetAllocator.Previous> feeds = new HashMap<>();
    private int resultSetCount;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            create or replace feed f titled 'New' from a          | f      | true  | true
            create or replace feed f from a where title = 'x'     | f      | true  | false
            create or replace feed f from a where title = 'x'     | reader | true  | false
            drop feed f; create feed f from a                     | f      | false | false
            drop feed f; create feed f from a                     | reader | true  | false
            """)
    void feedKeepsItsKeyUntilDroppedAndItsResultSetUntilRedefined(
            String statements, String feed, boolean keepsKey, boolean keepsResultSet) {
        allocateFeeds("register feed 'a' as a; create feed f from a; create feed reader from f");
        ResultSetAllocator.Previous before = feeds.get(feed);

        allocateFeeds(statements);

        assertThat(feeds.get(feed).key().equals(before.key())).isEqualTo(keepsKey);
        assertThat(feeds.get(feed).resultSetId() == before.resultSetId()).isEqualTo(keepsResultSet);
        assertThat(feeds.values())
                .extracting(ResultSetAllocator.Previous::resultSetId)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            where title contains 'rais rates'  | where title contains 'rais* rates' | false
            where title contains 'rais* rates' | where title contains 'RAIS* rates' | true
            where title contains '日本'        | where title contains '日 本'       | false
            where title contains 'ёлка'        | where title contains 'елка'        | true
            where link = 'http://e.example#1'  | where link = 'http://e.example#2'  | false
            where link = 'http://e.example#1'  | where link = 'http://e.example/#1' | true
            distinct on similar title          | distinct on similar(0.8) title     | false
            """)
    void feedAndDependentsKeepResultSetsOnlyIfMeaningIsUnchanged(String before, String after, boolean expected) {
        allocateFeeds("register feed 'a' as a; create feed reader from f; create feed f from a " + before);
        Map<String, ResultSetAllocator.Previous> previousFeeds = Map.copyOf(feeds);

        allocateFeeds("create or replace feed f from a " + after);

        previousFeeds.forEach((name, previous) -> assertThat(feeds.get(name).resultSetId() == previous.resultSetId())
                .isEqualTo(expected));
    }

    private void allocateFeeds(String statements) {
        CatalogDiff diff = catalog.prepareUpdate(List.of(Scripts.createApiScript(statements)));
        ResultSetAllocator allocator = new ResultSetAllocator(diff, resultSetCount);
        diff.definitions().stream()
                .filter(Definition::isFeed)
                .forEach(feed -> feeds.compute(feed.getName().toString(), (_, previous) -> {
                    FeedAssignment assignment = allocator.allocateFeed(feed, Optional.ofNullable(previous));
                    return new ResultSetAllocator.Previous(assignment.key(), assignment.resultSetId(), feed.digest());
                }));
        resultSetCount = allocator.getResultSetCount();
        catalog.apply(diff);
    }
}
