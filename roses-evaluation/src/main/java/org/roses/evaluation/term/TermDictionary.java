package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.TermQuery;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.clause.Check.Term;

/** All the terms of a plan. Immutable. */
public final class TermDictionary {
    private final FieldTerms[] fields;

    /**
     * A term is identified by its index in {@code checks}. Terms on {@code item} are looked up in each field that
     * {@code item} covers.
     */
    public TermDictionary(List<Check> checks) {
        Map<Field, Map<TermQuery.Kind, Map<String, IntList>>> termsByField = new LinkedHashMap<>();
        for (int checkId = 0; checkId < checks.size(); checkId++) {
            if (checks.get(checkId) instanceof Term term) {
                for (Field field :
                        term.field() == Field.Standard.ITEM ? Field.Standard.ITEM_FIELDS : List.of(term.field())) {
                    termsByField
                            .computeIfAbsent(field, _ -> new EnumMap<>(TermQuery.Kind.class))
                            .computeIfAbsent(term.kind(), _ -> new HashMap<>())
                            .computeIfAbsent(term.text(), _ -> new IntArrayList(1))
                            .add(checkId);
                }
            }
        }
        // If feeds test only {@code item}, its fields have the same terms and share their tables.
        Map<Map<TermQuery.Kind, Map<String, IntList>>, TermTables> tables = new HashMap<>();
        this.fields = termsByField.entrySet().stream()
                .map(entry -> new FieldTerms(entry.getKey(), tables.computeIfAbsent(entry.getValue(), TermTables::new)))
                .toArray(FieldTerms[]::new);
    }

    /** Adds each term of {@code item} to {@code foundTerms}, possibly more than once. */
    public void findTerms(AnalysedItem item, IntArrayList foundTerms) {
        for (FieldTerms fieldTerms : fields) {
            for (FieldValue value : item.getValues(fieldTerms.field())) {
                fieldTerms.tables().findTerms(value, fieldTerms.field().isUrl(), foundTerms);
            }
        }
    }

    private record FieldTerms(Field field, TermTables tables) {}
}
