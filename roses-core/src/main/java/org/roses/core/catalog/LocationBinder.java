package org.roses.core.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.SyntaxToken;

/** Parses the URLs and file paths of a script. */
final class LocationBinder {
    private static final Pattern SCHEME_PATTERN = Pattern.compile("(?s)\\s*([a-zA-Z][a-zA-Z0-9+.-]+)://.*");

    private final DiagnosticCollector diagnostics;
    private final Map<Script, Map<String, Location>> cache = new HashMap<>();

    LocationBinder(DiagnosticCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    /** Returns the location. After reporting a diagnostic, returns a placeholder that is never fetched. */
    Location bindLocation(SyntaxToken token) {
        Map<String, Location> scriptCache =
                cache.computeIfAbsent(token.position().script(), key -> new HashMap<>());
        Location location = scriptCache.get(token.text());
        if (location == null) {
            try {
                location = parseLocation(token.text(), token.position().script());
                scriptCache.put(token.text(), location);
            } catch (RosesException exception) {
                diagnostics.add(token, RosesException.formatMessage(exception));
                location = new Location.Remote(token.text(), "");
            }
        }
        return location;
    }

    private static Location parseLocation(String text, Script script) {
        Matcher schemeMatcher = SCHEME_PATTERN.matcher(text);
        if (!schemeMatcher.matches()) {
            return resolveFile(text, script);
        }
        if (!schemeMatcher.group(1).matches("(?i)https?")) {
            throw new RosesException(
                    "A URL starts with http:// or https://. Specify a file by its path, without a scheme.");
        }
        return Location.Remote.parse(text).orElseThrow(() -> new RosesException("This is not a valid URL."));
    }

    private static Location resolveFile(String text, Script script) {
        if (text.isBlank()) {
            throw new RosesException("A location cannot be empty.");
        }
        return Location.File.of(
                script.getDirectory(),
                text,
                Optional.of(script.getDirectory()).filter(root -> script.getOwner() == Script.Owner.API));
    }
}
