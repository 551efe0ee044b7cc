package org.roses.core.catalog;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.Script.Owner;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.SpellingSuggester;

/** The declared names after a statement batch. The result is independent of statement order. */
final class Namespace {
    private static final int MAX_SUGGESTIONS = 50;

    private final Catalog catalog;

    private final DiagnosticCollector diagnostics;

    private final Object2ObjectLinkedOpenHashMap<Identifier, Declaration> declared =
            new Object2ObjectLinkedOpenHashMap<>();
    private final Map<Identifier, Declaration> dropped = new LinkedHashMap<>();
    private final Map<Identifier, Declaration> undeclared = new LinkedHashMap<>();
    private final Map<Identifier, Suspension> suspensions = new LinkedHashMap<>();
    private final Map<Identifier, SyntaxToken> dropTokens = new HashMap<>();
    private final Set<Identifier> invalidNames = new HashSet<>();
    private final List<PendingDeclaration> pendingDeclarations = new ArrayList<>();
    private final List<Statement.Drop> dropStatements = new ArrayList<>();
    // The offsets of references, by script and spelling. This is compact because large scripts mostly repeat a few
    // names.
    private final Map<Script, Map<String, IntList>> references = new HashMap<>();
    private int suggestionCount;

    private record PendingDeclaration(Declaration declaration, SourcePosition namePosition, boolean replacing) {}

    Namespace(Catalog catalog, List<Declaration> replacedDeclarations, DiagnosticCollector diagnostics) {
        this.catalog = catalog;
        replacedDeclarations.forEach(existing -> undeclared.put(existing.name(), existing));
        this.diagnostics = diagnostics;
    }

    void addDeclaration(Declaration declaration, SourcePosition namePosition, boolean replacing) {
        pendingDeclarations.add(new PendingDeclaration(declaration, namePosition, replacing));
    }

    /** Records a name whose statement has an error, to suppress follow-up errors at its references. */
    void declareInvalid(SyntaxToken name) {
        invalidNames.add(new Identifier(name.text()));
    }

    void addDrop(Statement.Drop drop) {
        dropStatements.add(drop);
    }

    void addReference(SyntaxToken name) {
        references
                .computeIfAbsent(name.position().script(), key -> new LinkedHashMap<>())
                .computeIfAbsent(name.text(), key -> new IntArrayList(1))
                .add(name.position().offset());
    }

    /**
     * Applies, in order: drops of existing names, declarations, replacements, and drops of names declared in this
     * batch. Then suspends declarations; if {@code isStartup}, a stored statement may lack a dependency.
     */
    void resolveNames(boolean isStartup) {
        if (mayAffectSuspensions()) {
            catalog.getSuspensions().stream()
                    .map(Suspension::declaration)
                    .filter(suspended -> !undeclared.containsKey(suspended.name()))
                    .forEach(suspended -> declared.put(suspended.name(), suspended));
        }
        declared.ensureCapacity(declared.size() + pendingDeclarations.size());
        dropStatements.removeIf(this::dropExisting);
        pendingDeclarations.stream()
                .filter(pending -> !pending.replacing())
                .forEach(pending -> applyDeclaration(pending, false));
        Set<Identifier> replaced = new HashSet<>();
        pendingDeclarations.stream()
                .filter(PendingDeclaration::replacing)
                .forEach(pending -> applyDeclaration(
                        pending, replaced.add(pending.declaration().name())));
        dropStatements.forEach(this::dropDeclared);
        Predicate<Declaration> mayLackDependency =
                declaration -> isStartup ? declaration.getOwner() == Owner.API : wasSuspended(declaration);
        suspensions.putAll(Suspension.findSuspensions(
                declared.values(),
                mayLackDependency,
                name -> findDeclaration(name).isEmpty() && !invalidNames.contains(name)));
        suspensions.keySet().forEach(declared::remove);
        references.keySet().removeIf(script -> isStartup && script.getOwner() == Owner.API);
        // A feed whose name is reused for a source still counts as undeclared.
        undeclared
                .values()
                .removeIf(existing -> findDeclaration(existing.name())
                        .filter(current -> current.getClass() == existing.getClass())
                        .isPresent());
        references.forEach((script, offsetsByName) ->
                offsetsByName.forEach((text, offsets) -> checkReferences(script, text, offsets)));
        pendingDeclarations.clear();
        references.clear();
    }

