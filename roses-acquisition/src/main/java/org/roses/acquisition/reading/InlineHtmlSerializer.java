package org.roses.acquisition.reading;

import java.util.Locale;
import java.util.Set;
import org.jdom2.Attribute;
import org.jdom2.Content;
import org.jdom2.Element;
import org.jdom2.Namespace;
import org.jdom2.Text;
import org.roses.core.text.HtmlSanitizer;

/** Serializes the XML elements inside a title or body as HTML. */
final class InlineHtmlSerializer {
    // Omits HTML's link and source, because RSS and Atom have non-empty elements with those names.
    private static final Set<String> VOID_ELEMENTS =
            Set.of("area", "base", "br", "col", "embed", "hr", "img", "input", "meta", "param", "wbr");

    private InlineHtmlSerializer() {}

    static boolean isVoidElement(String name) {
        return VOID_ELEMENTS.contains(name.toLowerCase(Locale.ROOT));
    }

    /**
     * Serializes the content of {@code element}.
     *
     * @param textIsHtml whether the element's direct text is escaped HTML, as in RSS, rather than plain text
     */
    static String serializeContent(Element element, boolean textIsHtml, LinkResolver linkResolver) {
        StringBuilder html = new StringBuilder();
        appendContent(element, textIsHtml, linkResolver, html);
        return html.toString();
    }

    /**
     * Returns the resolver that applies inside {@code element}: {@code parentResolver} with the element's
     * {@code xml:base}, if any.
     */
    static LinkResolver applyXmlBase(Element element, LinkResolver parentResolver) {
        String xmlBase = element.getAttributeValue("base", Namespace.XML_NAMESPACE);
        return xmlBase == null ? parentResolver : parentResolver.withXmlBase(xmlBase);
    }

    private static void appendContent(
            Element element, boolean textIsHtml, LinkResolver linkResolver, StringBuilder html) {
        for (Content content : element.getContent()) {
            if (content instanceof Text text) {
                html.append(textIsHtml ? text.getText() : escapeHtml(text.getText()));
            } else if (content instanceof Element child) {
                appendElement(child, applyXmlBase(child, linkResolver), html);
            }
        }
    }

    private static void appendElement(Element element, LinkResolver linkResolver, StringBuilder html) {
        html.append('<').append(element.getName());
        for (Attribute attribute : element.getAttributes()) {
            String name = attribute.getName();
            String value = linkResolver.hasXmlBase() && HtmlSanitizer.isUrlAttribute(name)
                    ? HtmlSanitizer.resolveUrlAttribute(
                                    element.getName(), name, attribute.getValue(), linkResolver::resolveLink)
                            .orElse("")
                    : attribute.getValue();
            if (!attribute.getNamespace().equals(Namespace.XML_NAMESPACE)) {
                html.append(' ')
                        .append(name)
                        .append("=\"")
                        .append(escapeHtml(value))
                        .append('"');
            }
        }
        html.append('>');
        if (!isVoidElement(element.getName())) {
            appendContent(element, false, linkResolver, html);
            html.append("</").append(element.getName()).append('>');
        }
    }

    private static String escapeHtml(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
