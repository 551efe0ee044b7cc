package org.roses.bench.matching;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.Term;
import org.apache.lucene.monitor.CustomQueryHandler;
import org.apache.lucene.monitor.QueryTree;
import org.apache.lucene.monitor.TermWeightor;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/**
 * Lets Lucene's presearcher index prefix queries and regular expressions by their literal prefixes. By default, the
 * presearcher would run each such query on every document.
 */
final class PrefixQueryHandler implements CustomQueryHandler {
    static final String PREFIX_MARKER = "*";

    private final Map<Query, Term> prefixesByQuery;
    private final Map<String, Set<String>> prefixesByField;
    private final int[] prefixLengths;

    PrefixQueryHandler(Map<Query, Term> prefixesByQuery) {
        this.prefixesByQuery = prefixesByQuery;
        this.prefixesByField = prefixesByQuery.values().stream()
                .collect(Collectors.groupingBy(Term::field, Collectors.mapping(Term::text, Collectors.toSet())));
        this.prefixLengths = prefixesByQuery.values().stream()
                .mapToInt(prefix -> prefix.text().length())
                .distinct()
                .sorted()
                .toArray();
    }

    @Override
    public @Nullable QueryTree handleQuery(Query query, TermWeightor weightor) {
        Term prefix = prefixesByQuery.get(query);
        return prefix == null
                ? null
                : QueryTree.term(new Term(prefix.field(), prefix.text() + PREFIX_MARKER), weightor);
    }

    /** Emits, after each token, those of its prefixes that occur in a query. */
    @Override
    public TokenStream wrapTermStream(String field, TokenStream tokens) {
        Set<String> queryPrefixes = prefixesByField.get(field);
        return queryPrefixes == null ? tokens : new PrefixTokenFilter(tokens, queryPrefixes);
    }

    private final class PrefixTokenFilter extends TokenFilter {
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final Deque<String> pendingPrefixes = new ArrayDeque<>();
        private final Set<String> queryPrefixes;

        PrefixTokenFilter(TokenStream tokens, Set<String> queryPrefixes) {
            super(tokens);
            this.queryPrefixes = queryPrefixes;
        }

        @Override
        public boolean incrementToken() throws IOException {
            if (!pendingPrefixes.isEmpty()) {
                clearAttributes();
                term.append(pendingPrefixes.remove()).append(PREFIX_MARKER);
                return true;
            }
            if (!input.incrementToken()) {
                return false;
            }
            for (int index = 0; index < prefixLengths.length && prefixLengths[index] <= term.length(); index++) {
                String prefix = new String(term.buffer(), 0, prefixLengths[index]);
                if (queryPrefixes.contains(prefix)) {
                    pendingPrefixes.add(prefix);
                }
            }
            return true;
        }
    }
}
