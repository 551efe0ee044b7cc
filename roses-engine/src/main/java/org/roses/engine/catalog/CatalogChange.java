package org.roses.engine.catalog;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.source.Source;
import org.roses.evaluation.normalization.NormalForms;

/**
 * The effect of a catalog version on the running feeds and sources.
 *
 * @param presentSources the sources that are new or may have changed, in declaration order
 * @param addedToLists those of the present sources that have become members of another OPML list
 * @param formerMembers the sources that have left an OPML list, as they were before this change. It omits
 *     those that were removed together with their list.
 */
public record CatalogChange(
        CatalogVersion version,
        NormalForms.QueryDiff feeds,
        Collection<Source> presentSources,
        List<Location> removedSources,
        Set<Location> addedToLists,
        List<Source> formerMembers) {
    public CatalogDiff getDiff() {
        return version.diff();
    }
}
