package org.roses.core.text;

/** The inner loop of normalizing text and of collapsing its white space. */
final class CharacterMapper {
    private CharacterMapper() {}

    /**
     * Replaces each character from {@code start} to {@code end} with its entry in {@code table}, and moves it left by
     * {@code shift}. Stops early at a character whose entry is U+0000 or U+FFFF, or is a space that would be first or
     * follow another. Returns the index at which it stopped.
     *
     * <p>The constant shift makes this loop several times as fast as one that removes characters itself.
     */
    static int mapInPlace(char[] table, char[] chars, int start, int end, int shift) {
        char previous = start == shift ? ' ' : chars[start - shift - 1];
        int index = start;
        for (; index < end; index++) {
            char mapped = table[chars[index]];
            if ((char) (mapped + 1) <= 1 || ((mapped ^ ' ') | (previous ^ ' ')) == 0) {
                break;
            }
            chars[index - shift] = mapped;
            previous = mapped;
        }
        return index;
    }
}
