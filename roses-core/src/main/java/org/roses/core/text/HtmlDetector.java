package org.roses.core.text;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jsoup.parser.Tag;

/** Distinguishes markup from plain text in values whose format does not specify the content type. */
public final class HtmlDetector {
    private static final Pattern TAG = Pattern.compile("<(/?)([a-zA-Z][a-zA-Z0-9]*+)([\\s/][^<>]*+)?>");
    private static final Pattern BARE_AMPERSAND = Pattern.compile("&(?!#?\\w{1,32};)");
    private static final Set<String> TAGS_WITHOUT_END_TAG = Set.of("br", "hr", "wbr", "p", "li");

    private HtmlDetector() {}

    /**
     * Escapes everything that is not markup. A tag is markup if it is a known HTML tag and has an end tag, has an
     * attribute, or requires no end tag. The tag in "The &lt;dialog&gt; element" is therefore kept as text.
     */
    public static String toHtml(String text) {
        if (!VisibleText.hasMarkup(text)) {
            return text;
        }
        String escaped = BARE_AMPERSAND.matcher(text).replaceAll("&amp;");
        Set<String> closedTags = TAG.matcher(escaped)
                .results()
                .filter(tag -> !tag.group(1).isEmpty())
                .map(tag -> tag.group(2).toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        StringBuilder html = new StringBuilder();
        Matcher tag = TAG.matcher(escaped);
        int copiedLength = 0;
        while (tag.find()) {
            String name = tag.group(2).toLowerCase(Locale.ROOT);
            boolean usedAsTag = closedTags.contains(name)
                    || (TAGS_WITHOUT_END_TAG.contains(name) && !isTypeParameter(escaped, tag))
                    || tag.group().contains("=");
            if (usedAsTag && Tag.isKnownTag(name)) {
                html.append(escaped.substring(copiedLength, tag.start()).replace("<", "&lt;"))
                        .append(tag.group());
                copiedLength = tag.end();
            }
        }
        return html.append(escaped.substring(copiedLength).replace("<", "&lt;")).toString();
    }

    /** Returns whether {@code tag} is that of {@code Pin<P>}. */
    private static boolean isTypeParameter(String text, Matcher tag) {
        return tag.group().equals("<P>") && tag.start() > 0 && Character.isLetter(text.charAt(tag.start() - 1));
    }
}
