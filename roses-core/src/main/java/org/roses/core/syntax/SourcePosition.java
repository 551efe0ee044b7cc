package org.roses.core.syntax;

/** A position in a script, as an offset in its text. */
public record SourcePosition(Script script, int offset) {
    /** Returns the 1-based line number. */
    public int getLine() {
        return script.getLineNumber(offset);
    }

    /** Returns the 1-based column, in code points. */
    public int getColumn() {
        return script.getText().codePointCount(script.getLineStart(offset), offset) + 1;
    }

    @Override
    public String toString() {
        return script.getName() + ":" + getLine() + ":" + getColumn();
    }
}
