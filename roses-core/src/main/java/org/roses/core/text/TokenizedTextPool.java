package org.roses.core.text;

import java.util.ArrayList;
import java.util.List;

/**
 * Reuses tokenization buffers from one item to the next, because recently used memory is in the
 * processor cache and newly allocated memory is not. Not thread-safe.
 */
public final class TokenizedTextPool {
    private static final int MAX_POOL_SIZE = 8;
    private static final int MAX_POOLED_TEXT_LENGTH = 32_768;

    private final List<TokenizedText> pool = new ArrayList<>();
    private int usedCount;

    /** Tokenizes {@code text}. The result is valid until {@link #releaseAll} is called. */
    public TokenizedText tokenize(String text) {
        if (usedCount == MAX_POOL_SIZE || text.length() > MAX_POOLED_TEXT_LENGTH) {
            return TokenizedText.of(text);
        }
        if (usedCount == pool.size()) {
            pool.add(TokenizedText.of(""));
        }
        return pool.get(usedCount++).reset(text);
    }

    public void releaseAll() {
        usedCount = 0;
    }
}
