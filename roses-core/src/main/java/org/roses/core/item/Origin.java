package org.roses.core.item;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.namespace.QName;
import org.roses.core.text.Body;
import org.roses.core.text.VisibleText;

/**
 * The title and website of an item's source.
 *
 * @param link the website URL, never the source URL, which may be secret
 */
public record Origin(String title, String link) {
    private static final QName RSS_SOURCE = new QName("source");
    private static final QName ATOM_SOURCE = new QName("http://www.w3.org/2005/Atom", "source");

    public static boolean isSourceElement(Extension extension) {
        return extension.name().equals(RSS_SOURCE) || extension.name().equals(ATOM_SOURCE);
    }

    /** Parses an RSS or Atom {@code source} element. Returns empty if it has neither a title nor a URL. */
    public static Optional<Origin> parseSourceElement(Extension source) {
        String title = source.getChildren().isEmpty()
                ? source.text()
                : getChildren(source, "title").map(Extension::text).findFirst().orElse("");
        String link = Stream.of(
                        source.getAttribute("url").stream(),
                        getChildren(source, "link")
                                .filter(child -> child.getAttribute("rel")
                                        .orElse("alternate")
                                        .equals("alternate"))
                                .flatMap(child -> child.getAttribute("href").stream()),
                        getChildren(source, "id").map(id -> id.text().strip()))
                .flatMap(urls -> urls)
                .filter(url -> url.regionMatches(true, 0, "http", 0, 4))
                .findFirst()
                .orElse("");
        return Optional.of(new Origin(VisibleText.ofMixed(title), link))
                .filter(origin -> !origin.title.isEmpty() || !link.isEmpty());
    }

    /** Returns the RSS {@code source} element that {@link #parseSourceElement} maps back to this origin. */
    public Extension toSourceElement() {
        return new Extension(
                RSS_SOURCE,
                List.of(new Extension.Attribute(new QName("url"), link)),
                List.of(new Markup.Text(Body.ofText(title).html())));
    }

    private static Stream<Extension> getChildren(Extension parent, String localName) {
        return parent.getChildren().stream()
                .filter(child -> child.name().getLocalPart().equals(localName));
    }
}
