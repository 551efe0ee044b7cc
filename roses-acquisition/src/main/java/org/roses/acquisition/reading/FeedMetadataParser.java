package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdom2.Element;
import org.roses.core.item.Extension;
import org.roses.core.item.FeedMetadata;
import org.roses.core.text.VisibleText;

/**
 * Parses feed metadata with an allow-list, because other elements can contain a token, claim ownership, or redirect
 * subscribers.
 */
final class FeedMetadataParser {
    private static final int MAX_TEXT_LENGTH = 20_000;
    private static final int MAX_EXTENSION_COUNT = 100;
    private static final Set<String> ALLOWED_EXTENSIONS = Set.of(
            "itunes:author",
            "itunes:block",
            "itunes:category",
            "itunes:explicit",
            "itunes:image",
            "itunes:keywords",
            "itunes:subtitle",
            "itunes:summary",
            "itunes:type",
            "podcast:block",
            "podcast:funding",
            "podcast:license",
            "podcast:location",
            "podcast:medium",
            "podcast:person");

    private FeedMetadataParser() {}

    /** {@code feedElement} is an RSS channel or an Atom feed element. */
    static FeedMetadata parseMetadata(Element feedElement, LinkResolver parentResolver, String siteUrl) {
        LinkResolver linkResolver = parentResolver.withPageUrl(siteUrl);
        Map<String, Element> coreElements = new HashMap<>();
        List<Extension> extensions = new ArrayList<>();
        for (Element child : JdomNodeFactory.getChildren(feedElement)) {
            if (ItemSplitter.isCoreElement(child, feedElement.getNamespace())) {
                coreElements.putIfAbsent(child.getName().toLowerCase(Locale.ROOT), child);
            } else if (ALLOWED_EXTENSIONS.contains(
                            Namespaces.getCanonicalPrefix(child.getNamespace()) + ":" + child.getName())
                    && extensions.size() < MAX_EXTENSION_COUNT) {
                ExtensionExtractor.extractExtension(child, linkResolver)
                        .filter(extension -> extension.text().length() <= MAX_TEXT_LENGTH)
                        .map(extension -> extension.mapText(VisibleText::decodeWindows1252))
                        .ifPresent(extensions::add);
            }
        }
        Function<List<String>, String> textLookup = names -> names.stream()
                .flatMap(name -> Stream.ofNullable(coreElements.get(name)))
                .map(Element::getValue)
                .findFirst()
                .orElse("");
        Optional<String> imageUrl = Stream.concat(
                        Stream.ofNullable(coreElements.get("image"))
                                .map(logo -> requireNonNullElse(logo.getChildText("url", logo.getNamespace()), "")),
                        Stream.concat(
                                extensions.stream()
                                        .filter(extension ->
                                                extension.name().getLocalPart().equals("image"))
                                        .flatMap(artwork -> artwork.getAttribute("href").stream()),
                                Stream.of(textLookup.apply(List.of("logo", "icon")))))
                .flatMap(url -> linkResolver.resolveLink(url).stream())
                .findFirst();
        return new FeedMetadata(
                siteUrl,
                extractVisibleText(textLookup.apply(List.of("description", "subtitle", "tagline")), linkResolver),
                normalizeLanguageTag(
                        coreElements.containsKey("language")
                                ? textLookup.apply(List.of("language"))
                                : findAlternativeLanguage(feedElement)),
                extractVisibleText(textLookup.apply(List.of("copyright", "rights")), linkResolver),
                imageUrl.orElse(""),
                List.copyOf(extensions));
    }

    /** Returns {@code dc:language}, which RSS 1.0 uses, or else the nearest {@code xml:lang}, or an empty string. */
    private static String findAlternativeLanguage(Element feedElement) {
        return Stream.concat(
                        JdomNodeFactory.getChildren(feedElement).stream()
                                .filter(child -> child.getName().equals("language")
                                        && Namespaces.getCanonicalPrefix(child.getNamespace())
                                                .equals("dc"))
                                .map(Element::getValue),
                        Stream.iterate(feedElement, Objects::nonNull, Element::getParentElement)
                                .map(element ->
                                        element.getAttributeValue("lang", org.jdom2.Namespace.XML_NAMESPACE, "")))
                .filter(language -> !language.isBlank())
                .findFirst()
                .orElse("");
    }

    static String extractVisibleText(String text, LinkResolver linkResolver) {
        return text.length() > MAX_TEXT_LENGTH
                ? ""
                : new RawText(text, RawText.Kind.MIXED, linkResolver).toVisibleText();
    }

    static String normalizeLanguageTag(String tag) {
        return tag.strip().matches("[a-zA-Z]{2,8}([-_]\\w{1,8}){0,4}")
                ? tag.strip().replace('_', '-')
                : "";
    }
}
