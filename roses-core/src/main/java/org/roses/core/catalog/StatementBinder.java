package org.roses.core.catalog;

import java.util.Map;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.VisibleText;

/** Validates each statement, and records its declarations, drops and references in the namespace. */
final class StatementBinder {
    static final int MAX_NAME_LENGTH = 120;

    private final Namespace namespace;
    private final DiagnosticCollector diagnostics;
    private final LocationBinder locationBinder;
    private final OptionBinder optionBinder;
    private final QueryBinder queryBinder;
    private final SubscriptionBinder subscriptionBinder;

    StatementBinder(Namespace namespace, Map<String, String> environment, DiagnosticCollector diagnostics) {
        this.namespace = namespace;
        this.diagnostics = diagnostics;
        this.locationBinder = new LocationBinder(diagnostics);
        this.optionBinder = new OptionBinder(environment, diagnostics);
        this.subscriptionBinder = new SubscriptionBinder(locationBinder, diagnostics);
        this.queryBinder = new QueryBinder(namespace, locationBinder, diagnostics);
    }

    void bindStatement(Statement statement) {
        switch (statement) {
            case Statement.Create create ->
                namespace.addDeclaration(bindFeed(create), create.name().position(), create.orReplace());
            case Statement.Register register -> bindRegister(register);
            case Statement.Drop drop -> namespace.addDrop(drop);
            case Statement.Subscribe subscribe -> {
                namespace.addReference(subscribe.feed());
                namespace.addDeclaration(subscriptionBinder.bindSubscription(subscribe), subscribe.start(), true);
            }
            case Statement.Invalid invalid -> namespace.declareInvalid(invalid.name());
        }
    }

    Declaration.OfFeed bindFeed(Statement.Create create) {
        Identifier name = bindName(create.name(), diagnostics);
        String title = create.title()
                .map(token -> VisibleText.collapseWhitespace(token.text()))
                .orElse("");
        return new Declaration.OfFeed(
                name,
                create.start().script(),
                create.start().offset(),
                create.end().offset(),
                title.isEmpty() ? name.toString() : title,
                create.isPublic(),
                queryBinder.bindQuery(create.query()),
                Optional.empty());
    }

    private void bindRegister(Statement.Register register) {
        boolean isSearch = register.kind().isKeyword("search");
        Optional<SourceCapabilities> capabilities = isSearch
                ? new DescriptionBinder(locationBinder, diagnostics).bindDescription(register.location())
                : Optional.empty();
        if (isSearch && capabilities.isEmpty()) {
            namespace.declareInvalid(register.name());
            return;
        }
        Location location = capabilities.isPresent()
                ? capabilities.get().getLocation()
                : locationBinder.bindLocation(register.location());
        Location sourceLocation = register.kind().isKeyword("opml") ? new Location.FeedList(location) : location;
        Declaration source = new Declaration.OfSource(
                bindName(register.name(), diagnostics),
                register.start().script(),
                register.start().offset(),
                register.end().offset(),
                SourceBinding.of(sourceLocation),
                optionBinder.bindOptions(register.options(), location, capabilities));
        namespace.addDeclaration(source, register.name().position(), false);
    }

    static Identifier bindName(SyntaxToken token, DiagnosticCollector diagnostics) {
        if (token.text().length() > MAX_NAME_LENGTH) {
            diagnostics.add(token, "A name has at most " + MAX_NAME_LENGTH + " characters.");
        }
        return new Identifier(token.text());
    }
}
