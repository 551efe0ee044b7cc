package org.roses.core.catalog;

import org.roses.core.algebra.Identifier;

/**
 * A declaration whose references are resolved.
 *
 * @param digest a hash of the stream definition, including its views and source ids, but not spelling or titles
 */
public record Definition(Declaration declaration, long digest) {
    public Identifier getName() {
        return declaration.name();
    }

    public boolean isFeed() {
        return declaration instanceof Declaration.OfFeed;
    }
}
