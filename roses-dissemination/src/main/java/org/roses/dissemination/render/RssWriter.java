package org.roses.dissemination.render;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import org.roses.core.item.Enclosure;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.item.StreamItem;

/** Writes RSS 2.0. */
final class RssWriter {
    private static final QName ATOM_LINK = new QName(XmlOutput.ATOM_NAMESPACE, "link", "atom");
    private static final QName CREATOR = new QName("http://purl.org/dc/elements/1.1/", "creator", "dc");
    private static final QName PUBLISHER = new QName(CREATOR.getNamespaceURI(), "publisher", "dc");
    private static final QName CONTENT = new QName("http://purl.org/rss/1.0/modules/content/", "encoded", "content");
    private static final Set<QName> GENERATED_ELEMENTS = Stream.concat(
                    Stream.of("title", "link", "guid", "pubDate", "description", "category", "enclosure", "item")
                            .map(QName::new),
                    Stream.of(CREATOR, CONTENT))
            .collect(Collectors.toUnmodifiableSet());

    private final XmlOutput xml;

    RssWriter(XmlOutput xml) {
        this.xml = xml;
    }

    void writeFeed(FeedPage page) throws XMLStreamException {
        xml.startElement(createRssName("rss"), "version", "2.0")
                .bindNamespace(ATOM_LINK)
                .bindNamespace(CREATOR)
                .bindNamespace(CONTENT)
                .bindRootNamespaces(page)
                .writeNewLine();
        xml.startElement(createRssName("channel")).writeNewLine();
        xml.writeElement(createRssName("title"), page.title());
        xml.writeElement(createRssName("link"), getChannelLink(page));
        FeedMetadata metadata = page.metadata();
        xml.writeElement(
                createRssName("description"), metadata.description().isEmpty() ? page.title() : metadata.description());
        xml.writeElementIfNotEmpty(createRssName("language"), metadata.language());
        xml.writeElementIfNotEmpty(createRssName("copyright"), metadata.rights());
        if (!metadata.imageUrl().isEmpty()) {
            xml.startElement(createRssName("image")).writeElement(createRssName("url"), metadata.imageUrl());
            xml.writeElement(createRssName("title"), page.title());
            xml.writeElement(createRssName("link"), getChannelLink(page));
            xml.endElement();
        }
        xml.writeElement(createRssName("generator"), "ROSES");
        xml.writeElement(createRssName("lastBuildDate"), TimestampFormats.formatRfc822(page.getLastModified()));
        xml.writeLinks(ATOM_LINK, page.links(), OutputFormat.RSS);
        xml.writeExtensions(metadata.extensions(), extension -> true);
        for (StreamItem streamItem : page.items()) {
            writeItem(streamItem);
        }
        xml.endElement();
        xml.endElement();
    }

    /** An RSS channel must have a link. A feed that is not served uses the site URL of its newest item. */
    private static String getChannelLink(FeedPage page) {
        return Stream.concat(
                        Stream.of(page.getSiteUrl()),
                        page.items().stream()
                                .map(streamItem -> streamItem.item().origin().link()))
                .filter(link -> !link.isEmpty())
                .findFirst()
                .orElse("");
    }

    private void writeItem(StreamItem streamItem) throws XMLStreamException {
        Item item = streamItem.item();
        xml.startElement(createRssName("item")).writeNewLine();
        xml.writeElementIfNotEmpty(createRssName("title"), item.title());
        xml.writeElementIfNotEmpty(createRssName("link"), item.link());
        xml.writeElement(createRssName("guid"), item.id(), "isPermaLink", "false");
        xml.writeElementIfNotEmpty(
                createRssName("pubDate"),
                item.published().map(TimestampFormats::formatRfc822).orElse(""));
        for (String author : item.authors()) {
            xml.writeElement(CREATOR, author);
        }
        for (String category : item.categories()) {
            xml.writeElement(createRssName("category"), category);
        }
        for (Enclosure enclosure : item.enclosures()) {
            xml.writeElement(
                    createRssName("enclosure"),
                    "",
                    "url",
                    enclosure.url(),
                    "length",
                    Long.toString(enclosure.length()),
                    "type",
                    enclosure.getTypeOrDefault());
        }
        writeSource(item);
        AnnotationRenderer.writeLinks(streamItem, ATOM_LINK, xml);
        // Feed readers show either of the two bodies, so both include the annotations. An item must have a title or a
        // description.
        String annotationsHtml = AnnotationRenderer.renderHtml(streamItem);
        if (!item.getBody().isEmpty() || item.title().isEmpty() || !annotationsHtml.isEmpty()) {
            xml.writeElement(
                    createRssName("description"),
                    (item.summary().isEmpty() ? item.content() : item.summary()).html() + annotationsHtml);
        }
        if (!item.summary().isEmpty() && !item.content().isEmpty()) {
            xml.writeElement(CONTENT, item.content().html() + annotationsHtml);
        }
        xml.writeExtensions(
                item.extensions(),
                extension -> !GENERATED_ELEMENTS.contains(extension.name()) && !Origin.isSourceElement(extension));
        xml.endElement();
    }

    /** Links to the site, because the source's own URL may be secret. A {@code source} element must have a URL. */
    private void writeSource(Item item) throws XMLStreamException {
        Origin origin = item.getAttribution();
        if (!origin.link().isEmpty()) {
            xml.writeElement(createRssName("source"), origin.title(), "url", origin.link());
        } else if (item.extensions().stream()
                .noneMatch(extension -> extension.name().equals(PUBLISHER))) {
            xml.writeElementIfNotEmpty(PUBLISHER, origin.title());
        }
    }

    private static QName createRssName(String name) {
        return new QName(name);
    }
}
