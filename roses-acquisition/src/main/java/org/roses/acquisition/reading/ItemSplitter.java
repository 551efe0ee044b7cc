package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jdom2.Element;
import org.jdom2.Namespace;
import org.roses.core.item.Extension;
import org.roses.core.item.Origin;

/** Splits an item's elements into those that Rome parses and the extras: dates, base URLs and extensions. */
final class ItemSplitter {
    // The date elements of an item, in descending likelihood of being the publication date.
    private static final List<String> DATE_ELEMENT_NAMES = List.of(
            "pubdate",
            "published",
            "issued",
            "atom:published",
            "dcterms:issued",
            "dc:date",
            "updated",
            "modified",
            "atom:updated",
            "dcterms:modified",
            "created",
            "dcterms:created");
    static final Set<String> TEXT_CONSTRUCTS = Set.of("title", "description", "summary", "content", "encoded");

    private static final Set<String> CORE_LINK_RELATIONS = Set.of("", "alternate", "enclosure");

    private final XmlFeedFormat format;
    private final Namespace coreNamespace;
    private final FeedDateParser dateParser;

    /**
     * The item data that Rome does not provide. {@code bodyResolvers} maps the element name of each body to its link
     * resolver.
     */
    record ItemExtras(
            long hash,
            String rdfAbout,
            Optional<String> description,
            List<String> authors,
            Optional<Instant> published,
            Supplier<List<Instant>> dateCandidates,
            Optional<Origin> publisher,
            List<Extension> extensions,
            LinkResolver linkResolver,
            Map<String, LinkResolver> bodyResolvers) {
        LinkResolver getLinkResolver(String elementName) {
            return bodyResolvers.getOrDefault(elementName, linkResolver);
        }

        /** Returns the text of the first of {@code extensionNames} that is present, or an empty string. */
        String getFirstText(String... extensionNames) {
            return extensions.isEmpty()
                    ? ""
                    : Arrays.stream(extensionNames)
                            .flatMap(name -> getTexts(name).stream())
                            .findFirst()
                            .orElse("");
        }

        List<String> getTexts(String extensionName) {
            return extensions.isEmpty()
                    ? List.of()
                    : extensions.stream()
                            .filter(extension ->
                                    Extension.formatName(extension.name()).equals(extensionName))
                            .map(Extension::text)
                            .toList();
        }
    }

    /** {@code coreNamespace} is the namespace that this document uses for the format's core elements. */
    ItemSplitter(XmlFeedFormat format, Namespace coreNamespace, FeedDateParser dateParser) {
        this.format = format;
        this.coreNamespace = coreNamespace;
        this.dateParser = dateParser;
    }

    static boolean isCoreElement(Element element, Namespace coreNamespace) {
        return element.getNamespace().equals(coreNamespace)
                || element.getNamespaceURI().isEmpty();
    }

    ItemExtras splitItem(Element item, LinkResolver parentResolver, Element normalizedItem) {
        LinkResolver linkResolver = InlineHtmlSerializer.applyXmlBase(item, parentResolver);
        Map<Integer, String> dateTexts = new TreeMap<>();
        List<Extension> extensions = new ArrayList<>();
        Map<String, LinkResolver> bodyResolvers = new HashMap<>();
        List<String> authors = new ArrayList<>();
        Optional<Origin> publisher = Optional.empty();
        Optional<String> description = Optional.empty();
        for (Element child : JdomNodeFactory.getChildren(item)) {
            String name = getQualifiedName(child);
            int dateRank = DATE_ELEMENT_NAMES.indexOf(name);
            if (dateRank >= 0) {
                dateTexts.putIfAbsent(dateRank, child.getText());
            }
            if (publisher.isEmpty() && (name.equals("source") || name.equals("atom:source"))) {
                publisher = parsePublisher(child, linkResolver);
            }
            if (name.equals("author") && !format.isAtom()) {
                // Rome keeps only the first author.
                authors.add(requireNonNullElse(child.getChild("name", child.getNamespace()), child)
                        .getValue());
            } else if (name.equals("link")
                    && !CORE_LINK_RELATIONS.contains(
                            child.getAttributeValue("rel", "").strip().toLowerCase(Locale.ROOT))) {
                ExtensionExtractor.extractExtension(child, linkResolver).ifPresent(extensions::add);
            } else if (name.equals("description") && !format.isAtom()) {
                // Rome would only copy the text several times.
                description = description.or(
                        () -> Optional.of(normalizeElement(child, linkResolver).getText()));
                bodyResolvers.put(name, InlineHtmlSerializer.applyXmlBase(child, linkResolver));
            } else if (format.itemChildNames.contains(name) || (name.equals("content:encoded") && !format.isAtom())) {
                normalizedItem.addContent(normalizeElement(child, linkResolver));
                bodyResolvers.put(name, InlineHtmlSerializer.applyXmlBase(child, linkResolver));
            } else if (!isCoreElement(child, coreNamespace)
                    || (dateRank < 0 && !name.equals(format.itemElementName) && !name.equals("source"))) {
                ExtensionExtractor.extractExtension(child, linkResolver).ifPresent(extensions::add);
            }
        }
        String rdfAbout = item.getAttributeValue("about", Namespaces.RDF, "");
        List<String> rankedDateTexts = List.copyOf(dateTexts.values());
        Optional<Instant> published = dateParser.parseFirstValid(rankedDateTexts);
        // An item with an invalid date is parsed on every poll, so that the warning persists while the item is in the
        // document.
        long hash = published.isPresent() || dateTexts.isEmpty() ? UnchangedItemFilter.getHashAttribute(item) : 0;
        return new ItemExtras(
                hash,
                rdfAbout,
                description,
                authors,
                published,
                () -> dateParser.findCandidates(rankedDateTexts),
                publisher,
                List.copyOf(extensions),
                linkResolver,
                bodyResolvers);
    }

