package org.roses.acquisition.reading;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.namespace.QName;
import org.roses.acquisition.reading.RawText.Kind;
import org.roses.core.item.Extension;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Markup;
import org.roses.core.item.Origin;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Reads JSON Feed 1.0 and 1.1. */
final class JsonFeedReader {
    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(DocumentReader.MAX_DEPTH)
                            .maxTokenCount(DocumentReader.MAX_ELEMENTS)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private JsonFeedReader() {}

    static FeedDocument read(String text, LinkResolver sourceResolver, FeedDateParser dateParser) {
        JsonNode feed = parse(text.replace("\uFEFF", ""));
        if (!feed.path("items").isArray() || !(feed.has("version") || feed.has("title"))) {
            throw new FeedParseException(
                    "the document is JSON, but not a feed: JSON Feed has a version and a list of items");
        }
        String siteUrl =
                sourceResolver.resolveLink(getText(feed, "home_page_url")).orElse("");
        LinkResolver linkResolver = sourceResolver.withPageUrl(siteUrl);
        List<ParsedEntry> entries = feed.path("items")
                .valueStream()
                .filter(JsonNode::isObject)
                .map(item -> readEntry(item, feed, linkResolver, dateParser))
                .toList();
        return new FeedDocument(
                        new Origin(
                                new RawText(getText(feed, "title"), Kind.MIXED, linkResolver).toVisibleText(), siteUrl),
                        entries,
                        readFetchHints(feed))
                .withMetadata(
                        new FeedMetadata(
                                siteUrl,
                                FeedMetadataParser.extractVisibleText(getText(feed, "description"), linkResolver),
                                FeedMetadataParser.normalizeLanguageTag(getText(feed, "language")),
                                "",
                                linkResolver.resolveLink(getText(feed, "icon")).orElse(""),
                                List.of()),
                        Optional.empty());
    }

    private static FetchHints readFetchHints(JsonNode feed) {
        String hubUrl = feed.path("hubs")
                .valueStream()
                .filter(hubNode -> getText(hubNode, "type").equalsIgnoreCase("websub"))
                .map(hubNode -> getText(hubNode, "url"))
                .findFirst()
                .orElse("");
        return new FetchHints(
                Duration.ZERO,
                Map.of("next", getText(feed, "next_url"), "self", getText(feed, "feed_url"), "hub", hubUrl));
    }

    private static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (UnexpectedEndOfInputException exception) {
            throw FeedParseException.forTruncatedDocument();
        } catch (StreamConstraintsException exception) {
            throw String.valueOf(exception.getMessage()).contains("nesting")
                    ? FeedParseException.forDepthLimit()
                    : FeedParseException.forElementLimit();
        } catch (JacksonException exception) {
            if (exception.getLocation().getCharOffset() >= text.stripTrailing().length()) {
                throw FeedParseException.forTruncatedDocument();
            }
            throw new FeedParseException(
                    "the document is not valid JSON, at line "
                            + exception.getLocation().getLineNr(),
                    exception);
        }
    }

    private static ParsedEntry readEntry(
            JsonNode item, JsonNode feed, LinkResolver linkResolver, FeedDateParser dateParser) {
        String html = getText(item, "content_html");
        List<String> authors = readAuthors(item);
        List<String> dateTexts = List.of(getText(item, "date_published"), getText(item, "date_modified"));
        return new ParsedEntry(
                0,
                linkResolver.redactor().redactId(getText(item, "id").strip()),
                // The specification requires plain text, but publishers include entities and tags in titles.
                new RawText(getText(item, "title"), Kind.MIXED, linkResolver),
                linkResolver
                        .resolveLink(getText(item, "url"))
                        .or(() -> linkResolver.resolveLink(getText(item, "external_url")))
                        .orElse(""),
                new RawText(getText(item, "summary"), Kind.TEXT, linkResolver),
                html.isBlank()
                        ? new RawText(getText(item, "content_text"), Kind.TEXT, linkResolver)
                        : new RawText(html, Kind.HTML, linkResolver),
                authors.isEmpty() ? readAuthors(feed) : authors,
                item.path("tags")
                        .valueStream()
                        .filter(JsonNode::isString)
                        .map(JsonNode::asString)
                        .toList(),
                dateParser.parseFirstValid(dateTexts),
                item.path("attachments")
                        .valueStream()
                        .flatMap(attachment -> EnclosureFactory.createEnclosure(
                                linkResolver,
                                getText(attachment, "url"),
                                getText(attachment, "mime_type"),
                                attachment.path("size_in_bytes").asLong(0)))
                        .toList(),
                item.propertyStream()
                        .filter(member -> member.getKey().startsWith("_"))
                        .map(member -> createExtension(
                                member.getKey(),
                                parse(linkResolver
                                        .redactor()
                                        .redactText(member.getValue().toString()))))
                        .toList(),
                Optional.empty(),
                () -> dateParser.findCandidates(dateTexts));
    }

    private static List<String> readAuthors(JsonNode node) {
        Stream<JsonNode> people =
                node.path("authors").isArray() ? node.path("authors").valueStream() : Stream.of(node.path("author"));
        return people.map(person -> person.isString() ? person.asString() : getText(person, "name"))
                .filter(name -> !name.isBlank())
                .toList();
    }

    private static Extension createExtension(String name, JsonNode value) {
        return new Extension(
                new QName(Extension.JSON_NAMESPACE, name),
                List.of(new Extension.Attribute(new QName("json"), value.toString())),
                value.isArray() ? toMarkup(MAPPER.createObjectNode().set(name, value)) : toMarkup(value));
    }

    private static List<Markup> toMarkup(JsonNode value) {
        if (value.isValueNode()) {
            return value.isNull() ? List.of() : List.of(new Markup.Text(value.asString()));
        }
        return value.propertyStream()
                .<Markup>flatMap(member -> (member.getValue().isArray()
                                ? member.getValue().valueStream()
                                : Stream.of(member.getValue()))
                        .map(memberValue ->
                                new Extension(new QName(member.getKey()), List.of(), toMarkup(memberValue))))
                .toList();
    }

    private static String getText(JsonNode node, String memberName) {
        JsonNode value = node.path(memberName);
        return value.isString() || value.isNumber() ? value.asString() : "";
    }
}
