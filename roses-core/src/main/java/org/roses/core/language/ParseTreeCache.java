package org.roses.core.language;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.roses.core.language.grammar.RosesParser.StatementContext;

/**
 * Reuses parse trees within one script. A tree depends only on the types of its tokens, and a large script repeats a
 * few sequences of types.
 */
final class ParseTreeCache {
    private static final int MAX_CACHED_TOKENS = 50_000;

    private final Map<IntList, Entry> entriesByTypes = new HashMap<>();
    private int cachedTokenCount;

    private record Entry(List<Token> tokens, StatementContext tree) {}

    /**
     * Returns the tree of {@code tokens}, which is valid until the next call. In a reused tree, only the type, the text
     * and the start and stop index of each token are current.
     */
    StatementContext getOrParse(List<Token> tokens, Function<List<Token>, StatementContext> parser) {
        int[] types = new int[tokens.size()];
        for (int index = 0; index < types.length; index++) {
            types[index] = tokens.get(index).getType();
        }
        Entry entry = entriesByTypes.get(IntArrayList.wrap(types));
        if (entry == null) {
            StatementContext tree = parser.apply(tokens);
            if (cachedTokenCount + types.length <= MAX_CACHED_TOKENS) {
                cachedTokenCount += types.length;
                entriesByTypes.put(IntArrayList.wrap(types), new Entry(List.copyOf(tokens), tree));
            }
            return tree;
        }
        for (int index = 0; index < types.length; index++) {
            CommonToken cachedToken = (CommonToken) entry.tokens.get(index);
            cachedToken.setStartIndex(tokens.get(index).getStartIndex());
            cachedToken.setStopIndex(tokens.get(index).getStopIndex());
        }
        return entry.tree;
    }
}
