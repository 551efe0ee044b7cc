package org.roses.core.web;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A path with placeholders. {@code {name}} matches one non-empty segment, and a final {@code {name...}} matches the
 * rest of the path, which may be empty. Matching allocates no memory and runs no regular expression.
 */
public final class PathPattern {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)(?:\\.\\.\\.)?}");

    private final String text;
    private final List<String> parameterNames;
    // The text before, between and after the placeholders: one element more than parameterNames.
    private final String[] literals;
    private final int wildcardIndex;

    public PathPattern(String text) {
        this.text = text;
        this.parameterNames =
                PLACEHOLDER.matcher(text).results().map(match -> match.group(1)).toList();
        this.literals = PLACEHOLDER.split(text, -1);
        this.wildcardIndex = text.endsWith("...}") ? parameterNames.size() - 1 : -1;
    }

    boolean matches(String path) {
        return findOffset(path, parameterNames.size()) == path.length();
    }

    /** Returns the value of the placeholder {@code name} in {@code path}, which must match this pattern. */
    public String getParameter(String path, String name) {
        int index = parameterNames.indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException("The path pattern " + text + " has no parameter '" + name + "'.");
        }
        int start = findOffset(path, index);
        return path.substring(start, findParameterEnd(path, index, start));
    }

    /** Returns the offset in {@code path} that follows {@code literals[lastIndex]}, or -1 after a mismatch. */
    private int findOffset(String path, int lastIndex) {
        int offset = 0;
        for (int index = 0; offset >= 0 && path.startsWith(literals[index], offset); index++) {
            offset += literals[index].length();
            if (index == lastIndex) {
                return offset;
            }
            offset = findParameterEnd(path, index, offset);
        }
        return -1;
    }

    /** Returns -1 if the segment at {@code start} is empty. */
    private int findParameterEnd(String path, int index, int start) {
        if (index == wildcardIndex) {
            return path.length();
        }
        int slashOffset = path.indexOf('/', start);
        int end = slashOffset < 0 ? path.length() : slashOffset;
        return end == start ? -1 : end;
    }

    @Override
    public String toString() {
        return text;
    }
}
