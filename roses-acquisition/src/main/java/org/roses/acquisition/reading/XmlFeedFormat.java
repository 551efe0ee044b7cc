package org.roses.acquisition.reading;

import java.util.Locale;
import java.util.Set;
import org.jdom2.Element;
import org.jdom2.Namespace;

/**
 * The four XML feed formats that Rome parses. Each covers several versions and lists the item elements that Rome
 * supports.
 */
enum XmlFeedFormat {
    RSS(Namespace.NO_NAMESPACE, "item", "title link category enclosure guid"),
    RDF(Namespaces.RSS_10, "item", "title link"),
    ATOM(Namespaces.ATOM, "entry", "title link id summary content author category source"),
    ATOM_03(Namespaces.ATOM_03, "entry", "title link id summary content author");

    // The values of these fields are immutable.
    @SuppressWarnings("ImmutableEnumChecker")
    final Namespace namespace;

    final String itemElementName;

    @SuppressWarnings("ImmutableEnumChecker")
    final Set<String> itemChildNames;

    XmlFeedFormat(Namespace namespace, String itemElementName, String itemChildNames) {
        this.namespace = namespace;
        this.itemElementName = itemElementName;
        this.itemChildNames = Set.of(itemChildNames.split(" "));
    }

    static XmlFeedFormat detectFormat(Element root) {
        return switch (root.getName().toLowerCase(Locale.ROOT)) {
            case "rss" -> RSS;
            case "rdf" -> RDF;
            case "feed" -> root.getNamespace().equals(Namespaces.ATOM_03) ? ATOM_03 : ATOM;
            case "html" -> throw XmlFeedReader.createWebPageException();
            case "opml" -> throw new FeedParseException("the document is an OPML list, not a feed");
            default ->
                throw new FeedParseException(
                        "the document is not a feed: its root element is <" + MessageExcerpt.of(root.getName()) + ">");
        };
    }

    boolean isAtom() {
        return this == ATOM || this == ATOM_03;
    }
}
