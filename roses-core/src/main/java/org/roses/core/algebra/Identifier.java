package org.roses.core.algebra;

import java.text.Normalizer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The name of a source, feed or subscription. Comparison is case-insensitive; {@code toString} preserves the original
 * case.
 */
public final class Identifier implements Comparable<Identifier> {
    // Cannot collide with other keys, which are lower case.
    private static final String SUBSCRIPTION_KEY_PREFIX = "S:";

    private final String originalText;
    private final String key;
    private final int hash;

    public Identifier(String originalText) {
        this(
                originalText,
                isAscii(originalText)
                        ? originalText.toLowerCase(Locale.ROOT)
                        : Normalizer.normalize(originalText, Normalizer.Form.NFC)
                                .toUpperCase(Locale.ROOT)
                                .toLowerCase(Locale.ROOT));
    }

    private Identifier(String originalText, String key) {
        this.originalText = originalText;
        this.key = key;
        this.hash = key.hashCode();
    }

    private static boolean isAscii(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (text.charAt(index) >= 128) {
                return false;
            }
        }
        return true;
    }

    /**
     * Creates a subscription name. Subscriptions have a separate namespace, so a subscription and its feed may have the
     * same name.
     */
    public static Identifier ofSubscription(String originalText) {
        return new Identifier(originalText, SUBSCRIPTION_KEY_PREFIX + new Identifier(originalText).key);
    }

    public static Identifier ofKey(String key) {
        return new Identifier(key, key);
    }

    public boolean isSubscription() {
        return key.startsWith(SUBSCRIPTION_KEY_PREFIX);
    }

    /** Returns the case-folded key, which is equal for equal identifiers. */
    public String getKey() {
        return key;
    }

    /** Returns the case-folded name, which is the key without the prefix of a subscription. */
    public String getFoldedName() {
        return isSubscription() ? key.substring(SUBSCRIPTION_KEY_PREFIX.length()) : key;
    }

    @Override
    public int compareTo(Identifier other) {
        return key.compareTo(other.key);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Identifier identifier && hash == identifier.hash && key.equals(identifier.key);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return originalText;
    }
}
