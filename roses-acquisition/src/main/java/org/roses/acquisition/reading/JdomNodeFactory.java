package org.roses.acquisition.reading;

import java.util.ArrayList;
import java.util.List;
import org.jdom2.Element;
import org.jdom2.JDOMFactory;
import org.jdom2.Namespace;
import org.jdom2.UncheckedJDOMFactory;

/** Creates JDOM nodes from text that a parser has already validated, without validating each character again. */
final class JdomNodeFactory {
    private static final JDOMFactory FACTORY = new UncheckedJDOMFactory();

    private JdomNodeFactory() {}

    static Element createElement(String name, Namespace namespace) {
        return FACTORY.element(name, namespace);
    }

    /** JDOM's child list is a filtered view, which is slow to iterate. */
    static List<Element> getChildren(Element parent) {
        List<Element> children = new ArrayList<>(parent.getContentSize());
        for (int index = 0; index < parent.getContentSize(); index++) {
            if (parent.getContent(index) instanceof Element child) {
                children.add(child);
            }
        }
        return children;
    }

    static void setAttribute(Element element, String attributeName, String value) {
        element.setAttribute(FACTORY.attribute(attributeName, value));
    }

    static Element appendText(Element element, String text) {
        return element.addContent(FACTORY.text(text));
    }
}
