package org.roses.core.item;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javax.xml.namespace.QName;
import org.roses.core.Lists;

/** An element that the feed format itself does not define, kept so that it can be queried and republished. */
public record Extension(QName name, List<Attribute> attributes, List<Markup> content) implements Markup {
    /**
     * The namespace of a JSON Feed extension. Members are represented as nested elements for queries, and the only
     * attribute contains the original JSON.
     */
    public static final String JSON_NAMESPACE = "https://jsonfeed.org/version/1.1";

    /** An attribute of an extension element. */
    public record Attribute(QName name, String value) {}

    @Override
    public String text() {
        return content.size() == 1
                ? content.get(0).text()
                : content.stream().map(Markup::text).collect(joining(" "));
    }

    /** Returns the value of the attribute {@code localName} that has no namespace. */
    public Optional<String> getAttribute(String localName) {
        QName attributeName = new QName(localName);
        return attributes.stream()
                .filter(attribute -> attribute.name().equals(attributeName))
                .map(Attribute::value)
                .findFirst();
    }

    /** Applies {@code mapper} to all text and attribute values, including those of descendants. */
    public Extension mapText(UnaryOperator<String> mapper) {
        return new Extension(
                name,
                Lists.map(attributes, attribute -> new Attribute(attribute.name(), mapper.apply(attribute.value()))),
                Lists.<Markup, Markup>map(
                        content,
                        node -> node instanceof Extension child
                                ? child.mapText(mapper)
                                : new Markup.Text(mapper.apply(node.text()))));
    }

    public List<Extension> getChildren() {
        return content.stream()
                .filter(Extension.class::isInstance)
                .map(Extension.class::cast)
                .toList();
    }

    /** Formats {@code name} with its original prefix, such as {@code itunes:duration}. */
    public static String formatName(QName name) {
        return name.getPrefix().isEmpty() ? name.getLocalPart() : name.getPrefix() + ":" + name.getLocalPart();
    }
}
