package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import com.rometools.rome.feed.atom.Content;
import com.rometools.rome.feed.atom.Feed;
import com.rometools.rome.feed.atom.Link;
import com.rometools.rome.feed.synd.SyndPerson;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.acquisition.reading.RawText.Kind;
import org.roses.core.item.Origin;

/** Maps a Rome Atom feed to parsed entries. */
final class AtomEntryMapper {
    private AtomEntryMapper() {}

    static FeedDocument mapFeed(
            Feed feed, List<ItemSplitter.ItemExtras> itemExtras, LinkResolver linkResolver, FetchHints fetchHints) {
        String siteUrl =
                findAlternateLink(feed.getAlternateLinks(), linkResolver).orElse("");
        List<ParsedEntry> entries = IntStream.range(0, itemExtras.size())
                .mapToObj(index -> mapEntry(feed, feed.getEntries().get(index), itemExtras.get(index), siteUrl))
                .toList();
        return new FeedDocument(
                new Origin(toRawText(feed.getTitleEx(), linkResolver).toVisibleText(), siteUrl), entries, fetchHints);
    }

    private static ParsedEntry mapEntry(
            Feed feed, com.rometools.rome.feed.atom.Entry entry, ItemSplitter.ItemExtras extras, String siteUrl) {
        LinkResolver linkResolver = extras.linkResolver().withPageUrl(siteUrl);
        String id = requireNonNullElse(entry.getId(), "").strip();
        return new ParsedEntry(
                extras.hash(),
                linkResolver.redactor().redactId(id),
                toRawText(entry.getTitleEx(), linkResolver),
                findAlternateLink(entry.getAlternateLinks(), linkResolver)
                        .or(() -> id.regionMatches(true, 0, "http", 0, 4)
                                ? linkResolver.resolveLink(id)
                                : Optional.empty())
                        .orElse(""),
                toRawText(entry.getSummary(), extras.getLinkResolver("summary").withPageUrl(siteUrl)),
                entry.getContents().isEmpty()
                        ? new RawText(extras.getFirstText("content:encoded"), Kind.HTML, linkResolver)
                        : toRawText(
                                entry.getContents().get(0),
                                extras.getLinkResolver("content").withPageUrl(siteUrl)),
                getAuthors(feed, entry, extras),
                Stream.concat(
                                entry.getCategories().stream()
                                        .flatMap(category -> Stream.of(category.getTerm(), category.getLabel()))
                                        .filter(Objects::nonNull),
                                extras.getTexts("dc:subject").stream())
                        .toList(),
                extras.published(),
                entry.getOtherLinks().stream()
                        .filter(link -> link.getRel().equals("enclosure"))
                        .flatMap(link -> EnclosureFactory.createEnclosure(
                                linkResolver, link.getHref(), link.getType(), link.getLength()))
                        .toList(),
                extras.extensions(),
                extras.publisher(),
                extras.dateCandidates());
    }

    /** An entry without authors inherits those of its source, otherwise those of its feed (RFC 4287, section 4.2.1). */
    private static List<String> getAuthors(
            Feed feed, com.rometools.rome.feed.atom.Entry entry, ItemSplitter.ItemExtras extras) {
        List<SyndPerson> sourceAuthors =
                entry.getSource() == null ? List.of() : entry.getSource().getAuthors();
        return Stream.of(
                        getNames(entry.getAuthors()),
                        extras.getTexts("dc:creator"),
                        getNames(sourceAuthors),
                        getNames(feed.getAuthors()))
                .filter(names -> !names.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private static List<String> getNames(List<SyndPerson> people) {
        return people.stream()
                .map(person -> requireNonNullElse(person.getName(), requireNonNullElse(person.getEmail(), "")))
                .filter(name -> !name.isBlank())
                .toList();
    }

    /** Returns the alternate link, preferring HTML to any other media type. */
    private static Optional<String> findAlternateLink(List<Link> alternateLinks, LinkResolver linkResolver) {
        return alternateLinks.stream()
                .sorted(Comparator.comparing(
                        link -> link.getType() != null && !link.getType().contains("html")))
                .flatMap(link -> linkResolver.resolveLink(link.getHref()).stream())
                .findFirst();
    }

    private static RawText toRawText(@Nullable Content content, LinkResolver linkResolver) {
        if (content == null || content.getType().equals("other")) {
            return new RawText("", Kind.TEXT, linkResolver);
        }
        return new RawText(content.getValue(), content.getType().equals("html") ? Kind.HTML : Kind.TEXT, linkResolver);
    }
}
