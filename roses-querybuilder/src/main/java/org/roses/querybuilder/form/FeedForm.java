package org.roses.querybuilder.form;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The form model of one {@code create feed} statement. Omitted strings are empty.
 *
 * @param where a group, with no parts if there is no filter; the same applies to the filter of each term
 */
public record FeedForm(
        String name,
        String title,
        boolean isPublic,
        boolean replacing,
        List<UnionTerm> union,
        List<Join> joins,
        Predicate where,
        @Nullable Distinct distinct) {
    public FeedForm {
        requireNonNull(where);
    }

    /** {@code kind} is "name", "location", or "group" for a term with a nested {@code union}. */
    public record UnionTerm(String kind, String text, List<UnionTerm> union, Predicate filter, String variable) {
        public UnionTerm {
            requireNonNull(filter);
        }
    }

    /** {@code kind} is "join", "left" or "anti". */
    public record Join(
            String kind, Window window, List<UnionTerm> union, String variable, Predicate condition, String name) {
        public Join {
            requireNonNull(window);
            requireNonNull(condition);
        }
    }

    /** {@code unit} is "items" or a time unit in the plural. */
    public record Window(String count, String unit) {}

    public record Distinct(
            Field field,
            boolean similar,
            String threshold,
            @Nullable Window window) {
        public Distinct {
            requireNonNull(field);
        }
    }

    /** {@code path} applies only if {@code name} is "element". */
    public record Field(String name, String path, boolean inWindow) {}

    /** {@code kind} is "text", "empty" (the empty string), "number", "ago" (with a {@code unit}) or "field". */
    public record Value(
            String kind, String text, String unit, @Nullable Field field) {}

    /**
     * A condition on a field, or a group of conditions.
     *
     * @param operator for a group, "all", "any", "none" or a variable; otherwise an operator of the language,
     *     optionally prefixed with "not "
     */
    public record Predicate(
            String operator,
            List<Predicate> parts,
            @Nullable Field field,
            List<Value> values,
            String threshold) {
        static Predicate group(String operator, List<Predicate> parts) {
            return new Predicate(operator, parts, null, List.of(), "");
        }
    }
}
