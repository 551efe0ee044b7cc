package org.roses.core.search;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.xml.namespace.QName;
import org.roses.core.algebra.Location;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.item.Markup;
import org.roses.core.text.Fingerprint;

/**
 * Marks a main item whose lookup has not succeeded, so that the joins on that search source do not decide on the item.
 * The marker is an extension element, and is therefore stored and sent between nodes with the item.
 *
 * @param searchHash the hash of the search source's id, because the id may contain a secret
 * @param requestTime when the lookup was first requested, or {@code ABANDONED}
 */
public record PendingLookup(long searchHash, long requestTime) {
    /** Not a valid XML name, so no document can contain it. No output format writes it. */
    public static final QName ELEMENT_NAME = new QName("urn:roses:internal", "pending lookup");

    private static final long ABANDONED = 0;

    public static PendingLookup of(Location search, long requestTime) {
        return new PendingLookup(Fingerprint.of(search.key()), requestTime);
    }

    /** Returns the marker of a lookup that is not retried. A join decides on such an item only if it has a match. */
    public static PendingLookup ofAbandoned(Location search) {
        return of(search, ABANDONED);
    }

    public static List<PendingLookup> findAll(Item item) {
        List<PendingLookup> lookups = List.of();
        for (Extension extension : item.extensions()) {
            if (extension.name().equals(ELEMENT_NAME)) {
                String[] parts = extension.text().split(" ", 2);
                lookups = new ArrayList<>(lookups);
                lookups.add(new PendingLookup(Long.parseLong(parts[0]), Long.parseLong(parts[1])));
            }
        }
        return lookups;
    }

    public static Item removeAll(Item item) {
        Item result = item;
        for (PendingLookup lookup : findAll(item)) {
            result = lookup.removeFrom(result);
        }
        return result;
    }

    public boolean isAbandoned() {
        return requestTime == ABANDONED;
    }

    public boolean isFor(Location search) {
        return searchHash == Fingerprint.of(search.key());
    }

    public Item addTo(Item item) {
        return item.withExtensions(Stream.concat(item.extensions().stream(), Stream.of(toExtension()))
                .toList());
    }

    public Item removeFrom(Item item) {
        return item.withExtensions(item.extensions().stream()
                .filter(Predicate.not(toExtension()::equals))
                .toList());
    }

    private Extension toExtension() {
        return new Extension(ELEMENT_NAME, List.of(), List.of(new Markup.Text(searchHash + " " + requestTime)));
    }
}
