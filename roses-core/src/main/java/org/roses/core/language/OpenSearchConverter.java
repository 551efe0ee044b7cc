package org.roses.core.language;

import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.roses.core.RosesException;
import org.roses.core.text.Literals;

/** Converts an OpenSearch 1.1 description document to SSDL. */
public final class OpenSearchConverter {
    private static final Pattern PARAMETER = Pattern.compile("\\{([^{}?]*)(\\??)}");
    private static final Pattern FEED_TYPE =
            Pattern.compile("(?is)\\s*application/(?:atom\\+xml|rss\\+xml|feed\\+json).*");

    private OpenSearchConverter() {}

    public static boolean isOpenSearchDocument(String text) {
        return Pattern.compile("(?s)[\\s\\uFEFF]*<(?:\\?xml|!|(?:\\w+:)?OpenSearchDescription\\b)")
                .matcher(text)
                .lookingAt();
    }

    /** OpenSearch does not specify how search terms combine, but every interpretation matches at least the phrase. */
    public static String toSsdl(String document) {
        Map<String, String> attributes = findFeedUrlAttributes(document);
        String template = attributes.getOrDefault("template", "");
        boolean pagedByIndex = template.contains("{startIndex");
        String firstIndex = attributes
                .getOrDefault(pagedByIndex ? "indexOffset" : "pageOffset", "1")
                .strip();
        String urlTemplate = PARAMETER.matcher(template).replaceAll(parameter -> switch (parameter.group(1)) {
            case "searchTerms" -> "{query}";
            case "startIndex" -> "{start}";
            case "startPage" ->
                pagedByIndex
                        ? (parameter.group(2).isEmpty()
                                ? attributes.getOrDefault("pageOffset", "1").replaceAll("\\D", "")
                                : "")
                        : "{page}";
            case "count" -> "100";
            case "language" -> "*";
            case "inputEncoding", "outputEncoding" -> "UTF-8";
            default -> {
                if (parameter.group(2).isEmpty()) {
                    throw new RosesException("The OpenSearch URL template requires a value for " + parameter.group()
                            + ". Describe it in SSDL instead.");
                }
                yield "";
            }
        });
        if (!firstIndex.matches("\\d{1,9}")) {
            throw new RosesException("The OpenSearch indexOffset or pageOffset is not an integer.");
        }
        return "endpoint " + Literals.quoteString(urlTemplate) + ";\npaging from " + firstIndex
                + ";\nmatches loosely;\n<query> ::= item contains $ => \"{1}\";\n";
    }

    private static Map<String, String> findFeedUrlAttributes(String document) {
        XMLInputFactory factory = XMLInputFactory.newFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        try {
            XMLStreamReader reader = factory.createXMLStreamReader(
                    new StringReader(document.replace("\uFEFF", "").strip()));
            while (reader.hasNext()) {
                if (reader.next() == XMLStreamReader.START_ELEMENT
                        && reader.getLocalName().equals("Url")) {
                    Map<String, String> attributes = new HashMap<>();
                    for (int index = 0; index < reader.getAttributeCount(); index++) {
                        attributes.put(reader.getAttributeLocalName(index), reader.getAttributeValue(index));
                    }
                    if (FEED_TYPE.matcher(attributes.getOrDefault("type", "")).matches()
                            && attributes.getOrDefault("rel", "").matches("\\s*|(?s).*\\bresults\\b.*")
                            && attributes.getOrDefault("method", "get").equalsIgnoreCase("get")) {
                        return attributes;
                    }
                }
            }
        } catch (XMLStreamException exception) {
            throw new RosesException(
                    "The OpenSearch document is not well-formed XML"
                            + (exception.getLocation() == null
                                    ? "."
                                    : ", at line " + exception.getLocation().getLineNumber() + "."),
                    exception);
        }
        throw new RosesException("The OpenSearch document has no <Url> that returns Atom, RSS or JSON Feed by GET.");
    }
}