    Optional<Declaration> findDeclaration(Identifier name) {
        Declaration declaration = declared.get(name);
        if (declaration != null || dropped.containsKey(name) || undeclared.containsKey(name)) {
            return Optional.ofNullable(declaration);
        }
        return catalog.findDefinition(name).map(Definition::declaration);
    }

    /** Returns whether the batch neither removes nor replaces {@code existing}. */
    boolean isUnchanged(Declaration existing) {
        return !declared.containsKey(existing.name())
                && findDeclaration(existing.name()).isPresent();
    }

    boolean isInvalid(Identifier name) {
        return invalidNames.contains(name);
    }

    /** Returns the name token of the {@code drop} statement that removes {@code name}. */
    Optional<SyntaxToken> findDropToken(Identifier name) {
        return Optional.ofNullable(dropTokens.get(name));
    }

    List<Declaration> getDeclared() {
        return List.copyOf(declared.values());
    }

    void replaceDeclared(UnaryOperator<Declaration> mapper) {
        declared.replaceAll((_, declaration) -> mapper.apply(declaration));
    }

    List<Declaration> getDropped() {
        return List.copyOf(dropped.values());
    }

    List<Suspension> getSuspensions() {
        return List.copyOf(suspensions.values());
    }

    List<Declaration> getUndeclared() {
        return List.copyOf(undeclared.values());
    }

    /** Returns the catalog declarations that the batch removes or replaces. */
    List<Declaration> getSuperseded() {
        if (catalog.isEmpty()) {
            return List.of();
        }
        return Stream.of(declared, dropped, undeclared)
                .flatMap(byName -> byName.keySet().stream())
                .flatMap(name -> catalog.findDefinition(name).stream())
                .map(Definition::declaration)
                .collect(Collectors.toMap(
                        Declaration::name, existing -> existing, (first, duplicate) -> first, LinkedHashMap::new))
                .values()
                .stream()
                .toList();
    }

    /** Returns whether the batch must declare the suspended declarations again, as when it supplies a name they lack. */
    private boolean mayAffectSuspensions() {
        return catalog.hasSuspensions()
                && (!undeclared.isEmpty()
                        || Stream.of(
                                        pendingDeclarations.stream()
                                                .map(pending ->
                                                        pending.declaration().name()),
                                        dropStatements.stream().map(Namespace::getDroppedName),
                                        references.values().stream()
                                                .flatMap(offsetsByName -> offsetsByName.keySet().stream())
                                                .map(Identifier::new))
                                .flatMap(names -> names)
                                .anyMatch(catalog::isSuspendedOrMissing));
    }

    /** Returns whether {@code declaration} was suspended before this batch, which does not replace it. */
    private boolean wasSuspended(Declaration declaration) {
        return catalog.findSuspension(declaration.name())
                .filter(suspension -> suspension.declaration().script().equals(declaration.script()))
                .isPresent();
    }

    private static Identifier getDroppedName(Statement.Drop drop) {
        return drop.kind().isKeyword("subscription")
                ? Identifier.ofSubscription(drop.name().text())
                : new Identifier(drop.name().text());
    }

    private boolean dropExisting(Statement.Drop drop) {
        Identifier name = getDroppedName(drop);
        Optional<Declaration> existing = findDeclaration(name);
        if (existing.isPresent() && tryRecordDrop(drop, existing.get())) {
            dropped.put(name, existing.get());
            declared.remove(name);
        }
        return existing.isPresent();
    }

    private void dropDeclared(Statement.Drop drop) {
        Identifier name = getDroppedName(drop);
        Declaration declaration = declared.get(name);
        if (declaration == null && !invalidNames.contains(name)) {
            reportUnknownName(drop.name(), drop.kind().text().toLowerCase(Locale.ROOT));
        } else if (declaration != null && tryRecordDrop(drop, declaration)) {
            declared.remove(name);
        }
    }

