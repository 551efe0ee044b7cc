package org.roses.acquisition.reading;

import org.roses.core.text.VisibleText;

/** Collapses and truncates a publisher's text for quoting in a one-line message. */
final class MessageExcerpt {
    private static final int MAX_LENGTH = 60;

    private MessageExcerpt() {}

    static String of(String text) {
        String line = VisibleText.collapseWhitespace(text);
        return line.length() <= MAX_LENGTH ? line : line.substring(0, MAX_LENGTH) + "…";
    }
}
