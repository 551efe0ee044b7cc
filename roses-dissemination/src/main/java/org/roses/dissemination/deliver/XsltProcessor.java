package org.roses.dissemination.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.transform.ErrorListener;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Templates;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXSource;
import javax.xml.transform.stream.StreamResult;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.XMLReader;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Compiles and runs XSLT 1.0 without access to files, the network or Java extensions. It runs in a
 * {@link StylesheetProcess}, so it may use only the JDK.
 */
final class XsltProcessor {
    private static final int MAX_OUTPUT_BYTES = 32 << 20;
    private static final Pattern HTML_START = Pattern.compile("(?i)\\s*(<\\?xml[^>]*>\\s*)?<(!doctype )?html");

    private XsltProcessor() {}

    /**
     * Collects error messages instead of printing them to standard error. The thrown exception usually lacks the first
     * message.
     */
    private static final class CollectingErrorListener implements ErrorListener {
        private final List<String> errorMessages = new ArrayList<>();

        @Override
        public void warning(TransformerException warning) {}

        @Override
        public void error(TransformerException failure) throws TransformerException {
            fatalError(failure);
        }

        @Override
        public void fatalError(TransformerException failure) throws TransformerException {
            errorMessages.add(String.valueOf(failure.getMessage()));
            throw failure;
        }

        String describeFirstError(Throwable fallbackFailure) {
            Throwable rootCause = Stream.iterate(fallbackFailure, Objects::nonNull, Throwable::getCause)
                    .limit(10)
                    .reduce(fallbackFailure, (outer, inner) -> inner);
            String message = errorMessages.isEmpty()
                            || rootCause instanceof SAXException
                            || errorMessages.getFirst().startsWith("Could not compile")
                    ? String.valueOf(rootCause.getMessage())
                    : errorMessages.getFirst();
            return rootCause instanceof SAXParseException parseException
                    ? "line " + parseException.getLineNumber() + ": " + message
                    : message;
        }
    }

    /** @throws TransformerException with the first error as its message */
    static Templates compileTemplates(byte[] text) throws TransformerException {
        CollectingErrorListener errorListener = new CollectingErrorListener();
        try {
            TransformerFactory factory = TransformerFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_STYLESHEET, "");
            factory.setURIResolver(XsltProcessor::rejectExternalDocument);
            factory.setErrorListener(errorListener);
            return factory.newTemplates(createSaxSource(text));
        } catch (TransformerException | RuntimeException | StackOverflowError failure) {
            throw new TransformerException(errorListener.describeFirstError(failure), failure);
        }
    }

    /** @throws TransformerException with the first error as its message */
    static DeliveryPayload transformXml(Templates templates, byte[] xml) throws TransformerException {
        CollectingErrorListener errorListener = new CollectingErrorListener();
        try {
            Transformer transformer = templates.newTransformer();
            transformer.setErrorListener(errorListener);
            transformer.setURIResolver(XsltProcessor::rejectExternalDocument);
            transformer.setOutputProperty(OutputKeys.ENCODING, "UTF-8");
            ByteArrayOutputStream out = createBoundedOutput();
            transformer.transform(createSaxSource(xml), new StreamResult(out));
            return new DeliveryPayload(
                    out.toByteArray(), getMediaType(templates, out.toString(UTF_8)) + "; charset=utf-8");
        } catch (TransformerException | RuntimeException failure) {
            throw new TransformerException(errorListener.describeFirstError(failure), failure);
        } catch (StackOverflowError failure) {
            throw new TransformerException("templates recurse too deeply (stack overflow)", failure);
        }
    }

    /**
     * If the stylesheet declares no output method, the output is HTML if its root element is {@code html} (XSLT 1.0,
     * section 16).
     */
    private static String getMediaType(Templates templates, String output) {
        Properties outputProperties = templates.getOutputProperties();
        String mediaType = String.valueOf(outputProperties.getOrDefault(OutputKeys.MEDIA_TYPE, ""));
        return mediaType.matches("[-\\w.+]+/[-\\w.+]+")
                ? mediaType
                : switch (String.valueOf(outputProperties.get(OutputKeys.METHOD))) {
                    case "text" -> "text/plain";
                    case "html" -> "text/html";
                    default -> HTML_START.matcher(output).lookingAt() ? "text/html" : "application/xml";
                };
    }

    private static javax.xml.transform.Source rejectExternalDocument(String href, String base)
            throws TransformerException {
        throw new TransformerException("a stylesheet may not read other documents");
    }

    private static SAXSource createSaxSource(byte[] xml) {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            XMLReader reader = factory.newSAXParser().getXMLReader();
            // These limits count predefined entities such as &lt;. Without a DOCTYPE no other entity can be declared.
            reader.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
            reader.setProperty("jdk.xml.totalEntitySizeLimit", "0");
            // Extension elements may exceed the JDK's default limits. The feed parser has already bounded them.
            reader.setProperty("jdk.xml.maxElementDepth", "1000");
            reader.setProperty("jdk.xml.elementAttributeLimit", "10000");
            reader.setErrorHandler(new DefaultHandler());
            return new SAXSource(reader, new InputSource(new ByteArrayInputStream(xml)));
        } catch (ParserConfigurationException | SAXException exception) {
            throw new AssertionError("The JDK's SAX parser supports disallow-doctype-decl", exception);
        }
    }

    private static ByteArrayOutputStream createBoundedOutput() {
        return new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (count + length > MAX_OUTPUT_BYTES) {
                    throw new IllegalStateException("the output exceeds 32 MB");
                }
                super.write(bytes, offset, length);
            }
        };
    }
}
