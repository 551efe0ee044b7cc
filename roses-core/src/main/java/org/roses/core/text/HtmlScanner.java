package org.roses.core.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the visible text and the links of HTML in one pass, and replaces its URLs. It follows the tokenizer of the
 * HTML standard (section 13.2.5) and builds no tree. The markup is not safe until {@link HtmlSanitizer} has cleaned it.
 */
final class HtmlScanner {
    private static final Pattern SCRIPT_TOKEN = Pattern.compile("(?i)<!(?=--)|-->|</?script[\\s/>]");
    private static final Map<String, ElementKind> ELEMENT_KINDS = new HashMap<>();

    private enum ElementKind {
        /** Separates the words on either side of its tags. */
        BLOCK,
        HYPERLINK,
        /** SVG or MathML, in which any element can be self-closing and CDATA sections exist. */
        FOREIGN,
        TEMPLATE,
        /** Has content that is neither markup nor visible. */
        HIDDEN_TEXT,
        /** Has visible content in which tags are text. */
        VISIBLE_TEXT,
        OTHER
    }

    static {
        Map.of(
                        ElementKind.BLOCK,
                        "address article aside blockquote br caption center dd details dialog dir div dl dt fieldset"
                                + " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing"
                                + " main menu nav ol option p pre section summary table tbody td tfoot th thead tr ul",
                        ElementKind.HYPERLINK,
                        "a area",
                        ElementKind.FOREIGN,
                        "svg math",
                        ElementKind.TEMPLATE,
                        "template",
                        ElementKind.HIDDEN_TEXT,
                        "script style iframe noembed noframes",
                        ElementKind.VISIBLE_TEXT,
                        "title textarea xmp plaintext")
                .forEach((kind, names) -> List.of(names.split(" ")).forEach(name -> ELEMENT_KINDS.put(name, kind)));
    }

    private final String html;
    private final Function<String, Optional<String>> urlResolver;
    // The characters of `html`. The visible text overwrites those that were read, because it is never longer.
    private final char[] chars;
    private final List<String> links = new ArrayList<>(0);
    private int index;
    private int textLength;
    // The first "&" that was at or after `index` when it was searched for, so that no range is searched twice.
    private int ampersandIndex = -1;
    private int templateDepth;
    private int foreignDepth;
    // The markup before `copiedLength`, once a URL has been replaced.
    private @Nullable StringBuilder rewrittenHtml;
    private int copiedLength;

    /** @param links the URLs of the hyperlinks */
    record Result(String html, String text, List<String> links) {}

    private HtmlScanner(String html, Function<String, Optional<String>> urlResolver) {
        this.html = html;
        this.urlResolver = urlResolver;
        this.chars = html.toCharArray();
    }

    /** {@code urlResolver} maps each URL to its replacement, or to empty to remove its attribute. */
    static Result scanHtml(String html, Function<String, Optional<String>> urlResolver) {
        return VisibleText.hasMarkup(html)
                ? new HtmlScanner(html, urlResolver).scanAll()
                : new Result(html, VisibleText.collapseWhitespace(html), List.of());
    }

    private Result scanAll() {
        while (index < chars.length) {
            readText(findOrEnd('<', index));
            if (index < chars.length) {
                readMarkup();
            }
        }
        return new Result(
                rewrittenHtml == null ? html : rewrittenHtml + html.substring(copiedLength),
                new String(chars, 0, VisibleText.collapseWhitespace(chars, textLength)),
                links);
    }

    private void readText(int end) {
        while (index < end) {
            if (ampersandIndex < index) {
                ampersandIndex = findOrEnd('&', index);
            }
            copyText(Math.min(ampersandIndex, end));
            if (index < end) {
                int start = index;
                index = CharacterReferences.findEnd(html, start);
                String decoded = CharacterReferences.decodeRange(html, start, index, false);
                decoded.getChars(0, decoded.length(), chars, textLength);
                textLength += templateDepth == 0 ? decoded.length() : 0;
            }
        }
    }

    private void copyText(int end) {
        if (templateDepth == 0) {
            System.arraycopy(chars, index, chars, textLength, end - index);
            textLength += end - index;
        }
        index = end;
    }

    /** Reads the construct that starts with the {@code <} at {@code index}. */
    private void readMarkup() {
        char next = peekChar(index + 1);
        if (isAsciiLetter(next) || (next == '/' && isAsciiLetter(peekChar(index + 2)))) {
            readTag(next == '/');
        } else if (html.startsWith("<!--", index)) {
            skipComment();
        } else if (foreignDepth > 0 && html.startsWith("<![CDATA[", index)) {
            index += "<![CDATA[".length();
            int end = html.indexOf("]]>", index);
            copyText(end < 0 ? chars.length : end);
            index += "]]>".length();
        } else if (next == '!' || next == '?' || (next == '/' && index + 2 < chars.length)) {
            index = findOrEnd('>', index) + 1;
        } else {
            copyText(index + 1);
        }
    }

    private void skipComment() {
        int start = index;
        do {
            index = findOrEnd('>', index) + 1;
        } while (index < chars.length
                && !html.startsWith("-->", index - 3)
                && !(index - start >= "<!----!>".length() && html.startsWith("--!>", index - 4)));
    }

