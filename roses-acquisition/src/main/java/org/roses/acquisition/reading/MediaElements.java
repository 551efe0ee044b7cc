package org.roses.acquisition.reading;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Extension;
import org.roses.core.item.Markup;
import org.roses.core.text.Body;
import org.roses.core.text.HtmlDetector;
import org.roses.core.text.VisibleText;

/** Derives item fields from an entry's Media RSS and iTunes elements. */
final class MediaElements {
    private static final Set<String> PLAYABLE_MEDIA = Set.of("audio", "video");

    private final List<Extension> extensions;
    private final List<Extension> descendants = new ArrayList<>();

    MediaElements(List<Extension> extensions) {
        this.extensions = extensions;
        collectDescendants(extensions);
    }

    /** Returns the first {@code media:title} or {@code itunes:title} that is not the caption of an image. */
    String getTitle() {
        Set<Extension> captions = findElements("media", "content")
                .filter(content -> getMedium(content).equals("image"))
                .flatMap(image -> image.getChildren().stream())
                .collect(Collectors.toSet());
        return Stream.concat(findElements("media", "title"), findElements("itunes", "title"))
                .filter(title -> !captions.contains(title))
                .map(title -> VisibleText.ofMixed(title.text()))
                .filter(title -> !title.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** Returns the distinct, non-empty bodies of {@code itunes:summary} and of {@code media:description}, in that order. */
    List<Body> getBodies(Function<String, Optional<String>> urlResolver) {
        return Stream.of(findElements("itunes", "summary"), findElements("media", "description"))
                .map(elements -> elements.map(element -> parseBody(element, urlResolver))
                        .filter(body -> !body.isEmpty())
                        .toList())
                .map(bodies ->
                        bodies.size() < 2 ? bodies : bodies.stream().distinct().toList())
                .filter(bodies -> !bodies.isEmpty())
                .map(bodies -> bodies.size() == 1
                        ? bodies.getFirst()
                        : new Body(
                                String.join("<br>\n", Lists.map(bodies, Body::html)),
                                String.join(" ", Lists.map(bodies, Body::text)),
                                bodies.stream()
                                        .flatMap(body -> body.links().stream())
                                        .toList()))
                .distinct()
                .toList();
    }

    /** Returns {@code categories} followed by those of {@code itunes:category} and {@code media:category}. */
    List<String> appendCategories(List<String> categories) {
        List<String> allCategories = new ArrayList<>(categories);
        for (Extension element : descendants) {
            if (element.name().getLocalPart().equals("category")) {
                allCategories.add(element.getAttribute("text").orElseGet(element::text));
                element.getAttribute("label").ifPresent(allCategories::add);
            }
        }
        return allCategories;
    }

    /** Returns {@code enclosures} followed by the audio and video that only {@code media:content} provides. */
    List<Enclosure> appendEnclosures(List<Enclosure> enclosures) {
        List<Extension> playableContents = descendants.isEmpty()
                ? List.of()
                : extensions.stream()
                        .flatMap(element -> findPlayableContent(element).stream())
                        .toList();
        if (playableContents.isEmpty()) {
            return enclosures;
        }
        Set<String> enclosedMedia =
                enclosures.stream().map(MediaElements::getMedium).collect(Collectors.toSet());
        Set<String> urls = enclosures.stream().map(Enclosure::url).collect(Collectors.toCollection(HashSet::new));
        List<Enclosure> allEnclosures = new ArrayList<>(enclosures);
        for (Extension content : playableContents) {
            Enclosure enclosure = toEnclosure(content);
            if (!enclosedMedia.contains(getMedium(content)) && urls.add(enclosure.url())) {
                allEnclosures.add(enclosure);
            }
        }
        return List.copyOf(allEnclosures);
    }

    /** The members of a {@code media:group} are encodings of one content, so only its default or first one counts. */
    private static Optional<Extension> findPlayableContent(Extension element) {
        return (hasName(element, "media", "group") ? element.getChildren() : List.of(element))
                .stream()
                        .filter(content -> hasName(content, "media", "content")
                                && content.getAttribute("url").isPresent()
                                && PLAYABLE_MEDIA.contains(getMedium(content)))
                        .min(Comparator.comparing(
                                content -> !content.getAttribute("isDefault").equals(Optional.of("true"))));
    }

    private void collectDescendants(List<? extends Markup> nodes) {
        for (Markup node : nodes) {
            if (node instanceof Extension element
                    && (element.name().getPrefix().equals("media")
                            || element.name().getPrefix().equals("itunes"))) {
                descendants.add(element);
                collectDescendants(element.content());
            }
        }
    }

    private Stream<Extension> findElements(String prefix, String localName) {
        return descendants.stream().filter(element -> hasName(element, prefix, localName));
    }

    private static boolean hasName(Extension element, String prefix, String localName) {
        return element.name().getPrefix().equals(prefix)
                && element.name().getLocalPart().equals(localName);
    }

    /** Publishers put HTML into elements that are declared as plain text. */
    private static Body parseBody(Extension element, Function<String, Optional<String>> urlResolver) {
        String text = element.text();
        Body plainBody = Body.ofText(text);
        if (element.getAttribute("type").orElse("").equals("html")) {
            return Body.ofHtml(text, urlResolver);
        }
        return VisibleText.ofMixed(text).equals(plainBody.text())
                ? plainBody
                : Body.ofHtml(HtmlDetector.toHtml(text), urlResolver);
    }

    /** Returns the {@code medium} attribute, otherwise the top-level media type. */
    private static String getMedium(Extension content) {
        return content.getAttribute("medium")
                .map(medium -> medium.toLowerCase(Locale.ROOT))
                .orElseGet(() -> getMedium(toEnclosure(content)));
    }

    private static String getMedium(Enclosure enclosure) {
        return enclosure.getTypeOrDefault().split("/", 2)[0].toLowerCase(Locale.ROOT);
    }

    private static Enclosure toEnclosure(Extension content) {
        return new Enclosure(
                content.getAttribute("url").orElse(""),
                content.getAttribute("type").orElse("").strip(),
                content.getAttribute("fileSize")
                        .filter(size -> size.matches("\\d{1,18}"))
                        .map(Long::parseLong)
                        .orElse(0L));
    }
}
