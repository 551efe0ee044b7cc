package org.roses.acquisition.reading;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.parser.Parser;
import org.roses.core.Lists;
import org.roses.core.source.OpmlMembers;
import org.roses.core.text.VisibleText;

/**
 * Reads the feed URLs and titles of an OPML list, at any depth. Lists are often malformed, with markup and quotes inside
 * attributes, which makes a parser lose outlines. Only three attributes are needed, so a regular expression
 * searches for it instead.
 */
public final class OpmlReader {
    private static final int MAX_MEMBER_COUNT = 100_000;
    private static final Pattern ROOT_TAG = Pattern.compile("(?i)<opml[\\s>]");
    private static final Pattern END_TAG = Pattern.compile("(?i)</(?:opml|body)\\s*>");
    // A title is matched in a lookahead, so that an unbalanced quote cannot hide the xmlUrl that follows.
    private static final Pattern TOKEN = Pattern.compile("(?i)<!--|(?<outline><outline)|(?<=[\\s\"'])(?:"
            + "xmlUrl\\s*+=\\s*+(?<url>\"[^\"<]*+\"|'[^'<]*+')"
            + "|(?<name>title|text)(?=\\s*+=\\s*+(?<title>\"[^\"]{0,500}+\"|'[^']{0,500}+')))");

    private OpmlReader() {}

    /** Throws a {@link FeedParseException} if {@code bytes} is not an OPML list or is truncated. */
    public static List<OpmlMembers.Outline> read(byte[] bytes, String contentType, Optional<Charset> encoding) {
        String text = DocumentText.of(bytes, contentType, encoding).decodeText();
        if (!ROOT_TAG.matcher(text).find()) {
            throw new FeedParseException("the document is not an OPML list");
        }
        List<Map.Entry<String, Map<String, String>>> members = new ArrayList<>();
        Map<String, String> titlesByAttribute = new TreeMap<>();
        int lastCommentEnd = text.lastIndexOf("-->");
        Matcher matcher = TOKEN.matcher(text);
        int offset = 0;
        while (matcher.find(offset)) {
            offset = matcher.end();
            if (matcher.group("outline") != null) {
                titlesByAttribute = new TreeMap<>();
            } else if (matcher.group("title") != null) {
                titlesByAttribute.putIfAbsent(
                        matcher.group("name").toLowerCase(Locale.ROOT), decodeAttribute(matcher.group("title")));
            } else if (matcher.group("url") != null) {
                String url = decodeAttribute(matcher.group("url"));
                if (!url.isEmpty()) {
                    members.add(Map.entry(url, titlesByAttribute));
                }
            } else if (offset <= lastCommentEnd) {
                offset = text.indexOf("-->", offset);
            }
            if (members.size() > MAX_MEMBER_COUNT) {
                throw new FeedParseException("the list has more than 100,000 feeds");
            }
        }
        if (!END_TAG.matcher(text).find(offset)) {
            throw FeedParseException.forTruncatedDocument();
        }
        return Lists.map(
                members,
                member -> new OpmlMembers.Outline(
                        member.getKey(),
                        member.getValue().values().stream()
                                .filter(title -> !title.isEmpty())
                                .distinct()
                                .toList()));
    }

    private static String decodeAttribute(String quotedValue) {
        return VisibleText.collapseWhitespace(
                Parser.unescapeEntities(quotedValue.substring(1, quotedValue.length() - 1), true));
    }
}
