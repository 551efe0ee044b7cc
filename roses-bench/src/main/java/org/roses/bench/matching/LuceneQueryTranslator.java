package org.roses.bench.matching;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.RegexpQuery;
import org.apache.lucene.search.TermQuery;
import org.roses.bench.workload.Formula;

/** Translates formulas to Lucene queries. Equal atoms share one object, which saves Lucene time and memory. */
final class LuceneQueryTranslator {
    private final Map<Formula, Query> atoms = new HashMap<>();
    private final Map<Query, Term> prefixes = new HashMap<>();
    private final Set<String> fields = new TreeSet<>();

    Query translateQuery(Formula formula) {
        return switch (formula) {
            case Formula.And and -> {
                BooleanQuery.Builder conjunction = new BooleanQuery.Builder();
                for (Formula operand : and.operands()) {
                    if (operand instanceof Formula.Not not) {
                        conjunction.add(translateQuery(not.operand()), Occur.MUST_NOT);
                    } else {
                        conjunction.add(translateQuery(operand), Occur.FILTER);
                    }
                }
                yield conjunction.build();
            }
            case Formula.Or or -> {
                BooleanQuery.Builder disjunction = new BooleanQuery.Builder();
                or.operands().forEach(operand -> disjunction.add(translateQuery(operand), Occur.SHOULD));
                yield disjunction.build();
            }
            default -> atoms.computeIfAbsent(formula, this::translateAtom);
        };
    }

    /** Returns the fields that any query reads. Other fields need not be indexed. */
    Set<String> getFields() {
        return fields;
    }

    /** Returns the literal prefix of each prefix query and regular expression. */
    Map<Query, Term> getPrefixes() {
        return prefixes;
    }

    private Query translateAtom(Formula formula) {
        if (formula instanceof Formula.Contains contains) {
            Term firstTerm = createTerm(contains.field(), contains.words().get(0));
            return contains.words().size() == 1
                    ? new TermQuery(firstTerm)
                    : new PhraseQuery(contains.field(), contains.words().toArray(String[]::new));
        }
        if (formula instanceof Formula.Prefix prefix) {
            Term prefixTerm = createTerm(prefix.field(), prefix.prefix());
            return registerPrefix(prefixTerm, new PrefixQuery(prefixTerm));
        }
        Formula.Matches matches = (Formula.Matches) formula;
        return registerPrefix(
                createTerm(matches.field(), matches.prefix()),
                new RegexpQuery(createTerm(matches.field(), matches.prefix() + matches.suffixPattern())));
    }

    private Query registerPrefix(Term prefixTerm, Query query) {
        prefixes.put(query, prefixTerm);
        return query;
    }

    private Term createTerm(String field, String text) {
        fields.add(field);
        return new Term(field, text);
    }
}