    private void readTag(boolean isEndTag) {
        index += isEndTag ? 2 : 1;
        String name = readName('>');
        ElementKind kind = ELEMENT_KINDS.getOrDefault(name, ElementKind.OTHER);
        int linkCount = links.size();
        boolean isSelfClosing = readAttributes(name, !isEndTag && kind == ElementKind.HYPERLINK);
        if (index > chars.length) {
            // A tag that the input cuts off is dropped.
            links.subList(linkCount, links.size()).clear();
            return;
        }
        boolean hasContent = !isEndTag && !(isSelfClosing && (foreignDepth > 0 || kind == ElementKind.FOREIGN));
        int depthChange = isEndTag ? -1 : hasContent ? 1 : 0;
        if ((kind == ElementKind.BLOCK || name.equals("title")) && templateDepth == 0) {
            chars[textLength++] = ' ';
        }
        switch (kind) {
            case FOREIGN -> foreignDepth = Math.max(0, foreignDepth + depthChange);
            case TEMPLATE -> templateDepth = Math.max(0, templateDepth + depthChange);
            case HIDDEN_TEXT, VISIBLE_TEXT -> {
                if (hasContent) {
                    readRawText(name, kind);
                }
            }
            case BLOCK, HYPERLINK, OTHER -> {}
        }
    }

    /** Reads up to and including the {@code >} of a tag, and returns whether the tag is self-closing. */
    private boolean readAttributes(String elementName, boolean isHyperlink) {
        int linkCount = links.size();
        boolean isAfterSlash = false;
        while (index < chars.length && chars[index] != '>') {
            isAfterSlash = chars[index] == '/';
            if (isAfterSlash || isWhitespace(chars[index])) {
                index++;
            } else {
                readAttribute(elementName, isHyperlink && links.size() == linkCount);
            }
        }
        index++;
        return isAfterSlash;
    }

    private void readAttribute(String elementName, boolean isLinkExpected) {
        int start = index;
        String name = readName('=');
        skipWhitespace();
        if (peekChar(index) != '=') {
            return;
        }
        index++;
        skipWhitespace();
        char quote = peekChar(index);
        int quoteLength = quote == '"' || quote == '\'' ? 1 : 0;
        int valueStart = index + quoteLength;
        int valueEnd = quoteLength == 1 ? findOrEnd(quote, valueStart) : findUnquotedEnd();
        index = Math.min(chars.length, valueEnd + quoteLength);
        if (HtmlSanitizer.isUrlAttribute(name)) {
            String value = CharacterReferences.decodeAttribute(html.substring(valueStart, valueEnd));
            String url = HtmlSanitizer.resolveUrlAttribute(elementName, name, value, urlResolver)
                    .orElse(null);
            if (!value.equals(url)) {
                replaceMarkup(start, url == null ? " " : name + "=\"" + escapeAttribute(url) + "\"");
            }
            if (url != null && isLinkExpected && name.equals("href")) {
                links.add(url);
            }
        }
    }

    /** Reads a name of at least one character, which ends before white space, a slash, {@code >} or {@code delimiter}. */
    private String readName(char delimiter) {
        int start = index;
        do {
            index++;
        } while (index < chars.length && !isNameEnd(chars[index]) && chars[index] != delimiter);
        return html.substring(start, index).toLowerCase(Locale.ROOT);
    }

    /** Reads the content of an element up to its end tag. */
    private void readRawText(String name, ElementKind kind) {
        int end = name.equals("script") ? findScriptEnd() : findEndTag(name);
        if (kind == ElementKind.HIDDEN_TEXT) {
            index = end;
        } else if (name.equals("title") || name.equals("textarea")) {
            readText(end);
        } else {
            copyText(name.equals("plaintext") ? chars.length : end);
        }
    }

    private int findEndTag(String name) {
        for (int start = html.indexOf("</", index); start >= 0; start = html.indexOf("</", start + 1)) {
            if (html.regionMatches(true, start + 2, name, 0, name.length())
                    && isNameEnd(peekChar(start + 2 + name.length()))) {
                return start;
            }
        }
        return chars.length;
    }

    /** Inside a comment in a script, an end tag belongs to a preceding start tag of that comment. */
    private int findScriptEnd() {
        boolean isInComment = false;
        boolean isNested = false;
        for (Matcher token = SCRIPT_TOKEN.matcher(html).region(index, chars.length); token.find(); ) {
            char secondChar = chars[token.start() + 1];
            if (secondChar == '/' && !isNested) {
                return token.start();
            }
            isInComment = secondChar == '!' || (isInComment && secondChar != '-');
            isNested = isInComment && (secondChar == '!' ? isNested : secondChar != '/');
        }
        return chars.length;
    }

    /** Replaces the markup from {@code start} to {@code index}. */
    private void replaceMarkup(int start, String replacement) {
        rewrittenHtml = rewrittenHtml == null ? new StringBuilder(chars.length + 256) : rewrittenHtml;
        rewrittenHtml.append(html.substring(copiedLength, start)).append(replacement);
        copiedLength = index;
    }

    private int findUnquotedEnd() {
        int end = index;
        while (end < chars.length && chars[end] != '>' && !isWhitespace(chars[end])) {
            end++;
        }
        return end;
    }

    private void skipWhitespace() {
        while (isWhitespace(peekChar(index))) {
            index++;
        }
    }

    private int findOrEnd(char character, int fromIndex) {
        int foundIndex = html.indexOf(character, fromIndex);
        return foundIndex < 0 ? chars.length : foundIndex;
    }

    private char peekChar(int charIndex) {
        return charIndex < chars.length ? chars[charIndex] : 0;
    }

    private static String escapeAttribute(String value) {
        return value.replace("&", "&amp;").replace("\"", "&quot;");
    }

    private static boolean isNameEnd(char character) {
        return character <= '>' && (character == '>' || character == '/' || isWhitespace(character));
    }

    private static boolean isWhitespace(char character) {
        return character <= ' '
                && (character == ' '
                        || character == '\n'
                        || character == '\t'
                        || character == '\r'
                        || character == '\f');
    }

    private static boolean isAsciiLetter(char character) {
        return (character | 32) >= 'a' && (character | 32) <= 'z';
    }
}
