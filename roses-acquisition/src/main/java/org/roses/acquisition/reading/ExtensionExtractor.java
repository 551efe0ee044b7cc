package org.roses.acquisition.reading;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.xml.namespace.QName;
import org.jdom2.Attribute;
import org.jdom2.Content;
import org.jdom2.Element;
import org.jdom2.Namespace;
import org.jdom2.Text;
import org.roses.core.item.Extension;
import org.roses.core.item.Markup;

/** Copies extension elements out of a document. */
final class ExtensionExtractor {
    private static final Set<String> URL_ATTRIBUTES = Set.of("href", "url", "src");

    private static final Set<String> SELF_RELATIONS = Set.of("self", "hub", "edit", "edit-media");

    private ExtensionExtractor() {}

    /** Copies {@code element} unless it links to the source itself. URLs in attributes are resolved and sanitized. */
    static Optional<Extension> extractExtension(Element element, LinkResolver parentResolver) {
        LinkResolver linkResolver = InlineHtmlSerializer.applyXmlBase(element, parentResolver);
        List<Extension.Attribute> attributes = new ArrayList<>();
        for (Attribute attribute : element.getAttributes()) {
            String value = attribute.getValue();
            if (linkResolver.redactor().containsSourceUrl(value)
                    || (attribute.getName().equals("rel") && SELF_RELATIONS.contains(value))) {
                return Optional.empty();
            }
            QName name = toQName(attribute.getNamespace(), attribute.getName());
            if (URL_ATTRIBUTES.contains(attribute.getName())) {
                linkResolver.resolveLink(value).ifPresent(url -> attributes.add(new Extension.Attribute(name, url)));
            } else if (!attribute.getQualifiedName().equals("xml:base")) {
                attributes.add(new Extension.Attribute(name, value));
            }
        }
        List<Markup> content = new ArrayList<>();
        for (Content node : element.getContent()) {
            if (node instanceof Element child) {
                extractExtension(child, linkResolver).ifPresent(content::add);

            } else if (node instanceof Text text
                    && !(text.getText().isBlank() && text.getText().contains("\n"))) {
                content.add(new Markup.Text(linkResolver.redactor().redactText(text.getText())));
            }
        }
        return Optional.of(new Extension(
                toQName(element.getNamespace(), element.getName()), List.copyOf(attributes), List.copyOf(content)));
    }

    private static QName toQName(Namespace namespace, String localName) {
        return new QName(namespace.getURI(), localName, Namespaces.getCanonicalPrefix(namespace));
    }
}
