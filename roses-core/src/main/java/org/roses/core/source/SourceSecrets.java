package org.roses.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.Annotation;
import org.roses.core.item.Enclosure;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.item.Origin;
import org.roses.core.text.Body;
import org.roses.core.text.CharacterReferences;

/** Finds and removes some credentials in items and metadata. */
public final class SourceSecrets {
    private static final int MIN_DISTINCTIVE_LENGTH = 6;

    private final List<Rule> rules;

    /** {@code redactor} runs only on a text that contains {@code requiredText}. */
    private record Rule(String requiredText, UnaryOperator<String> redactor) {}

    public SourceSecrets(Stream<Secret> secrets) {
        this.rules = secrets.filter(secret -> !secret.value().isEmpty())
                .distinct()
                // A secret may contain a shorter one.
                .sorted(Comparator.comparingInt(secret -> -secret.value().length()))
                .flatMap(SourceSecrets::createRules)
                .toList();
    }

    /** Returns whether {@link #redactItem} would change {@code item}, without sanitizing its markup. */
    public boolean occursIn(Item item) {
        return Stream.of(
                                Stream.of(item.id(), item.title(), item.link()),
                                Stream.of(item.origin().title(), item.origin().link()),
                                Stream.of(item.summary(), item.content()).flatMap(SourceSecrets::streamTexts),
                                item.authors().stream(),
                                item.categories().stream(),
                                item.enclosures().stream().map(Enclosure::url))
                        .flatMap(texts -> texts)
                        .anyMatch(text -> !redactText(text).equals(text))
                || item.extensions().stream()
                        .anyMatch(extension ->
                                !extension.mapText(this::redactText).equals(extension));
    }

    /** Sanitizing decodes character references, so a secret that is spelled with them would be published plainly. */
    private static Stream<String> streamTexts(Body body) {
        String source = new String(body.getSource(), UTF_8);
        return Stream.of(source, CharacterReferences.decodeAttribute(source), body.text());
    }

    public FeedMetadata redactMetadata(FeedMetadata metadata) {
        return new FeedMetadata(
                redactText(metadata.link()),
                redactText(metadata.description()),
                metadata.language(),
                redactText(metadata.rights()),
                redactText(metadata.imageUrl()),
                Lists.map(metadata.extensions(), extension -> extension.mapText(this::redactText)));
    }

    String redactText(String text) {
        String redacted = text;
        for (Rule rule : rules) {
            redacted = redacted.contains(rule.requiredText) ? rule.redactor.apply(redacted) : redacted;
        }
        return redacted;
    }

    Item redactItem(Item item) {
        return rules.isEmpty()
                ? item
                : new Item(
                        redactText(item.id()),
                        redactText(item.title()),
                        redactText(item.link()),
                        redactBody(item.summary()),
                        redactBody(item.content()),
                        Lists.map(item.authors(), this::redactText),
                        Lists.map(item.categories(), this::redactText),
                        item.published(),
                        Lists.map(
                                item.enclosures(),
                                enclosure -> new Enclosure(
                                        redactText(enclosure.url()), enclosure.type(), enclosure.length())),
                        Lists.map(item.extensions(), extension -> extension.mapText(this::redactText)),
                        new Origin(
                                redactText(item.origin().title()),
                                redactText(item.origin().link())),
                        item.credit());
    }

    Annotation redactAnnotation(Annotation annotation) {
        return new Annotation(
                annotation.joinName(),
                redactText(annotation.id()),
                redactText(annotation.title()),
                redactText(annotation.link()));
    }

    private Body redactBody(Body body) {
        return new Body(redactText(body.html()), redactText(body.text()), Lists.map(body.links(), this::redactText));
    }

    private static Stream<Rule> createRules(Secret secret) {
        String value = secret.value();
        String decoded =
                URLDecoder.decode(value.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
        boolean distinctive = !secret.mayBeWord() && decoded.length() >= MIN_DISTINCTIVE_LENGTH;
        // The last spelling is that of a URL within a parameter of another URL.
        Stream<Rule> valueRules = Stream.of(
                        value,
                        decoded,
                        decoded.replace("&", "&amp;"),
                        URLEncoder.encode(decoded, UTF_8),
                        URLEncoder.encode(value, UTF_8))
                .distinct()
                .map(spelling -> new Rule(spelling, text -> removeValue(text, spelling, distinctive)));
        if (!distinctive || secret.parameterName().isEmpty()) {
            return valueRules;
        }
        // Stored items may have the parameter's value from before a rotation, which has the same length.
        Rule rotationRule = new Rule(
                secret.parameterName() + "=",
                text -> removeParameter(
                        text, Pattern.quote(secret.parameterName()), "[\\w%~.=+/-]{" + value.length() + "}"));
        return Stream.concat(valueRules, Stream.of(rotationRule));
    }

    /** A value that is not {@code distinctive} is removed only where it is a password or a credential parameter. */
    private static String removeValue(String text, String value, boolean distinctive) {
        String quotedValue = Pattern.quote(value);
        String redacted = removeParameter(text, distinctive ? "[\\w.-]+" : SecretFinder.PARAMETER_NAME, quotedValue)
                .replaceAll("(?<=//)(?:[^/@\\s:]*:)?" + quotedValue + ":?@", "");
        return distinctive ? redacted.replace(value, "withheld") : redacted;
    }

    private static String removeParameter(String text, String nameRegex, String valueRegex) {
        return Pattern.compile(
                        "(\\?|&(?:amp;)?)" + nameRegex + "=" + valueRegex + "(?:(&(?:amp;)?)|(?![\\w%~=+/-]|\\.\\w))")
                .matcher(text)
                .replaceAll(match -> match.group(2) == null ? "" : "$1");
    }
}
