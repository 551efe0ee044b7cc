package org.roses.core.algebra;

import java.util.Arrays;

/** The join type, which determines the main items that are emitted. */
public enum JoinKind {
    INNER("join"),
    LEFT("left join"),
    ANTI("anti join");

    private final String keywords;

    JoinKind(String keywords) {
        this.keywords = keywords;
    }

    /** Returns the kind whose first keyword is {@code keyword}, in any letter case. */
    public static JoinKind ofKeyword(String keyword) {
        return Arrays.stream(values())
                .filter(kind -> kind.keywords.split(" ", 2)[0].equalsIgnoreCase(keyword))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No join starts with the keyword '" + keyword + "'"));
    }

    @Override
    public String toString() {
        return keywords;
    }
}
