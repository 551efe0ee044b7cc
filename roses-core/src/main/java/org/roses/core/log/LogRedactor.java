package org.roses.core.log;

import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts arbitrary text to a single line without secrets or control characters. Runs in linear time. */
final class LogRedactor {
    private static final String REDACTED = "[redacted]";

    /** Everything after the scheme, up to white space. The separator may be JSON-escaped or percent-encoded. */
    private static final Pattern URL = Pattern.compile("(?i)(?::(?:\\\\?/){2}|%3A%2F%2F)(\\S++)");

    /** Group 1 is the host and port. It does not match if a password contains a slash, which hides the whole URL. */
    private static final Pattern AUTHORITY =
            Pattern.compile("(?i)(?:[^/?#]*@)?+((?:[\\p{L}\\p{N}._-]++|\\[[\\w:.]++])(?::\\d++)?+)(?![:@]|%3A|%40)");

    private static final String TRAILING_PUNCTUATION = ".,;:)]}>'\"";

    /** Each match is replaced by its group 1 and {@link #REDACTED}. */
    private static final Pattern[] SECRETS = {
        // Netty prints an HTTP message as its start line, followed by one line for each header.
        Pattern.compile("(?s)\\b([A-Z]{3,7} )\\S++ HTTP/1\\.[01]\\b.*"),
        Pattern.compile("(?s)\\b(HTTP/1\\.[01] \\d{3})[^\\n]{0,100}+\\n.*"),
        Pattern.compile("(?i)((?:authorization|cookie)[:=] ?).*"),
        Pattern.compile("(?i)((?:key|token|secret|password|\\buri)(?:=|%3D))(?:\"[^\"]*+\"?|\\S++)"),
        // The path of a WebSub callback ends with its token.
        Pattern.compile("(?<!\\S)(/websub/)\\S++"),
        // Kafka quotes a fragment of a malformed sasl.jaas.config.
        Pattern.compile("(Value not specified for key |Invalid login module control flag ).*")
    };

    private static final Pattern LINE_BREAKS = Pattern.compile("[\\t\\v]++");

    /** Control characters, which include ESC and CSI, and the characters that reorder bidirectional text. */
    private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

    private LogRedactor() {}

    static String redactText(String text) {
        String redacted = URL.matcher(text).replaceAll(url -> Matcher.quoteReplacement(reduceUrl(url.group(1))));
        for (Pattern secret : SECRETS) {
            redacted = secret.matcher(redacted).replaceAll("$1" + REDACTED);
        }
        return CONTROL_CHARACTER
                .matcher(LINE_BREAKS.matcher(redacted).replaceAll(" "))
                .replaceAll(LogRedactor::escapeCharacter);
    }

    /** Keeps the host and port of {@code schemeSpecificPart}, and the punctuation of the surrounding sentence. */
    private static String reduceUrl(String schemeSpecificPart) {
        int end = schemeSpecificPart.length();
        while (end > 0 && TRAILING_PUNCTUATION.indexOf(schemeSpecificPart.charAt(end - 1)) >= 0) {
            end--;
        }
        boolean endsWithIpv6Address = schemeSpecificPart.startsWith("[") && schemeSpecificPart.indexOf(']') == end;
        end += endsWithIpv6Address ? 1 : 0;
        Matcher authority = AUTHORITY.matcher(schemeSpecificPart).region(0, end);
        return "://" + (authority.lookingAt() ? authority.group(1) : "") + schemeSpecificPart.substring(end);
    }

    private static String escapeCharacter(MatchResult character) {
        return "\\\\u" + HexFormat.of().toHexDigits(character.group().charAt(0));
    }
}
