package org.roses.evaluation.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.Scripts;
import org.roses.core.index.IndexSegment;
import org.roses.core.index.MutableIndexSegment;
import org.roses.core.item.StreamItem;

class IndexPredicateEvaluatorTest {
    private static CandidateSet findCandidates(String condition) {
        List<StreamItem> items = List.of(
                ItemBuilder.item("volcano").buildStreamItem(),
                ItemBuilder.item("volcano").summary("lava ".repeat(10_000)).buildStreamItem(),
                ItemBuilder.item("river").buildStreamItem());
        MutableIndexSegment mutableSegment = new MutableIndexSegment(0, items.size(), 1_000);
        for (int revision = 0; revision < items.size(); revision++) {
            mutableSegment.addEntry(revision, items.get(revision).position());
            mutableSegment.indexItem(revision, items.get(revision));
        }
        mutableSegment.markIndexedUpTo(items.size());
        IndexSegment segment = mutableSegment.createSnapshot(new RoaringBitmap());
        return new IndexPredicateEvaluator(segment)
                .filterCandidates(CandidateSet.ofExact(segment.liveEntries()), Scripts.parsePredicate(condition));
    }

    @Test
    void longItemPastTheIndexBudgetIsUndecided() {
        CandidateSet matches = findCandidates("title contains 'volcano'");
        CandidateSet nonMatches = findCandidates("title not contains 'volcano'");

        assertThat(matches.certain().toArray()).containsExactly(0);
        assertThat(matches.getUndecided().toArray()).containsExactly(1);
        assertThat(nonMatches.certain().toArray()).containsExactly(2);
        assertThat(nonMatches.getUndecided().toArray()).containsExactly(1);
    }
}