    private boolean tryRecordDrop(Statement.Drop drop, Declaration target) {
        if (!drop.kind().isKeyword(target.getKind())) {
            diagnostics.add(
                    drop.name(),
                    "'" + target.name() + "' is a " + target.getKind() + ". Write 'drop " + target.getKind() + "'.");
            return false;
        }
        if (target.getOwner() != drop.name().position().script().getOwner()) {
            diagnostics.add(drop.name(), formatOwnershipError(target));
            return false;
        }
        dropTokens.put(target.name(), drop.name());
        return true;
    }

    private void applyDeclaration(PendingDeclaration pending, boolean mayReplace) {
        Declaration declaration = pending.declaration();
        Declaration existing = findDeclaration(declaration.name()).orElse(null);
        if (existing == null
                || (mayReplace
                        && existing instanceof Declaration.OfFeed
                        && existing.getOwner() == declaration.getOwner()
                        && getSubscriptionKey(existing).equals(getSubscriptionKey(declaration)))) {
            declared.put(declaration.name(), declaration);
        } else if (existing.getOwner() != declaration.getOwner()) {
            diagnostics.add(pending.namePosition(), "This name is already declared. " + formatOwnershipError(existing));
        } else if (declared.containsKey(existing.name()) && !wasSuspended(existing)) {
            diagnostics.add(
                    pending.namePosition(),
                    "'" + existing.name() + "' is declared twice: here and at " + existing.getStartPosition() + "."
                            + (existing.subscription().isPresent() ? " Give one another name with 'as'." : ""));
        } else {
            boolean bothFeeds = existing.getKind().equals("feed") && declaration instanceof Declaration.OfFeed;
            String hint = bothFeeds
                    ? "Write 'create or replace' to change it."
                    : "Drop it first, in the same request if it is in use.";
            diagnostics.add(
                    pending.namePosition(),
                    "The " + existing.getKind() + " '" + existing.name() + "' is already declared. " + hint);
        }
    }

    /** A subscription replaces an existing subscription with the same name, feed and channel. */
    private static Optional<List<Object>> getSubscriptionKey(Declaration declaration) {
        return declaration
                .subscription()
                .map(subscription ->
                        List.of(subscription.feed(), subscription.target().getChannel()));
    }

    private void checkReferences(Script script, String text, IntList offsets) {
        Identifier name = new Identifier(text);
        if (findDeclaration(name).isPresent() || invalidNames.contains(name)) {
            return;
        }
        SyntaxToken dropToken = dropTokens.get(name);
        Suspension suspension = suspensions.get(name);
        if (suspension != null) {
            if (script.getOwner() == Owner.API) {
                diagnostics.add(
                        new SourcePosition(script, offsets.getInt(0)),
                        "'" + name + "' is suspended: " + suspension.getReason() + ".");
            }
        } else if (dropToken != null) {
            diagnostics.add(
                    dropToken,
                    "'" + name + "' cannot be dropped: it is in use at " + new SourcePosition(script, offsets.getInt(0))
                            + ".");
        } else {
            offsets.forEach(offset ->
                    reportUnknownName(new SyntaxToken(text, new SourcePosition(script, offset)), "source or feed"));
        }
    }

    private void reportUnknownName(SyntaxToken name, String kind) {
        String suggestion = "";
        if (suggestionCount++ < MAX_SUGGESTIONS) {
            Stream<Declaration> candidates = Stream.concat(
                    declared.values().stream(), catalog.getDeclarations().filter(this::isUnchanged));
            suggestion = SpellingSuggester.formatSuggestion(
                    name.text(),
                    candidates
                            .filter(declaration ->
                                    declaration.subscription().isPresent() == kind.equals("subscription"))
                            .map(declaration -> declaration.name().toString()));
        }
        diagnostics.add(name, "No " + kind + " is named '" + name.text() + "'." + suggestion);
    }

    private static String formatOwnershipError(Declaration declaration) {
        return "The " + declaration.getKind() + " '" + declaration.name() + "' "
                + (declaration.getOwner() == Owner.FILE
                        ? "belongs to the script " + declaration.script().getName() + ", and can only be changed there."
                        : "was sent over HTTP, and can only be changed that way.");
    }
}
