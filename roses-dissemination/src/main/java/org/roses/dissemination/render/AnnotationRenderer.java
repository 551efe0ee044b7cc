package org.roses.dissemination.render;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import org.jsoup.nodes.Entities;
import org.roses.core.item.Annotation;
import org.roses.core.item.StreamItem;

/** Renders an item's annotations as links, and as a short HTML list below the item's body. */
final class AnnotationRenderer {
    private static final int MAX_LISTED_ANNOTATIONS = 5;

    private AnnotationRenderer() {}

    /** Returns the HTML list, or an empty string for an item without annotations. */
    static String renderHtml(StreamItem streamItem) {
        List<Annotation> annotations = getDistinctAnnotations(streamItem);
        if (annotations.isEmpty()) {
            return "";
        }
        StringBuilder html = new StringBuilder("\n<p>Related</p>\n<ul>\n");
        for (Annotation annotation : annotations.subList(0, Math.min(MAX_LISTED_ANNOTATIONS, annotations.size()))) {
            String label = Entities.escape(annotation.getLabel());
            html.append("<li>")
                    .append(
                            annotation.link().isEmpty()
                                    ? label
                                    : "<a href=\"" + Entities.escape(annotation.link()) + "\">" + label + "</a>")
                    .append("</li>\n");
        }
        if (annotations.size() > MAX_LISTED_ANNOTATIONS) {
            html.append("<li>and ")
                    .append(annotations.size() - MAX_LISTED_ANNOTATIONS)
                    .append(" more</li>\n");
        }
        return html.append("</ul>").toString();
    }

    /**
     * Writes an Atom link with {@code rel="related"} (RFC 4287, section 4.2.7.2) for each annotation that has a URL.
     */
    static void writeLinks(StreamItem streamItem, QName linkName, XmlOutput xml) throws XMLStreamException {
        for (Annotation annotation : getDistinctAnnotations(streamItem)) {
            if (!annotation.link().isEmpty()) {
                xml.writeElement(
                        linkName, "", "rel", "related", "href", annotation.link(), "title", annotation.title());
            }
        }
    }

    /** Deduplicates by id, because two joins may have matched the same item. */
    private static List<Annotation> getDistinctAnnotations(StreamItem streamItem) {
        Set<String> seenIds = new HashSet<>();
        return streamItem.annotations().stream()
                .filter(annotation -> seenIds.add(annotation.id()))
                .toList();
    }
}
