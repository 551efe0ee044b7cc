package org.roses.acquisition.reading;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.item.Markup;
import org.roses.core.item.Origin;
import org.roses.core.text.Body;
import org.roses.core.text.VisibleText;

/**
 * An item as parsed from its document, before change detection. Absent text is empty.
 *
 * @param hash the hash of the entry's raw text in the document, or 0 if the entry must be parsed again on the next poll
 * @param id the publisher's id, which is not necessarily a URI or unique
 * @param publisher the publisher that the entry's {@code source} element names
 * @param dateCandidates the possible dates, earliest first, if {@code published} is empty because the order of day and
 *     month is ambiguous
 */
public record ParsedEntry(
        long hash,
        String id,
        RawText title,
        String link,
        RawText summary,
        RawText content,
        List<String> authors,
        List<String> categories,
        Optional<Instant> published,
        List<Enclosure> enclosures,
        List<Extension> extensions,
        Optional<Origin> publisher,
        Supplier<List<Instant>> dateCandidates) {

    /**
     * Creates the item. Derived values belong here and not in the components: stored fingerprints hash the components,
     * so a different value there would turn known entries into edits or new items.
     */
    public Item toItem(String assignedId, Origin origin) {
        List<Extension> itemExtensions = new ArrayList<>();
        for (Extension extension : extensions) {
            itemExtensions.add(
                    hasControlCode(extension) ? extension.mapText(VisibleText::decodeWindows1252) : extension);
        }
        itemExtensions.removeIf(Origin::isSourceElement);
        publisher.map(Origin::toSourceElement).ifPresent(itemExtensions::add);
        MediaElements media = new MediaElements(itemExtensions);
        String visibleTitle = title.toVisibleText();
        Body summaryBody = summary.toBody(link);
        Body contentBody = content.toBody(link);
        if (summaryBody.isEmpty() && contentBody.isEmpty() && !extensions.isEmpty()) {
            List<Body> bodies = media.getBodies(title.getUrlResolver(link));
            summaryBody = bodies.isEmpty() ? summaryBody : bodies.getFirst();
            contentBody = bodies.size() < 2 ? contentBody : bodies.getLast();
        }
        return new Item(
                assignedId,
                visibleTitle.isEmpty() ? media.getTitle() : visibleTitle,
                link,
                summaryBody,
                contentBody,
                normalizeNames(authors),
                normalizeNames(media.appendCategories(categories)),
                published,
                media.appendEnclosures(enclosures),
                List.copyOf(itemExtensions),
                origin);
    }

    /** Returns {@code published}, otherwise the latest of {@code dateCandidates} that is not after {@code nowMillis}. */
    public Optional<Instant> resolveDate(long nowMillis) {
        return published.or(() -> dateCandidates.get().stream()
                .reduce((earlier, later) -> later.toEpochMilli() <= nowMillis ? later : earlier));
    }

    ParsedEntry withoutHash() {
        return new ParsedEntry(
                0,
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
                publisher,
                dateCandidates);
    }

    private static boolean hasControlCode(Markup node) {
        if (!(node instanceof Extension element)) {
            return !VisibleText.decodeWindows1252(node.text()).equals(node.text());
        }
        for (Extension.Attribute attribute : element.attributes()) {
            if (!VisibleText.decodeWindows1252(attribute.value()).equals(attribute.value())) {
                return true;
            }
        }
        for (Markup child : element.content()) {
            if (hasControlCode(child)) {
                return true;
            }
        }
        return false;
    }

    private static List<String> normalizeNames(List<String> names) {
        return names.isEmpty()
                ? List.of()
                : names.stream()
                        .map(VisibleText::ofMixed)
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .toList();
    }
}
