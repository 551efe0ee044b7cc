package org.roses.core.syntax;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The text of a sequence of statements, and its privileges.
 *
 * <p>Scripts are compared by identity.
 */
public final class Script {
    private final String name;
    private final String text;
    private final Path directory;
    private final Owner owner;
    private int @Nullable [] lineStarts;

    /** The origin of a script, which determines who may change its declarations. */
    public enum Owner {
        /** The operator's script file. A declaration exists for as long as the file contains it. */
        FILE,
        /**
         * Statements sent over HTTP. They are persisted, restricted to one directory, and cannot read environment
         * variables.
         */
        API
    }

    /**
     * @param name the name used in messages
     * @param directory the base directory of relative locations
     */
    public Script(String name, String text, Path directory, Owner owner) {
        this.name = name;
        this.text = (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
        this.directory = directory.toAbsolutePath().normalize();
        this.owner = owner;
    }

    public String getName() {
        return name;
    }

    /** Returns the text with line endings normalized to line feeds. */
    public String getText() {
        return text;
    }

    public Path getDirectory() {
        return directory;
    }

    public Owner getOwner() {
        return owner;
    }

    /** Returns the 1-based number of the line that contains {@code offset}. */
    synchronized int getLineNumber(int offset) {
        if (lineStarts == null) {
            lineStarts = IntStream.rangeClosed(0, text.length())
                    .filter(index -> index == 0 || text.charAt(index - 1) == '\n')
                    .toArray();
        }
        int searchResult = Arrays.binarySearch(lineStarts, offset);
        return searchResult >= 0 ? searchResult + 1 : -searchResult - 1;
    }

    synchronized int getLineStart(int offset) {
        int line = getLineNumber(offset);
        return requireNonNull(lineStarts)[line - 1];
    }
}
