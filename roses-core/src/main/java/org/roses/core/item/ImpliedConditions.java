package org.roses.core.item;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;

/**
 * The conditions known to be true for an item from which a search source omitted fields.
 *
 * @param conditions the conditions of the requests that returned the item
 */
public record ImpliedConditions(FieldSet availableFields, Set<SearchCondition> conditions) {
    /** The value for an item with no omitted fields. */
    public static final ImpliedConditions ALL_FIELDS = new ImpliedConditions(FieldSet.ALL, Set.of());

    public static ImpliedConditions of(FieldSet availableFields, SearchCondition condition) {
        return availableFields.all() ? ALL_FIELDS : new ImpliedConditions(availableFields, Set.of(condition));
    }

    ImpliedConditions merge(ImpliedConditions other) {
        FieldSet mergedFields = availableFields.union(other.availableFields);
        return mergedFields.all()
                ? ALL_FIELDS
                : new ImpliedConditions(
                        mergedFields,
                        Stream.concat(conditions.stream(), other.conditions.stream())
                                .collect(Collectors.toUnmodifiableSet()));
    }
}
