package org.roses.engine.partition;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.engine.read.ListMemberships;
import org.roses.evaluation.retrieval.ItemReader;

/** The items and results that one partition keeps for its windows. */
public interface OperatorState extends ItemReader {
    /** Returns the newest catalog version that this store was written with. */
    long getVersion();

    void setVersion(long version);

    /** Returns a view for a backfill, in which OPML lists have the members of {@code memberships}. */
    ItemReader withMemberships(ListMemberships memberships);

    Set<Integer> getLiveFeedIds();

    void setLive(int feedId, boolean live);

    Optional<StreamItem> findItem(long itemId);

    void putItem(StreamItem item);

    /** Adds {@code item} to the feeds in {@code matches} that satisfy {@code isRetained} and do not contain it yet. */
    void addResults(StreamItem item, MatchResult matches, IntPredicate isRetained);

    /** Removes {@code item} from the feeds that do not satisfy {@code isRetained}. */
    void retainResults(StreamItem item, MatchResult stored, IntPredicate isRetained);

    /** The item must not belong to any feed. */
    void deleteItem(StreamPosition position);

    /** Returns the positions oldest first. */
    List<StreamPosition> getPositionsAfter(StreamPosition lastPosition, int maxCount);
}
