package org.roses.dissemination.render;

import com.ctc.wstx.stax.WstxOutputFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import javax.xml.XMLConstants;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.roses.core.item.Extension;
import org.roses.core.item.Markup;
import org.roses.core.search.PendingLookup;

/** Writes XML that is well-formed for any input text, with each namespace prefix bound where it is first used. */
final class XmlOutput {
    static final String ATOM_NAMESPACE = "http://www.w3.org/2005/Atom";

    private static final XMLOutputFactory FACTORY = new WstxOutputFactory();

    static {
        FACTORY.setProperty(XMLOutputFactory.IS_REPAIRING_NAMESPACES, true);
    }

    private final XMLStreamWriter writer;

    /** Writes the root element. */
    interface RootWriter {
        void writeRoot(XmlOutput xml) throws XMLStreamException;
    }

    private XmlOutput(XMLStreamWriter writer) {
        this.writer = writer;
    }

    static void writeDocument(OutputStream out, RootWriter rootWriter) throws IOException {
        try {
            XmlOutput xml = new XmlOutput(FACTORY.createXMLStreamWriter(out, "UTF-8"));
            xml.writer.writeStartDocument("UTF-8", "1.0");
            xml.writeNewLine();
            rootWriter.writeRoot(xml);
            xml.writer.close();
        } catch (XMLStreamException failure) {
            throw failure.getCause() instanceof IOException cause ? cause : new IOException(failure);
        }
    }

    /**
     * Starts an element. {@code attributes} alternates names and values. Attributes with an empty value are omitted.
     */
    XmlOutput startElement(QName name, String... attributes) throws XMLStreamException {
        writer.writeStartElement(name.getPrefix(), name.getLocalPart(), name.getNamespaceURI());
        for (int index = 0; index < attributes.length; index += 2) {
            if (!attributes[index + 1].isEmpty()) {
                writer.writeAttribute(attributes[index], removeIllegalCharacters(attributes[index + 1]));
            }
        }
        return this;
    }

    /** Binds a prefix on the current element, to avoid binding it on many descendants. */
    XmlOutput bindNamespace(QName name) throws XMLStreamException {
        writer.writeNamespace(name.getPrefix(), name.getNamespaceURI());
        return this;
    }

    /** Binds the namespaces of {@code page} that belong on the root element. */
    XmlOutput bindRootNamespaces(FeedPage page) throws XMLStreamException {
        NavigableMap<String, QName> namesByPrefix = new TreeMap<>();
        PageSummary.collectRootNamespaces(page.metadata().extensions(), namesByPrefix);
        page.summary().rootNamespaces().forEach(namesByPrefix::putIfAbsent);
        for (QName name : namesByPrefix.values()) {
            bindNamespace(name);
        }
        return this;
    }

    XmlOutput writeLanguage(String languageTag) throws XMLStreamException {
        if (!languageTag.isEmpty()) {
            writer.writeAttribute("xml", XMLConstants.XML_NS_URI, "lang", languageTag);
        }
        return this;
    }

    void writeNewLine() throws XMLStreamException {
        writer.writeCharacters("\n");
    }

    void endElement() throws XMLStreamException {
        writer.writeEndElement();
        writeNewLine();
    }

    void writeElement(QName name, String text, String... attributes) throws XMLStreamException {
        startElement(name, attributes);
        if (!text.isEmpty()) {
            writer.writeCharacters(removeIllegalCharacters(text));
        }
        endElement();
    }

    void writeElementIfNotEmpty(QName name, String text, String... attributes) throws XMLStreamException {
        if (!text.isEmpty()) {
            writeElement(name, text, attributes);
        }
    }

    /** Writes the paging links (RFC 5005, section 3) and the hub link. */
    void writeLinks(QName linkName, FeedPage.Links links, OutputFormat format) throws XMLStreamException {
        List<String> relations =
                List.of("self", links.self(), "first", links.first(), "next", links.next(), "hub", links.hub());
        for (int index = 0; index < relations.size(); index += 2) {
            if (!relations.get(index + 1).isEmpty()) {
                writeElement(
                        linkName,
                        "",
                        "rel",
                        relations.get(index),
                        "href",
                        relations.get(index + 1),
                        "type",
                        relations.get(index).equals("hub") ? "" : format.getMediaType());
            }
        }
    }

    /** Writes the XML extensions that {@code filter} accepts. JSON extensions are skipped. */
    void writeExtensions(List<Extension> extensions, Predicate<Extension> filter) throws XMLStreamException {
        for (Extension extension : extensions) {
            if (!extension.name().getNamespaceURI().equals(Extension.JSON_NAMESPACE)
                    && !extension.name().equals(PendingLookup.ELEMENT_NAME)
                    && filter.test(extension)) {
                writeExtension(extension);
                writeNewLine();
            }
        }
    }

    private void writeExtension(Extension extension) throws XMLStreamException {
        startElement(extension.name());
        for (Extension.Attribute attribute : extension.attributes()) {
            QName name = attribute.name();
            writer.writeAttribute(
                    name.getPrefix(),
                    name.getNamespaceURI(),
                    name.getLocalPart(),
                    removeIllegalCharacters(attribute.value()));
        }
        for (Markup node : extension.content()) {
            if (node instanceof Extension child) {
                writeExtension(child);
            } else {
                writer.writeCharacters(removeIllegalCharacters(node.text()));
            }
        }
        writer.writeEndElement();
    }

    /** Returns {@code text} without the characters that XML 1.0 cannot represent (section 2.2). */
    private static String removeIllegalCharacters(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (!isLegalCharacter(text.charAt(index))) {
                return text.codePoints()
                        .filter(XmlOutput::isLegalCharacter)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString();
            }
        }
        return text;
    }

    private static boolean isLegalCharacter(int codePoint) {
        if (codePoint < Character.MIN_SURROGATE) {
            return codePoint >= ' ' || codePoint == '\n' || codePoint == '\t' || codePoint == '\r';
        }
        return codePoint > Character.MAX_SURROGATE && codePoint != 0xFFFE && codePoint != 0xFFFF;
    }
}
