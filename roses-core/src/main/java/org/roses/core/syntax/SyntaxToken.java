package org.roses.core.syntax;

/** A name, keyword, number or string from a script. The text of a string excludes its quotes. */
public record SyntaxToken(String text, SourcePosition position) {
    /** Returns whether the text equals {@code keyword}, ignoring case. */
    public boolean isKeyword(String keyword) {
        return text.equalsIgnoreCase(keyword);
    }
}
