package org.roses.acquisition.reading;

import com.rometools.rome.feed.rss.Category;
import com.rometools.rome.feed.rss.Channel;
import com.rometools.rome.feed.rss.Guid;
import com.rometools.rome.feed.rss.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.acquisition.reading.RawText.Kind;
import org.roses.core.item.Extension;
import org.roses.core.item.Origin;

/** Maps a Rome RSS channel to parsed entries. */
final class RssEntryMapper {
    private RssEntryMapper() {}

    static FeedDocument mapFeed(
            Channel channel,
            List<ItemSplitter.ItemExtras> itemExtras,
            LinkResolver linkResolver,
            FetchHints fetchHints) {
        String siteUrl = linkResolver.resolveLink(channel.getLink()).orElse("");
        List<ParsedEntry> entries = IntStream.range(0, itemExtras.size())
                .mapToObj(index -> mapEntry(channel.getItems().get(index), itemExtras.get(index), siteUrl))
                .toList();
        return new FeedDocument(
                new Origin(new RawText(channel.getTitle(), Kind.MIXED, linkResolver).toVisibleText(), siteUrl),
                entries,
                fetchHints);
    }

    private static ParsedEntry mapEntry(Item item, ItemSplitter.ItemExtras extras, String siteUrl) {
        LinkResolver linkResolver = extras.linkResolver().withPageUrl(siteUrl);
        Guid guid = item.getGuid();
        String id = (guid != null ? guid.getValue() : extras.rdfAbout()).strip();
        boolean idIsLink = (guid == null || guid.isPermaLink()) && id.regionMatches(true, 0, "http", 0, 4);
        String link = linkResolver
                .resolveLink(item.getLink())
                .or(() -> findAtomLink(extras, linkResolver))
                .or(() -> idIsLink ? linkResolver.resolveLink(id) : Optional.empty())
                .orElse("");
        String description =
                extras.description().orElseGet(() -> extras.getFirstText("atom:summary", "dc:description"));
        return new ParsedEntry(
                extras.hash(),
                linkResolver.redactor().redactId(id),
                new RawText(
                        item.getTitle() != null ? item.getTitle() : extras.getFirstText("dc:title"),
                        Kind.MIXED,
                        linkResolver),
                link,
                new RawText(
                        description,
                        Kind.HTML,
                        extras.getLinkResolver("description").withPageUrl(siteUrl)),
                new RawText(
                        item.getContent() == null
                                ? extras.getFirstText("atom:content")
                                : item.getContent().getValue(),
                        Kind.HTML,
                        extras.getLinkResolver("content:encoded").withPageUrl(siteUrl)),
                getAuthors(extras),
                Stream.concat(
                                item.getCategories().stream().map(Category::getValue),
                                extras.getTexts("dc:subject").stream())
                        .toList(),
                extras.published(),
                item.getEnclosures().stream()
                        .flatMap(enclosure -> EnclosureFactory.createEnclosure(
                                linkResolver, enclosure.getUrl(), enclosure.getType(), enclosure.getLength()))
                        .toList(),
                extras.extensions(),
                extras.publisher(),
                extras.dateCandidates());
    }

    private static List<String> getAuthors(ItemSplitter.ItemExtras extras) {
        List<String> authors = new ArrayList<>(extras.getTexts("dc:creator"));
        authors.addAll(extras.authors());
        extras.extensions().stream()
                .filter(extension -> Extension.formatName(extension.name()).equals("atom:author"))
                .flatMap(author -> author.getChildren().stream())
                .filter(child -> child.name().getLocalPart().equals("name"))
                .forEach(name -> authors.add(name.text()));
        return authors.isEmpty() ? extras.getTexts("itunes:author") : authors;
    }

    private static Optional<String> findAtomLink(ItemSplitter.ItemExtras extras, LinkResolver linkResolver) {
        return extras.extensions().stream()
                .filter(extension -> Extension.formatName(extension.name()).equals("atom:link"))
                .filter(link -> link.getAttribute("rel").orElse("alternate").equals("alternate"))
                .flatMap(link -> link.getAttribute("href").flatMap(linkResolver::resolveLink).stream())
                .findFirst();
    }
}
