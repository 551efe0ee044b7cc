package org.roses.core.syntax;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One error in a script. */
public record Diagnostic(SourcePosition position, String message) {
    private static final int MAX_CONTEXT_LENGTH = 100;
    private static final int MAX_LOOKBEHIND = 2_000;

    // These patterns run on text that failed to parse, so they prefer redacting too much to too little.
    private static final Pattern URL_PATTERN =
            Pattern.compile("://([^/\\s]*@)?[\\w.:\\[\\]-]*+(\\S*?)[\"'”’]?;?(?=\\s|$)");
    private static final Pattern HEADER_OPTIONS =
            Pattern.compile("(?is)\\bheader\\b.*?(?=\\b(?:register|create|subscribe|drop)\\s|\\z)");
    private static final Pattern STRING_LITERAL = Pattern.compile("\"([^\"\\n]*)\"?|'([^'\\n]*)'?|[“„‘]([^“”’\\n]*)");

    /**
     * Formats the position and the message, followed by the source line and a caret under the position. Possible
     * secrets are replaced by asterisks: all of a URL except its host, and the strings of a header option.
     */
    public String render() {
        String text = position.script().getText();
        int offset = Math.max(0, position.offset() - MAX_LOOKBEHIND);
        String excerpt = redactSecrets(
                text.substring(offset, Math.min(text.length(), position.offset() + MAX_CONTEXT_LENGTH + 1)));
        int caretIndex = position.offset() - offset;
        int lineStart = excerpt.lastIndexOf('\n', caretIndex - 1) + 1;
        int lineEnd = excerpt.indexOf('\n', caretIndex) < 0 ? excerpt.length() : excerpt.indexOf('\n', caretIndex);
        String prefix = caretIndex - lineStart > MAX_CONTEXT_LENGTH
                ? "…" + excerpt.substring(caretIndex - MAX_CONTEXT_LENGTH, caretIndex)
                : excerpt.substring(lineStart, caretIndex);
        String suffix = lineEnd - caretIndex > MAX_CONTEXT_LENGTH
                ? excerpt.substring(caretIndex, caretIndex + MAX_CONTEXT_LENGTH) + "…"
                : excerpt.substring(caretIndex, lineEnd);
        String indent = " ".repeat(prefix.codePointCount(0, prefix.length()));
        return position + ": " + replaceControlChars(message) + "\n  " + replaceControlChars(prefix + suffix) + "\n  "
                + indent + "^";
    }

    private static String replaceControlChars(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }

    private static String redactSecrets(String text) {
        char[] redacted = text.toCharArray();
        redactGroups(URL_PATTERN.matcher(text), redacted);
        HEADER_OPTIONS
                .matcher(text)
                .results()
                .forEach(options ->
                        redactGroups(STRING_LITERAL.matcher(text).region(options.start(), options.end()), redacted));
        return new String(redacted);
    }

    private static void redactGroups(Matcher matcher, char[] redacted) {
        while (matcher.find()) {
            for (int group = 1; group <= matcher.groupCount(); group++) {
                if (matcher.start(group) >= 0) {
                    Arrays.fill(redacted, matcher.start(group), matcher.end(group), '*');
                }
            }
        }
    }
}
