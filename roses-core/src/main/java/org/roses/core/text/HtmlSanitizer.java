package org.roses.core.text;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Attribute;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

/** Makes HTML safe to republish: balanced, and without scripts, event handlers or unsafe URLs. */
public final class HtmlSanitizer {
    private static final Set<String> ACTIVE_ELEMENTS = Set.of("script", "base", "meta", "animate", "set");
    private static final Pattern SOURCE_SET_URL = Pattern.compile("(^\\s*|,\\s+)([^\\s,]\\S*[^\\s,])");

    private HtmlSanitizer() {}

    static String sanitizeHtml(String html) {
        if (!VisibleText.hasMarkup(html)) {
            return html.strip();
        }
        Document document = Jsoup.parseBodyFragment(html);
        document.outputSettings().prettyPrint(false);
        Element body = document.body();
        for (Element element : body.getAllElements()) {
            if (ACTIVE_ELEMENTS.contains(element.normalName())) {
                element.remove();
            } else if (element.attributesSize() > 0) {
                sanitizeAttributes(element);
            }
        }
        return body.html().strip();
    }

    public static boolean isUrlAttribute(String name) {
        return switch (name) {
            case "href",
                    "src",
                    "srcset",
                    "poster",
                    "cite",
                    "data",
                    "action",
                    "formaction",
                    "background",
                    "xlink:href" -> true;
            default -> false;
        };
    }

    /** Returns {@code value} with its URLs resolved, or empty if the attribute must be removed. */
    public static Optional<String> resolveUrlAttribute(
            String elementName, String name, String value, Function<String, Optional<String>> urlResolver) {
        if (name.equals("srcset")) {
            return Optional.of(resolveSourceSet(value, urlResolver));
        }
        return elementName.equals("img") && value.startsWith("data:image/")
                ? Optional.of(value)
                : urlResolver.apply(value);
    }

    private static void sanitizeAttributes(Element element) {
        for (Attribute attribute : element.attributes().asList()) {
            String name = attribute.getKey();
            if (name.startsWith("on") || name.equals("srcdoc")) {
                element.removeAttr(name);
            } else if (isUrlAttribute(name)) {
                resolveUrlAttribute(element.normalName(), name, attribute.getValue(), Urls::sanitizeReference)
                        .ifPresentOrElse(url -> element.attr(name, url), () -> element.removeAttr(name));
            }
        }
    }

    private static String resolveSourceSet(String sourceSet, Function<String, Optional<String>> urlResolver) {
        return SOURCE_SET_URL
                .matcher(sourceSet)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1) + urlResolver.apply(match.group(2)).orElse("")));
    }
}
