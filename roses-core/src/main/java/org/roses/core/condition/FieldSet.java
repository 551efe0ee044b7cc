package org.roses.core.condition;

import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The fields included in a search response: {@code all}, or those in {@code fieldNames}, as named in the query
 * language.
 */
public record FieldSet(boolean all, Set<String> fieldNames) {
    public static final FieldSet ALL = new FieldSet(true, Set.of());

    public boolean containsAll(Collection<String> requiredNames) {
        return all || fieldNames.containsAll(requiredNames);
    }

    public FieldSet union(FieldSet other) {
        return all || other.all ? ALL : new FieldSet(false, unionNames(fieldNames, other.fieldNames));
    }

    public FieldSet intersect(FieldSet other) {
        if (all || other.all) {
            return all ? other : this;
        }
        return new FieldSet(
                false, fieldNames.stream().filter(other.fieldNames::contains).collect(Collectors.toUnmodifiableSet()));
    }

    public static Set<String> unionNames(Set<String> left, Set<String> right) {
        return left.containsAll(right)
                ? left
                : Stream.concat(left.stream(), right.stream()).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public String toString() {
        return all ? "all fields" : String.join(", ", new TreeSet<>(fieldNames));
    }
}
