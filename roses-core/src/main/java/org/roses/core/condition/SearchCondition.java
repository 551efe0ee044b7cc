package org.roses.core.condition;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;

/** A condition in canonical form: no operand has its parent's connective, and operands are distinct and sorted. Immutable. */
public final class SearchCondition implements Comparable<SearchCondition> {
    public static final SearchCondition TRUE = new SearchCondition(Kind.ALL, "true", List.of(), Set.of(), null);
    public static final SearchCondition FALSE = new SearchCondition(Kind.ANY, "false", List.of(), Set.of(), null);

    private final Kind kind;
    private final String text;
    private final List<SearchCondition> children;
    private final Set<String> fields;
    private final @Nullable SearchTerm term;
    private final boolean exact;

    public enum Kind {
        LITERAL,
        ALL,
        ANY;

        public Kind getDual() {
            return switch (this) {
                case ALL -> ANY;
                case ANY -> ALL;
                case LITERAL -> LITERAL;
            };
        }
    }

    private SearchCondition(
            Kind kind, String text, List<SearchCondition> children, Set<String> fields, @Nullable SearchTerm term) {
        this.kind = kind;
        this.text = text;
        this.children = children;
        this.fields = fields;
        this.term = term;
        this.exact = term != null
                ? term.getTextWithSpelling().equals(text)
                : kind != Kind.LITERAL && children.stream().allMatch(SearchCondition::isExact);
    }

    /**
     * Creates a literal: an atom or its negation.
     *
     * @param fields the fields required to evaluate the literal
     * @param term the term to push down to the source, which may match a superset
     */
    public static SearchCondition literal(String text, Set<String> fields, Optional<SearchTerm> term) {
        String fullText = term.map(searchTerm -> searchTerm.text().equals(text)
                        ? searchTerm.getTextWithSpelling()
                        : text + " ~ " + searchTerm.getTextWithSpelling())
                .orElse(text);
        return new SearchCondition(Kind.LITERAL, fullText, List.of(), fields, term.orElse(null));
    }

    /** Creates the literal that a source evaluates for {@code term}. */
    public static SearchCondition ofTerm(SearchTerm term) {
        return literal(term.text(), Set.of(), Optional.of(term));
    }

    public static SearchCondition allOf(Collection<SearchCondition> children) {
        return of(Kind.ALL, children);
    }

    public static SearchCondition anyOf(Collection<SearchCondition> children) {
        return of(Kind.ANY, children);
    }

    public static SearchCondition of(Kind kind, Collection<SearchCondition> operands) {
        SortedSet<SearchCondition> flattened = new TreeSet<>();
        for (SearchCondition operand : operands) {
            if (operand.kind == kind.getDual() && operand.children.isEmpty()) {
                return operand;
            }
            flattened.addAll(operand.getOperands(kind));
        }
        if (flattened.size() < 2) {
            return flattened.isEmpty() ? (kind == Kind.ALL ? TRUE : FALSE) : flattened.first();
        }
        StringJoiner text = new StringJoiner(kind == Kind.ALL ? " and " : " or ");
        Set<String> fields = new HashSet<>();
        for (SearchCondition child : flattened) {
            text.add(child.isLiteral() ? child.text : "(" + child.text + ")");
            fields.addAll(child.fields);
        }
        return new SearchCondition(kind, text.toString(), List.copyOf(flattened), fields, null);
    }

    public Kind getKind() {
        return kind;
    }

    public boolean isLiteral() {
        return kind == Kind.LITERAL;
    }

    public List<SearchCondition> getChildren() {
        return children;
    }

    /** Returns the children if the kind is {@code connective}, otherwise a list of this condition. */
    public List<SearchCondition> getOperands(Kind connective) {
        return kind == connective ? children : List.of(this);
    }

    /** Returns the fields required to evaluate this condition. */
    public Set<String> getFields() {
        return fields;
    }

    public Optional<SearchTerm> getTerm() {
        return Optional.ofNullable(term);
    }

    public Stream<SearchCondition> getLiterals() {
        return isLiteral() ? Stream.of(this) : children.stream().flatMap(SearchCondition::getLiterals);
    }

    /** Returns the number of literals. */
    public int size() {
        int size = isLiteral() ? 1 : 0;
        for (SearchCondition child : children) {
            size += child.size();
        }
        return size;
    }

    /** Returns whether every literal has a term that can be pushed down. */
    public boolean canPushDown() {
        return isLiteral() ? term != null : children.stream().allMatch(SearchCondition::canPushDown);
    }

    /** Returns whether every literal is equivalent to its pushed-down term. */
    public boolean isExact() {
        return exact;
    }

    /** Replaces each literal with its pushed-down term, or with true if it has no term. */
    public SearchCondition toPushedDownCondition() {
        return isExact() ? this : mapLiterals(literal -> literal.term == null ? TRUE : ofTerm(literal.term));
    }

    public SearchCondition mapLiterals(UnaryOperator<SearchCondition> mapper) {
        return isLiteral() ? mapper.apply(this) : of(kind, Lists.map(children, child -> child.mapLiterals(mapper)));
    }

    /**
     * Returns whether this condition syntactically implies {@code other}. The test is complete for a conjunction of
     * literals.
     */
    public boolean implies(SearchCondition other) {
        if (other.kind == Kind.ALL) {
            return other.children.stream().allMatch(this::implies);
        }
        if (kind == Kind.ANY) {
            return children.stream().allMatch(child -> child.implies(other));
        }
        if (isLiteral() && other.isLiteral()) {
            return equals(other) || (term != null && other.term != null && other.isExact() && term.implies(other.term));
        }
        return other.children.stream().anyMatch(this::implies)
                || children.stream().anyMatch(child -> child.implies(other));
    }

    @Override
    public int compareTo(SearchCondition other) {
        return text.compareTo(other.text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SearchCondition condition && text.equals(condition.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
