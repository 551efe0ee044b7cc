package org.roses.core.syntax;

import java.util.List;
import org.roses.core.RosesException;

/** Thrown when statements are rejected. No change has been applied. */
public final class ScriptException extends RosesException {
    private static final long serialVersionUID = 1L;

    private final transient List<Diagnostic> diagnostics;

    public ScriptException(List<Diagnostic> diagnostics) {
        super(diagnostics.get(0).position() + ": " + diagnostics.get(0).message());
        this.diagnostics = diagnostics;
    }

    public List<Diagnostic> getDiagnostics() {
        return diagnostics;
    }
}
