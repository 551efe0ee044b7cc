package org.roses.core.item;

/** The content of an extension element: text and child elements, in document order. */
public sealed interface Markup permits Markup.Text, Extension {
    /** Returns the text content, including that of descendants. */
    String text();

    /** A text node. */
    record Text(String text) implements Markup {}
}
