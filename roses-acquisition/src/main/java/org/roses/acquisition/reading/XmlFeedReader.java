package org.roses.acquisition.reading;

import com.rometools.rome.feed.WireFeed;
import com.rometools.rome.feed.atom.Feed;
import com.rometools.rome.feed.rss.Channel;
import com.rometools.rome.io.FeedException;
import com.rometools.rome.io.WireFeedInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jdom2.Document;
import org.jdom2.Element;

/**
 * Parses RSS and Atom with Rome. Rome receives a normalized tree with only the elements that it parses reliably, under
 * the names and versions that it requires, so that an error in an unused element cannot fail the whole feed.
 */
final class XmlFeedReader {
    private static final Set<String> FEED_ELEMENT_NAMES = Set.of("title", "link", "author");

    private XmlFeedReader() {}

    static FeedParseException createWebPageException() {
        return new FeedParseException("the document is an HTML web page, not a feed");
    }

    static FeedDocument read(Document document, LinkResolver sourceResolver, FeedDateParser dateParser) {
        Element root = document.getRootElement();
        XmlFeedFormat format = XmlFeedFormat.detectFormat(root);
        Element feedElement = format.isAtom() ? root : findChannel(root);
        LinkResolver linkResolver = InlineHtmlSerializer.applyXmlBase(root, sourceResolver);
        linkResolver = format.isAtom() ? linkResolver : InlineHtmlSerializer.applyXmlBase(feedElement, linkResolver);

        ItemSplitter splitter = new ItemSplitter(format, feedElement.getNamespace(), dateParser);
        Element normalizedFeed = new Element(format.isAtom() ? "feed" : "channel", format.namespace);
        splitter.copyCoreChildren(feedElement, FEED_ELEMENT_NAMES, linkResolver, normalizedFeed);
        Element normalizedRoot = switch (format) {
            case RSS -> new Element("rss").setAttribute("version", "2.0").addContent(normalizedFeed);
            case RDF -> new Element("RDF", Namespaces.RDF).addContent(normalizedFeed);
            case ATOM, ATOM_03 -> normalizedFeed;
        };
        List<Element> items = new ArrayList<>();
        findItems(root, format, feedElement, items);
        List<ItemSplitter.ItemExtras> itemExtras = new ArrayList<>();
        for (Element item : items) {
            Element normalizedItem = new Element(format.itemElementName, format.namespace);
            itemExtras.add(splitter.splitItem(item, linkResolver, normalizedItem));
            (format == XmlFeedFormat.RDF ? normalizedRoot : normalizedFeed).addContent(normalizedItem);
        }
        WireFeed feed = parse(new Document(normalizedRoot));
        FeedDocument feedDocument = feed instanceof Feed atom
                ? AtomEntryMapper.mapFeed(atom, itemExtras, linkResolver, FetchHints.of(feedElement))
                : RssEntryMapper.mapFeed((Channel) feed, itemExtras, linkResolver, FetchHints.of(feedElement));
        return feedDocument.withMetadata(
                FeedMetadataParser.parseMetadata(
                        feedElement, linkResolver, feedDocument.origin().link()),
                splitter.parseDocumentDate(feedElement));
    }

    private static Element findChannel(Element root) {
        return JdomNodeFactory.getChildren(root).stream()
                .filter(child -> child.getName().equalsIgnoreCase("channel"))
                .findFirst()
                .orElseThrow(() -> new FeedParseException("the document is not a feed: it has no <channel>"));
    }

    /** Finds items at any location: in the channel, as its siblings, or in an unclosed element. */
    private static void findItems(Element parent, XmlFeedFormat format, Element feedElement, List<Element> items) {
        for (Element child : JdomNodeFactory.getChildren(parent)) {
            if (ItemSplitter.isCoreElement(child, feedElement.getNamespace())) {
                if (child.getName().equalsIgnoreCase(format.itemElementName)) {
                    items.add(child);
                }
                findItems(child, format, feedElement, items);
            }
        }
    }

    private static WireFeed parse(Document normalizedDocument) {
        try {
            return new WireFeedInput(false, Locale.ROOT).build(normalizedDocument);
        } catch (FeedException | IllegalArgumentException exception) {
            throw new FeedParseException(
                    "the feed is malformed: " + MessageExcerpt.of(String.valueOf(exception.getMessage())), exception);
        }
    }
}
