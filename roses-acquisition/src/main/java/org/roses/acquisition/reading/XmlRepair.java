package org.roses.acquisition.reading;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jsoup.parser.Tag;

/**
 * Rewrites malformed XML as well-formed XML in one pass, from the start to the end of the feed's root element. Closes
 * every tag, binds every prefix and escapes all text.
 */
final class XmlRepair {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{Nd}_.-]*+(?::[\\p{L}_][\\p{L}\\p{Nd}_.-]*+)?";
    private static final Pattern ROOT_TAG = Pattern.compile("(?i)<(?:\\w{1,20}:)?(?:rss|feed|rdf)[\\s>]");
    private static final Pattern HTML_PAGE_TAG = Pattern.compile("(?i)<(?:!doctype\\s+html|html|head|body)[\\s>]");
    private static final Pattern TAG =
            Pattern.compile("(?U)<(/?)(" + NAME + ")(?=[\\s/>])((?:[^<>\"']++|\"[^\"<]*+\"|'[^'<]*+'|[\"'])*+)>");
    private static final Pattern ATTRIBUTE =
            Pattern.compile("(?U)(?<=[\\s\"'])(" + NAME + ")\\s*+=\\s*+(?:\"([^\"]*+)\"|'([^']*+)'|([^\\s\"']++))");

    private static final Pattern END_TAG = Pattern.compile("</(" + NAME + ")");
    private static final Pattern END_OF_ITEM = Pattern.compile("</(?:item|entry)>");
    private static final String CDATA_START = "<![CDATA[";
    private static final Set<String> NON_NESTING_ELEMENTS = Set.of("item", "entry", "p", "li");
    private static final Set<String> LEAF_ELEMENTS = Set.of("link", "guid", "id", "pubDate");

    private final String text;
    private final Set<String> endTagNames;
    private final Map<String, Integer> nextIndexCache = new HashMap<>();
    private final Matcher tagMatcher;
    private final StringBuilder output;
    private final Deque<String> openElements = new ArrayDeque<>();
    private final Set<String> usedPrefixes = new TreeSet<>();
    private final Set<String> rootAttributes = new HashSet<>();
    private int rootNameEnd;
    private int elementCount;

    private XmlRepair(String text) {
        this.text = text;
        this.endTagNames =
                END_TAG.matcher(text).results().map(end -> end.group(1)).collect(Collectors.toSet());
        this.tagMatcher = TAG.matcher(text);
        this.output = new StringBuilder(text.length() + 256);
    }

    static String repairXml(String text) {
        Matcher rootMatcher = ROOT_TAG.matcher(text);
        int start = rootMatcher.find() ? rootMatcher.start() : text.length();
        if (HTML_PAGE_TAG.matcher(text).region(0, start).find()) {
            throw XmlFeedReader.createWebPageException();
        }
        if (start == text.length()) {
            throw new FeedParseException("the document is not a feed: it is neither RSS, Atom nor JSON Feed");
        }
        return new XmlRepair(text).repairFrom(start);
    }

    private String repairFrom(int start) {
        int index = start;
        do {
            int markupIndex = text.indexOf('<', index);
            if (markupIndex < 0) {
                throw FeedParseException.forTruncatedDocument();
            }
            XmlTextEscaper.appendRepaired(text, index, markupIndex, output);
            index = copyMarkup(markupIndex);
        } while (!openElements.isEmpty() || rootNameEnd == 0);
        usedPrefixes.removeIf(prefix -> prefix.startsWith("xml") || rootAttributes.contains("xmlns:" + prefix));
        String bindings = usedPrefixes.stream()
                .map(prefix -> " xmlns:" + prefix + "=\"" + Namespaces.getDefaultUri(prefix) + "\"")
                .collect(joining());
        return output.insert(rootNameEnd, bindings).toString();
    }

    /** Copies the markup that starts with the {@code <} at {@code index}, and returns the index after it. */
    private int copyMarkup(int index) {
        if (text.startsWith(CDATA_START, index)) {
            int end = findSectionEnd(CDATA_START, "]]>", index);
            if (end >= 0) {
                XmlTextEscaper.appendLiteral(text, index + CDATA_START.length(), end, output);
            }
            return end >= 0 ? end + "]]>".length() : index + CDATA_START.length();
        }
        int commentEnd = text.startsWith("<!--", index) ? findSectionEnd("<!--", "-->", index) : -1;
        if (commentEnd >= 0) {
            return commentEnd + "-->".length();
        }
        if (text.startsWith("<?", index) && findCached(">", index) < text.length()) {
            return findCached(">", index) + 1;
        }
        if (!tagMatcher.region(index, text.length()).lookingAt() || isTextInBrackets()) {
            output.append("&lt;");
            return index + 1;
        }
        if (tagMatcher.group(1).isEmpty()) {
            openElement(tagMatcher.group(2), tagMatcher.group(3));
        } else {
            closeElement(tagMatcher.group(2));
        }
        return tagMatcher.end();
    }

    /**
     * Returns the end index of a comment or CDATA section, or -1 if it is unclosed, which includes extending past the
     * end of its item into the next such section.
     */
    private int findSectionEnd(String startDelimiter, String endDelimiter, int index) {
        int end = findCached(endDelimiter, index);
        int nextStart = findCached(startDelimiter, index + 1);
        return end == text.length()
                        || (nextStart < end
                                && END_OF_ITEM
                                        .matcher(text)
                                        .region(index, nextStart)
                                        .find())
                ? -1
                : end;
    }

    /**
     * Returns the next index of {@code searchText}, or the text length if it is absent. The index is cached, so that no
     * range is searched twice.
     */
    private int findCached(String searchText, int fromIndex) {
        if (nextIndexCache.getOrDefault(searchText, -1) < fromIndex) {
            int index = text.indexOf(searchText, fromIndex);
            nextIndexCache.put(searchText, index < 0 ? text.length() : index);
        }
        return requireNonNull(nextIndexCache.get(searchText));
    }

    /**
     * Returns whether the current tag is literal text, such as the T of Vec&lt;T&gt; in a title: it is not an HTML tag
     * and has no end tag.
     */
    private boolean isTextInBrackets() {
        return !openElements.isEmpty()
                && ItemSplitter.TEXT_CONSTRUCTS.contains(openElements.peek())
                && tagMatcher.group(1).isEmpty()
                && !tagMatcher.group(3).endsWith("/")
                && !Tag.isKnownTag(tagMatcher.group(2).toLowerCase(Locale.ROOT))
                && !endTagNames.contains(tagMatcher.group(2));
    }

    private void openElement(String name, String attributes) {
        boolean isRoot = rootNameEnd == 0;
        String parent = requireNonNullElse(openElements.peek(), "");
        if (LEAF_ELEMENTS.contains(parent) || (NON_NESTING_ELEMENTS.contains(name) && name.equals(parent))) {
            closeElement(parent);
        }
        recordPrefix(name);
        output.append('<').append(name);
        if (isRoot) {
            rootNameEnd = output.length();
        }
        boolean selfClosing = attributes.endsWith("/") || InlineHtmlSerializer.isVoidElement(name);
        Set<String> attributeNames = isRoot ? rootAttributes : new HashSet<>();
        for (Matcher attribute = ATTRIBUTE.matcher(attributes); attribute.find(); ) {
            String value = requireNonNullElse(
                    attribute.group(2),
                    requireNonNullElse(attribute.group(3), requireNonNullElse(attribute.group(4), "")));
            boolean unbindsPrefix = attribute.group(1).startsWith("xmlns:") && value.isBlank();
            if (!unbindsPrefix && attributeNames.add(attribute.group(1))) {
                recordPrefix(attribute.group(1));
                output.append(' ').append(attribute.group(1)).append("=\"");
                XmlTextEscaper.appendRepaired(value, 0, value.length(), output);
                output.append('"');
            }
        }
        output.append(selfClosing ? "/>" : ">");
        if (!selfClosing) {
            openElements.push(name);
        }
        if (++elementCount > DocumentReader.MAX_ELEMENTS) {
            throw FeedParseException.forElementLimit();
        }
        if (openElements.size() > DocumentReader.MAX_DEPTH) {
            throw FeedParseException.forDepthLimit();
        }
    }

    /** Also closes the unclosed descendants of the element. An end tag without a start tag is dropped. */
    private void closeElement(String name) {
        if (openElements.stream().anyMatch(name::equalsIgnoreCase)) {
            String closedName;
            do {
                closedName = openElements.pop();
                output.append("</").append(closedName).append('>');
            } while (!closedName.equalsIgnoreCase(name));
        }
    }

    private void recordPrefix(String name) {
        int colonIndex = name.indexOf(':');
        if (colonIndex > 0) {
            usedPrefixes.add(name.substring(0, colonIndex));
        }
    }
}
