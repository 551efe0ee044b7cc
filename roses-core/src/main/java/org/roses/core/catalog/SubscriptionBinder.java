package org.roses.core.catalog;

import java.net.IDN;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.Fingerprint;

/**
 * Binds a {@code subscribe} statement to a feed that is not served, so that its filter is shared with other feeds'
 * filters.
 */
final class SubscriptionBinder {
    private static final int MAX_ITEMS = 1_000;
    private static final Pattern MAIL_ADDRESS_PATTERN = Pattern.compile(
            "([-\\w!#$%&'*+/=?^`{|}~]+(?:\\.[-\\w!#$%&'*+/=?^`{|}~]+)*)@([-\\p{L}\\p{M}\\p{N}]+(?:\\.[-\\p{L}\\p{M}\\p{N}]+)*)");

    private final LocationBinder locationBinder;
    private final DiagnosticCollector diagnostics;
    private final PredicateBinder predicateBinder;

    SubscriptionBinder(LocationBinder locationBinder, DiagnosticCollector diagnostics) {
        this.locationBinder = locationBinder;
        this.diagnostics = diagnostics;
        this.predicateBinder = new PredicateBinder(diagnostics, false);
    }

    Declaration.OfFeed bindSubscription(Statement.Subscribe statement) {
        Map<String, List<SyntaxToken>> argumentsByKeyword = new HashMap<>();
        for (Statement.Option option : statement.options()) {
            String keyword = option.keyword().text().toLowerCase(Locale.ROOT);
            if (argumentsByKeyword.put(keyword, option.arguments()) != null) {
                diagnostics.add(option.keyword(), "The option '" + keyword + "' is given twice.");
            }
        }
        Function<String, Optional<List<SyntaxToken>>> option =
                keyword -> Optional.ofNullable(argumentsByKeyword.get(keyword));
        Optional<SyntaxToken> format = option.apply("format").map(tokens -> tokens.get(0));
        format.filter(token -> token.isKeyword("json") && statement.stylesheet().isPresent())
                .ifPresent(
                        token -> diagnostics.add(token, "A stylesheet takes XML, so the format must be atom or rss."));
        Subscription subscription = new Subscription(
                new Identifier(statement.feed().text()),
                bindTarget(statement.channel(), statement.target()),
                statement.stylesheet().map(this::bindFile),
                format.map(token -> token.text().toLowerCase(Locale.ROOT)),
                option.apply("every")
                        .flatMap(tokens -> OptionBinder.bindInterval(tokens.get(0), tokens.get(1), diagnostics)),
                option.apply("at")
                        .map(tokens -> OptionalInt.of(bindMaxItems(tokens.get(1))))
                        .orElse(OptionalInt.empty()));
        Optional<Predicate> where = statement.where().map(predicateBinder::bindCondition);
        Identifier name = Identifier.ofSubscription(option.apply("as")
                .map(tokens ->
                        StatementBinder.bindName(tokens.get(0), diagnostics).toString())
                .orElseGet(() -> generateName(statement, subscription, where)));
        PlanNode feed = new PlanNode.Reference(subscription.feed());
        return new Declaration.OfFeed(
                name,
                statement.start().script(),
                statement.start().offset(),
                statement.end().offset(),
                subscription.feed().toString(),
                false,
                where.<PlanNode>map(filter -> new PlanNode.Filter(feed, filter)).orElse(feed),
                Optional.of(subscription));
    }

    /**
     * Generates a name that is stable for the same feed, target and filter. The target and filter appear only as a
     * hash.
     */
    private static String generateName(
            Statement.Subscribe statement, Subscription subscription, Optional<Predicate> where) {
        long hash = new Fingerprint()
                .add(subscription.feed().getKey())
                .add(statement.target().text())
                .add(where.map(Predicate::toString).orElse(""))
                .toLong();
        String feed = subscription.feed().toString();
        return feed.substring(0, feed.offsetByCodePoints(0, Math.min(50, feed.codePointCount(0, feed.length())))) + "_"
                + subscription.target().getChannel() + "_"
                + HexFormat.of().toHexDigits(hash).substring(0, 10);
    }

    private Subscription.Target bindTarget(SyntaxToken channel, SyntaxToken target) {
        if (channel.isKeyword("file")) {
            return new Subscription.FileTarget(bindFile(target));
        }
        if (channel.isKeyword("mail")) {
            return new Subscription.MailTarget(bindMailAddress(target));
        }
        return new Subscription.WebhookTarget(
                Location.Remote.parse(target.text()).orElseGet(() -> {
                    diagnostics.add(target, "A webhook requires a URL that starts with http:// or https://.");
                    return new Location.Remote(target.text(), "");
                }));
    }

    private String bindMailAddress(SyntaxToken target) {
        Matcher matcher = MAIL_ADDRESS_PATTERN.matcher(target.text().strip());
        try {
            if (target.text().length() <= 254 && matcher.matches()) {
                return matcher.group(1) + "@" + IDN.toASCII(matcher.group(2));
            }
        } catch (IllegalArgumentException exception) {
            // The invalid domain is reported below.
        }
        diagnostics.add(target, "This must be one mail address, like \"me@example.org\".");
        return "";
    }

    private Location.File bindFile(SyntaxToken name) {
        Location location = locationBinder.bindLocation(name);
        if (location instanceof Location.File file) {
            return file;
        }
        if (!location.toString().isEmpty()) {
            diagnostics.add(name, "This must be the path of a file.");
        }
        return new Location.File(Path.of(""));
    }

    private int bindMaxItems(SyntaxToken count) {
        if (!count.text().matches("0*[1-9]\\d{0,3}") || Integer.parseInt(count.text()) > MAX_ITEMS) {
            diagnostics.add(count, "'at most' takes a number from 1 to 1000.");
            return 1;
        }
        return Integer.parseInt(count.text());
    }
}
