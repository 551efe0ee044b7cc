package org.roses.dissemination.render;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;

/** Writes OPML 2.0 subscription lists. */
public final class OpmlWriter {
    public static final String CONTENT_TYPE = "text/x-opml; charset=utf-8";

    private OpmlWriter() {}

    /** One feed. {@code group} is the text of its parent outline, or empty for a top-level feed. */
    public record Outline(String group, String title, String url) {}

    public static void writeDocument(String title, List<Outline> feeds, OutputStream out) throws IOException {
        Map<String, List<Outline>> feedsByGroup =
                feeds.stream().collect(Collectors.groupingBy(Outline::group, TreeMap::new, Collectors.toList()));
        XmlOutput.writeDocument(out, xml -> {
            xml.startElement(new QName("opml"), "version", "2.0").writeNewLine();
            xml.startElement(new QName("head")).writeElement(new QName("title"), title);
            xml.endElement();
            xml.startElement(new QName("body")).writeNewLine();
            for (Map.Entry<String, List<Outline>> group : feedsByGroup.entrySet()) {
                writeGroup(group.getKey(), group.getValue(), xml);
            }
            xml.endElement();
            xml.endElement();
        });
    }

    private static void writeGroup(String group, List<Outline> feeds, XmlOutput xml) throws XMLStreamException {
        QName outline = new QName("outline");
        if (!group.isEmpty()) {
            xml.startElement(outline, "text", group).writeNewLine();
        }
        for (Outline feed : feeds) {
            xml.writeElement(
                    outline, "", "type", "rss", "text", feed.title(), "title", feed.title(), "xmlUrl", feed.url());
        }
        if (!group.isEmpty()) {
            xml.endElement();
        }
    }
}
