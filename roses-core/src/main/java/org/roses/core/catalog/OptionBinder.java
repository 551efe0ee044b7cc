package org.roses.core.catalog;

import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.roses.core.algebra.Location;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.source.SourceOptions;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.Durations;
import org.roses.core.text.SpellingSuggester;

/** Validates and binds the options of a {@code register} statement. */
final class OptionBinder {
    private static final Pattern HEADER_NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
    private static final Pattern HEADER_VALUE = Pattern.compile("[\\t\\x20-\\x7E]*");
    private static final Set<String> CONNECTION_HEADERS =
            Set.of("host", "connection", "content-length", "transfer-encoding", "upgrade", "accept-encoding");

    private final Map<String, String> environment;
    private final DiagnosticCollector diagnostics;

    OptionBinder(Map<String, String> environment, DiagnosticCollector diagnostics) {
        this.environment = environment;
        this.diagnostics = diagnostics;
    }

    SourceOptions bindOptions(
            List<Statement.Option> options, Location location, Optional<SourceCapabilities> capabilities) {
        Optional<Duration> pollInterval =
                capabilities.flatMap(search -> search.getEndpoint().defaultPollInterval());
        Optional<Charset> encoding = Optional.empty();
        SourceOptions.Identity identity = SourceOptions.Identity.ID;
        Map<String, String> headers = new LinkedHashMap<>();
        Set<String> seenOptions = new HashSet<>();
        for (Statement.Option option : options) {
            String keyword = option.keyword().text().toLowerCase(Locale.ROOT);
            List<SyntaxToken> tokens = option.arguments();
            String optionKey =
                    keyword.equals("header") ? "header " + tokens.get(0).text().toLowerCase(Locale.ROOT) : keyword;
            if (!seenOptions.add(optionKey)) {
                diagnostics.add(option.keyword(), "'" + optionKey + "' is given twice.");
            }
            switch (keyword) {
                case "every" -> pollInterval = bindInterval(tokens.get(0), tokens.get(1), diagnostics);
                case "encoding" -> encoding = bindCharset(tokens.get(0));
                case "identity" ->
                    identity =
                            SourceOptions.Identity.valueOf(tokens.get(0).text().toUpperCase(Locale.ROOT));
                case "header" -> headers.put(bindHeaderName(tokens.get(0), location), bindHeaderValue(tokens));
                default -> {
                    if (capabilities.isEmpty()) {
                        diagnostics.add(option.keyword(), "Only a search source can be registered 'with lookups'.");
                    }
                }
            }
        }
        return new SourceOptions(
                pollInterval,
                encoding,
                identity,
                Collections.unmodifiableMap(headers),
                capabilities,
                seenOptions.contains("with"));
    }

    static Optional<Duration> bindInterval(SyntaxToken count, SyntaxToken unit, DiagnosticCollector diagnostics) {
        Optional<Duration> interval =
                Durations.parse(count.text() + " " + unit.text()).filter(duration -> !duration.isZero());
        if (interval.isEmpty()) {
            diagnostics.add(count, "An interval is between 1 second and 1000 years.");
        }
        return interval;
    }

    private Optional<Charset> bindCharset(SyntaxToken name) {
        try {
            return Optional.of(Charset.forName(name.text()));
        } catch (IllegalArgumentException exception) {
            String suggestion =
                    SpellingSuggester.formatSuggestion(name.text(), Charset.availableCharsets().keySet().stream());
            diagnostics.add(name, "No encoding is named '" + name.text() + "'." + suggestion);
            return Optional.empty();
        }
    }

    private String bindHeaderName(SyntaxToken name, Location location) {
        if (location instanceof Location.File) {
            diagnostics.add(name, "A file has no headers.");
        } else if (!HEADER_NAME.matcher(name.text()).matches()) {
            diagnostics.add(name, "This is not a valid name for a header.");
        } else if (CONNECTION_HEADERS.contains(name.text().toLowerCase(Locale.ROOT))) {
            diagnostics.add(name, "The header '" + name.text() + "' is reserved: ROSES sets it.");
        }
        return name.text();
    }

    private String bindHeaderValue(List<SyntaxToken> tokens) {
        SyntaxToken valueToken = tokens.getLast();
        String value =
                (tokens.size() == 3 ? readEnvironmentVariable(tokens.get(1), valueToken) : valueToken.text()).strip();
        if (!HEADER_VALUE.matcher(value).matches()) {
            diagnostics.add(valueToken, "A header value can contain only printable ASCII characters.");
        }
        return value;
    }

    private String readEnvironmentVariable(SyntaxToken keyword, SyntaxToken variable) {
        if (keyword.position().script().getOwner() == Script.Owner.API) {
            diagnostics.add(keyword, "Statements sent over HTTP cannot use 'env'.");
            return "";
        }
        if (!environment.containsKey(variable.text())) {
            diagnostics.add(variable, "The environment variable " + variable.text() + " is not set.");
        }
        return environment.getOrDefault(variable.text(), "");
    }
}
