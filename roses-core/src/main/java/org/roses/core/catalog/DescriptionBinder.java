package org.roses.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.language.OpenSearchConverter;
import org.roses.core.language.SsdlDescriptionParser;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.SpellingSuggester;

/**
 * Loads the source description named by {@code register search}, from a file or else from the built-in descriptions.
 */
final class DescriptionBinder {
    private static final List<String> BUILT_IN_NAMES = List.of("arxiv", "hnrss", "mastodon", "wordpress");
    private static final Pattern NAME_AND_SITE_PATTERN = Pattern.compile("(?is)(.*?)\\s+(https?://\\S+)\\s*");
    private static final int MAX_FILE_BYTES = 1 << 16;

    private final LocationBinder locationBinder;
    private final DiagnosticCollector diagnostics;

    DescriptionBinder(LocationBinder locationBinder, DiagnosticCollector diagnostics) {
        this.locationBinder = locationBinder;
        this.diagnostics = diagnostics;
    }

    /** Returns empty if a diagnostic was reported. */
    Optional<SourceCapabilities> bindDescription(SyntaxToken token) {
        Matcher matcher = NAME_AND_SITE_PATTERN.matcher(token.text());
        Optional<String> siteUrl = matcher.matches() ? Optional.of(matcher.group(2)) : Optional.empty();
        String name = siteUrl.isPresent() ? matcher.group(1) : token.text();
        if (!(locationBinder.bindLocation(new SyntaxToken(name, token.position())) instanceof Location.File file)) {
            diagnostics.add(
                    token,
                    "A search source is given by a description in a file, or by one of these names: "
                            + String.join(", ", BUILT_IN_NAMES) + ".");
            return Optional.empty();
        }
        String builtInName = name.toLowerCase(Locale.ROOT).replaceFirst("\\.ssdl$", "");
        boolean isUserFile = Files.isRegularFile(file.path()) || !BUILT_IN_NAMES.contains(builtInName);
        boolean isUserSsdl = false;
        try (InputStream input = isUserFile
                ? Files.newInputStream(file.path())
                : requireNonNull(SourceCapabilities.class.getResourceAsStream(builtInName + ".ssdl"))) {
            String text = readUtf8(input);
            isUserSsdl = isUserFile && !OpenSearchConverter.isOpenSearchDocument(text);
            Script script = token.position().script();
            return Optional.of(SsdlDescriptionParser.parse(
                    new Script(
                            file.toString(),
                            OpenSearchConverter.isOpenSearchDocument(text) ? OpenSearchConverter.toSsdl(text) : text,
                            script.getDirectory(),
                            script.getOwner()),
                    siteUrl));
        } catch (CharacterCodingException exception) {
            diagnostics.add(token, "This description is not valid UTF-8. Save it in that encoding.");
        } catch (IOException exception) {
            diagnostics.add(
                    token,
                    "This description cannot be read: " + RosesException.getReason(exception) + "."
                            + SpellingSuggester.formatSuggestion(builtInName, BUILT_IN_NAMES.stream()));
        } catch (ScriptException exception) {
            for (Diagnostic diagnostic : exception.getDiagnostics()) {
                // Diagnostics for a statement sent over HTTP must have positions in that statement.
                boolean reportInDescription =
                        isUserSsdl && token.position().script().getOwner() == Script.Owner.FILE;
                diagnostics.add(
                        reportInDescription ? diagnostic.position() : token.position(),
                        (isUserSsdl && !reportInDescription ? diagnostic.position() + ": " : "")
                                + diagnostic.message());
            }
        } catch (RosesException exception) {
            diagnostics.add(token, "This description cannot be used. " + RosesException.formatMessage(exception));
        }
        return Optional.empty();
    }

    private static String readUtf8(InputStream stream) throws IOException {
        byte[] bytes = stream.readNBytes(MAX_FILE_BYTES + 1);
        if (bytes.length > MAX_FILE_BYTES) {
            throw new RosesException("The file exceeds the size limit of 64 KB.");
        }
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    }
}