    /** Returns the latest date that {@code feedElement} gives for the whole document. */
    Optional<Instant> parseDocumentDate(Element feedElement) {
        return JdomNodeFactory.getChildren(feedElement).stream()
                .filter(child -> !child.getName().equals(format.itemElementName))
                .filter(child -> child.getName().equalsIgnoreCase("lastBuildDate")
                        || DATE_ELEMENT_NAMES.contains(getQualifiedName(child)))
                .flatMap(child -> dateParser.parseAndRecord(child.getText()).stream())
                .max(Comparator.naturalOrder());
    }

    private static Optional<Origin> parsePublisher(Element source, LinkResolver linkResolver) {
        return ExtensionExtractor.extractExtension(source, linkResolver)
                .flatMap(Origin::parseSourceElement)
                .map(publisher -> linkResolver.redactor().containsHostAndPath(publisher.link())
                        ? new Origin(publisher.title(), "")
                        : publisher);
    }

    /**
     * Copies the children of {@code sourceElement} that are core elements listed in {@code names} to
     * {@code targetElement}.
     */
    void copyCoreChildren(Element sourceElement, Set<String> names, LinkResolver linkResolver, Element targetElement) {
        JdomNodeFactory.getChildren(sourceElement).stream()
                .filter(child -> names.contains(getQualifiedName(child)))
                .forEach(child -> targetElement.addContent(normalizeElement(child, linkResolver)));
    }

    private String getQualifiedName(Element element) {
        String name = element.getName().toLowerCase(Locale.ROOT);
        return isCoreElement(element, coreNamespace)
                ? name
                : Namespaces.getCanonicalPrefix(element.getNamespace()) + ":" + name;
    }

    private Element normalizeElement(Element element, LinkResolver parentResolver) {
        LinkResolver linkResolver = InlineHtmlSerializer.applyXmlBase(element, parentResolver);
        String name = element.getName().toLowerCase(Locale.ROOT);
        Element normalized =
                JdomNodeFactory.createElement(name, name.equals("encoded") ? Namespaces.CONTENT : format.namespace);
        if (element.hasAttributes()) {
            element.getAttributes().stream()
                    .filter(attribute -> attribute.getNamespaceURI().isEmpty())
                    .forEach(attribute ->
                            JdomNodeFactory.setAttribute(normalized, attribute.getName(), attribute.getValue()));
        }
        if (TEXT_CONSTRUCTS.contains(name)) {
            return flattenMarkup(element, linkResolver, normalized);
        }
        if (format.isAtom() && name.equals("link")) {
            String href = requireNonNullElse(element.getAttributeValue("href"), element.getText());
            JdomNodeFactory.setAttribute(
                    normalized,
                    "href",
                    linkResolver.hasXmlBase() ? linkResolver.resolveLink(href).orElse("") : href);
            JdomNodeFactory.setAttribute(
                    normalized,
                    "rel",
                    element.getAttributeValue("rel", "alternate").strip().toLowerCase(Locale.ROOT));
        } else if (format.isAtom() && name.equals("source")) {
            copyCoreChildren(element, Set.of("author"), linkResolver, normalized);
        } else if (format.isAtom() && name.equals("author")) {
            copyCoreChildren(element, Set.of("name", "email"), linkResolver, normalized);
            if (normalized.getContentSize() == 0) {
                normalized.addContent(JdomNodeFactory.appendText(
                        JdomNodeFactory.createElement("name", format.namespace), element.getValue()));
            }
        } else {
            JdomNodeFactory.appendText(normalized, element.getValue());
        }
        return normalized;
    }

    /** Converts inline markup to escaped HTML, the only form that Rome preserves in every format. */
    private Element flattenMarkup(Element element, LinkResolver linkResolver, Element normalized) {
        String type = element.getAttributeValue("type", "").toLowerCase(Locale.ROOT);
        String mode = element.getAttributeValue("mode", "");
        boolean isXhtml = format.isAtom() && type.contains("xhtml") && !mode.equals("escaped");
        if (!mode.equals("base64")) {
            JdomNodeFactory.setAttribute(normalized, "mode", "escaped");
        }
        if (JdomNodeFactory.getChildren(element).isEmpty() && !(isXhtml && format == XmlFeedFormat.ATOM)) {
            JdomNodeFactory.setAttribute(
                    normalized,
                    "type",
                    type.contains("html") ? "html" : type.isEmpty() || type.startsWith("text") ? "text" : "other");
            return JdomNodeFactory.appendText(normalized, element.getText());
        }
        JdomNodeFactory.setAttribute(normalized, "type", "html");
        return JdomNodeFactory.appendText(
                normalized,
                InlineHtmlSerializer.serializeContent(
                        element, !isXhtml && (!format.isAtom() || type.contains("html")), linkResolver));
    }
}
