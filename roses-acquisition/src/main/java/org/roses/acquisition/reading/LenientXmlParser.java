package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNullElse;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.StringReader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;
import org.jdom2.Document;
import org.jdom2.JDOMException;
import org.jdom2.UncheckedJDOMFactory;
import org.jdom2.input.StAXStreamBuilder;

/** Parses XML, and repairs it if it is malformed. No DTD is loaded and no declared entity is expanded. */
final class LenientXmlParser {
    private static final XMLInputFactory FACTORY = new WstxInputFactory();

    static {
        FACTORY.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        FACTORY.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        FACTORY.setProperty(XMLInputFactory.IS_COALESCING, true);
        FACTORY.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, DocumentReader.MAX_DEPTH);
        FACTORY.setProperty(WstxInputProperties.P_MAX_ELEMENT_COUNT, (long) DocumentReader.MAX_ELEMENTS);
        FACTORY.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, Integer.MAX_VALUE);
        FACTORY.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    }

    private LenientXmlParser() {}

    static Document parse(String text) {
        try {
            return buildDocument(text);
        } catch (XMLStreamException | JDOMException | IllegalArgumentException parseException) {
            try {
                return buildDocument(XmlRepair.repairXml(text));
            } catch (XMLStreamException | JDOMException | IllegalArgumentException repairException) {
                Throwable cause = requireNonNullElse(repairException.getCause(), repairException);
                throw new FeedParseException(
                        "the document is not well-formed XML: " + MessageExcerpt.of(String.valueOf(cause.getMessage())),
                        repairException);
            }
        }
    }

    private static Document buildDocument(String text) throws XMLStreamException, JDOMException {
        StAXStreamBuilder builder = new StAXStreamBuilder();
        builder.setFactory(new UncheckedJDOMFactory());
        XMLStreamReader reader = FACTORY.createXMLStreamReader(new StringReader(text));
        try {
            return builder.build(reader);
        } finally {
            reader.close();
        }
    }
}
