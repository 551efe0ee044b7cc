package org.roses.dissemination.render;

import java.time.Instant;
import java.util.Set;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;

/** Writes Atom 1.0 (RFC 4287). */
final class AtomWriter {
    private static final Set<String> GENERATED_LINK_RELATIONS = Set.of("alternate", "enclosure");

    private final XmlOutput xml;

    AtomWriter(XmlOutput xml) {
        this.xml = xml;
    }

    void writeFeed(FeedPage page) throws XMLStreamException {
        xml.startElement(createAtomName("feed"))
                .writeLanguage(page.metadata().language())
                .writeNewLine();
        xml.writeElement(createAtomName("id"), page.id());
        xml.writeElement(createAtomName("title"), page.title());
        xml.writeElement(createAtomName("updated"), TimestampFormats.formatIso(page.getLastModified()));
        xml.writeElement(createAtomName("generator"), "ROSES");
        xml.writeElementIfNotEmpty(createAtomName("subtitle"), page.metadata().description());
        xml.writeElementIfNotEmpty(createAtomName("rights"), page.metadata().rights());
        xml.writeElementIfNotEmpty(createAtomName("logo"), page.metadata().imageUrl());
        writeLink("alternate", page.getSiteUrl());
        xml.writeLinks(createAtomName("link"), page.links(), OutputFormat.ATOM);
        xml.writeExtensions(page.metadata().extensions(), extension -> true);
        for (StreamItem streamItem : page.items()) {
            writeEntry(streamItem, page);
        }
        xml.endElement();
    }

    private void writeEntry(StreamItem streamItem, FeedPage page) throws XMLStreamException {
        Item item = streamItem.item();
        xml.startElement(createAtomName("entry")).writeNewLine();
        xml.writeElement(createAtomName("id"), item.id());
        xml.writeElement(createAtomName("title"), item.title());
        writeLink("alternate", item.link());
        xml.writeElementIfNotEmpty(
                createAtomName("published"),
                item.published().map(TimestampFormats::formatIso).orElse(""));
        xml.writeElement(
                createAtomName("updated"), TimestampFormats.formatIso(Instant.ofEpochMilli(streamItem.modifiedAt())));
        for (String author : item.authors()) {
            writeAuthor(author);
        }
        for (String category : item.categories()) {
            xml.writeElement(createAtomName("category"), "", "term", category);
        }
        for (Enclosure enclosure : item.enclosures()) {
            String length = enclosure.length() > 0 ? Long.toString(enclosure.length()) : "";
            xml.writeElement(
                    createAtomName("link"),
                    "",
                    "rel",
                    "enclosure",
                    "href",
                    enclosure.url(),
                    "type",
                    enclosure.getTypeOrDefault(),
                    "length",
                    length);
        }
        AnnotationRenderer.writeLinks(streamItem, createAtomName("link"), xml);
        String annotationsHtml = AnnotationRenderer.renderHtml(streamItem);
        xml.writeElementIfNotEmpty(createAtomName("summary"), item.summary().html(), "type", "html");
        // An entry must have content or a link.
        if (!item.content().isEmpty() || item.link().isEmpty() || !annotationsHtml.isEmpty()) {
            xml.writeElement(createAtomName("content"), item.getBody().html() + annotationsHtml, "type", "html");
        }
        writeSource(item, page);
        xml.writeExtensions(
                item.extensions(), extension -> !Origin.isSourceElement(extension) && isAllowedInEntry(extension));
        xml.endElement();
    }

    /** An entry must have an author, and may inherit one from its {@code source} element. */
    private void writeSource(Item item, FeedPage page) throws XMLStreamException {
        Origin origin = item.getAttribution();
        xml.startElement(createAtomName("source")).writeNewLine();
        xml.writeElementIfNotEmpty(createAtomName("title"), origin.title());
        writeLink("alternate", origin.link());
        if (item.authors().isEmpty()) {
            writeAuthor(origin.title().isEmpty() ? page.title() : origin.title());
        }
        xml.endElement();
    }

    private void writeAuthor(String name) throws XMLStreamException {
        xml.startElement(createAtomName("author")).writeElement(createAtomName("name"), name);
        xml.endElement();
    }

    private void writeLink(String relation, String url) throws XMLStreamException {
        if (!url.isEmpty()) {
            xml.writeElement(createAtomName("link"), "", "rel", relation, "href", url);
        }
    }

    /** RSS items may contain Atom elements, most of which may occur only once in an entry. */
    private static boolean isAllowedInEntry(Extension extension) {
        String name = extension.name().getLocalPart();
        return !extension.name().getNamespaceURI().equals(XmlOutput.ATOM_NAMESPACE)
                || name.equals("contributor")
                || name.equals("rights")
                || (name.equals("link")
                        && !GENERATED_LINK_RELATIONS.contains(
                                extension.getAttribute("rel").orElse("alternate")));
    }

    private static QName createAtomName(String name) {
        return new QName(XmlOutput.ATOM_NAMESPACE, name);
    }
}
