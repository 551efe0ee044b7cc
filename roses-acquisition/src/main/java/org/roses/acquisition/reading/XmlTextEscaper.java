package org.roses.acquisition.reading;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.nodes.Entities;
import org.jsoup.parser.Parser;

/** Escapes the text of a malformed document. Characters that XML forbids are dropped. */
final class XmlTextEscaper {
    private static final Pattern CHARACTER_REFERENCE =
            Pattern.compile("&(?:#\\d{1,8}|#[xX]\\p{XDigit}{1,8}|(\\p{Alnum}{2,32}));");

    private XmlTextEscaper() {}

    /** Decodes HTML and XML entities. Any other ampersand is a literal character. */
    static void appendRepaired(String text, int startIndex, int endIndex, StringBuilder output) {
        for (int index = startIndex; index < endIndex; index++) {
            if (text.charAt(index) == '&') {
                Matcher reference = CHARACTER_REFERENCE.matcher(text).region(index, endIndex);
                if (reference.lookingAt()
                        && (reference.group(1) == null || Entities.isNamedEntity(reference.group(1)))) {
                    String decoded = reference.group(1) == null
                            ? decodeNumericReference(reference.group())
                            : Entities.getByName(reference.group(1));
                    appendLiteral(decoded, 0, decoded.length(), output);
                    index = reference.end() - 1;
                    continue;
                }
            }
            appendEscaped(text.charAt(index), output);
        }
    }

    static void appendLiteral(String text, int startIndex, int endIndex, StringBuilder output) {
        for (int index = startIndex; index < endIndex; index++) {
            appendEscaped(text.charAt(index), output);
        }
    }

    /** A lone surrogate is allowed, because some publishers write an emoji as two references. */
    private static String decodeNumericReference(String reference) {
        boolean isHex = Character.toLowerCase(reference.charAt(2)) == 'x';
        long codePoint = Long.parseLong(reference.substring(isHex ? 3 : 2, reference.length() - 1), isHex ? 16 : 10);
        return codePoint >= 0x80 && codePoint < 0xA0
                ? Parser.unescapeEntities(reference, false)
                : codePoint <= Character.MAX_CODE_POINT ? Character.toString((int) codePoint) : "";
    }

    private static void appendEscaped(char character, StringBuilder output) {
        switch (character) {
            case '&' -> output.append("&amp;");
            case '<' -> output.append("&lt;");
            case '>' -> output.append("&gt;");
            case '"' -> output.append("&quot;");
            case '\t', '\n', '\r' -> output.append(character);
            case '\u000B', '\f' -> output.append(' ');
            default -> {
                if (character >= ' ' && character < '\uFFFE') {
                    output.append(character);
                }
            }
        }
    }
}
