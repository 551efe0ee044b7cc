package org.roses.core.item;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.namespace.QName;
import org.roses.core.text.Body;

/**
 * One entry of a feed.
 *
 * @param id the absolute URI that identifies the item to readers
 * @param title visible text
 * @param published the publication date, or else the date of the last update
 */
public record Item(
        String id,
        String title,
        String link,
        Body summary,
        Body content,
        List<String> authors,
        List<String> categories,
        Optional<Instant> published,
        List<Enclosure> enclosures,
        List<Extension> extensions,
        Origin origin,
        ImpliedConditions credit) {
    /** Creates an item with no omitted fields. */
    public Item(
            String id,
            String title,
            String link,
            Body summary,
            Body content,
            List<String> authors,
            List<String> categories,
            Optional<Instant> published,
            List<Enclosure> enclosures,
            List<Extension> extensions,
            Origin origin) {
        this(
                id,
                title,
                link,
                summary,
                content,
                authors,
                categories,
                published,
                enclosures,
                extensions,
                origin,
                ImpliedConditions.ALL_FIELDS);
    }

    public Item withImpliedConditions(ImpliedConditions impliedConditions) {
        return new Item(
                id,
                title,
                link,
                summary,
                content,
                authors,
                categories,
                published,
                enclosures,
                extensions,
                origin,
                impliedConditions);
    }

    /** Returns a copy whose omitted fields are taken from {@code other}, the same item in another search response. */
    public Item mergeMissingFields(Item other) {
        if (credit.availableFields().all()) {
            return this;
        }
        Set<QName> extensionNames = extensions.stream().map(Extension::name).collect(Collectors.toSet());
        return new Item(
                id,
                title.isEmpty() ? other.title : title,
                link.isEmpty() ? other.link : link,
                summary.isEmpty() ? other.summary : summary,
                content.isEmpty() ? other.content : content,
                authors.isEmpty() ? other.authors : authors,
                categories.isEmpty() ? other.categories : categories,
                published.or(other::published),
                enclosures.isEmpty() ? other.enclosures : enclosures,
                Stream.concat(other.extensions.stream(), extensions.stream())
                        .map(Extension::name)
                        .distinct()
                        .flatMap(name -> (extensionNames.contains(name) ? extensions : other.extensions)
                                .stream().filter(extension -> extension.name().equals(name)))
                        .toList(),
                origin,
                credit.merge(other.credit));
    }

    public Item withExtensions(List<Extension> elements) {
        return new Item(
                id,
                title,
                link,
                summary,
                content,
                authors,
                categories,
                published,
                enclosures,
                elements,
                origin,
                credit);
    }

    /** Returns a copy with {@code body} as its only body, and with {@code newExtensions}. */
    public Item withContent(Body body, List<Extension> newExtensions) {
        return new Item(
                id,
                title,
                link,
                Body.NONE,
                body,
                authors,
                categories,
                published,
                enclosures,
                newExtensions,
                origin,
                credit);
    }

    public Item withId(String newId) {
        return new Item(
                newId,
                title,
                link,
                summary,
                content,
                authors,
                categories,
                published,
                enclosures,
                extensions,
                origin,
                credit);
    }

    /** Returns the approximate heap size in bytes, at two bytes per character. It reads only lengths. */
    public long estimateBytes() {
        return ItemSize.estimateBytes(this);
    }

    /** Returns the content, or the summary if the content is empty. */
    public Body getBody() {
        return content.isEmpty() ? summary : content;
    }

    public Item withPublished(Optional<Instant> date) {
        return date.equals(published)
                ? this
                : new Item(
                        id,
                        title,
                        link,
                        summary,
                        content,
                        authors,
                        categories,
                        date,
                        enclosures,
                        extensions,
                        origin,
                        credit);
    }

    /** Returns the publisher that the item's own {@code source} element names. */
    public Optional<Origin> findPublisher() {
        for (Extension extension : extensions) {
            if (Origin.isSourceElement(extension)) {
                return Origin.parseSourceElement(extension);
            }
        }
        return Optional.empty();
    }

    /** Returns the site that outputs attribute the item to: its publisher, otherwise its source. */
    public Origin getAttribution() {
        return findPublisher().orElse(origin);
    }
}
