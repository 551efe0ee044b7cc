package org.roses.core.syntax;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Collects the errors of one statement batch, so that they are reported together. Thread-safe. */
public final class DiagnosticCollector {
    private final List<Diagnostic> diagnostics = new ArrayList<>();

    public synchronized void add(SourcePosition position, String message) {
        diagnostics.add(new Diagnostic(position, message));
    }

    public void add(SyntaxToken token, String message) {
        add(token.position(), message);
    }

    /** Throws a {@link ScriptException} with the diagnostics in source order, if there are any. */
    public synchronized void throwIfAny() {
        if (!diagnostics.isEmpty()) {
            throw new ScriptException(diagnostics.stream()
                    .distinct()
                    .sorted(Comparator.comparing(
                            Diagnostic::position,
                            Comparator.comparing((SourcePosition position) ->
                                            position.script().getName())
                                    .thenComparingInt(SourcePosition::offset)))
                    .toList());
        }
    }
}
