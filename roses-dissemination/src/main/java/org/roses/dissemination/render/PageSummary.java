package org.roses.dissemination.render;

import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import javax.xml.namespace.QName;
import org.roses.core.item.Extension;
import org.roses.core.item.StreamItem;

/**
 * What the header of a document says about its items, so that a writer reads each item only once.
 *
 * @param modifiedAt the latest modification time, in epoch milliseconds
 * @param rootNamespaces by prefix, the first extension name whose namespace belongs on the root element
 */
public record PageSummary(long modifiedAt, NavigableMap<String, QName> rootNamespaces) {
    /** Podcast directories expect the namespaces of these prefixes on the root element. */
    private static final Set<String> ROOT_PREFIXES = Set.of("itunes", "podcast", "media");

    public static final PageSummary EMPTY = new PageSummary(Long.MIN_VALUE, Collections.emptyNavigableMap());

    /** Returns the summary of the items so far, followed by {@code items}. */
    public PageSummary addItems(List<StreamItem> items) {
        long latestModifiedAt = modifiedAt;
        NavigableMap<String, QName> namespaces = new TreeMap<>(rootNamespaces);
        for (StreamItem streamItem : items) {
            latestModifiedAt = Math.max(latestModifiedAt, streamItem.modifiedAt());
            collectRootNamespaces(streamItem.item().extensions(), namespaces);
        }
        return new PageSummary(latestModifiedAt, namespaces);
    }

    static void collectRootNamespaces(List<Extension> extensions, NavigableMap<String, QName> namespaces) {
        for (Extension extension : extensions) {
            if (ROOT_PREFIXES.contains(extension.name().getPrefix())) {
                namespaces.putIfAbsent(extension.name().getPrefix(), extension.name());
            }
        }
    }
}
