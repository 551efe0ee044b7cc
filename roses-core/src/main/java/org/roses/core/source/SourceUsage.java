package org.roses.core.source;

import java.util.List;
import org.roses.core.algebra.Location;

/** The sources that were in use before a statement batch, including those that only OPML lists reference. */
public interface SourceUsage {
    boolean isRegistered(Location sourceId);

    /** Returns the source ids of the members that a list had at its last poll. */
    List<Location> getMembers(Location listId);
}
