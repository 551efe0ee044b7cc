package org.roses.core.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Locates words in the original, unnormalized text. */
public final class Highlighter {
    private static final String UNSPACED_SCRIPTS = "\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}";
    // A word includes its invisible format characters, such as soft hyphens.
    private static final Pattern WORD = Pattern.compile("[" + UNSPACED_SCRIPTS + "]\\p{M}*|[\\p{L}\\p{N}\\p{M}&&[^"
            + UNSPACED_SCRIPTS + "]][\\p{L}\\p{N}\\p{M}\\p{Cf}&&[^" + UNSPACED_SCRIPTS + "]]*");
    private static final int LEADING_CONTEXT_LENGTH = 60;
    private static final int MAX_SEARCH_LENGTH = 20_000;

    private Highlighter() {}

    /** Splits {@code text} into parts. The parts at odd indexes are matches of the normalized {@code words}. */
    static List<String> highlightText(String text, Set<String> words) {
        List<String> parts = new ArrayList<>();
        int partStart = 0;
        for (MatchResult word : findWords(text, words).toList()) {
            parts.add(text.substring(partStart, word.start()));
            parts.add(word.group());
            partStart = word.end();
        }
        parts.add(text.substring(partStart));
        return parts;
    }

    /** Like {@link #highlightText}, for at most {@code maxLength} characters that start shortly before the first match. */
    public static List<String> highlightExcerpt(String text, Set<String> words, int maxLength) {
        int firstMatchIndex = findWords(VisibleText.truncate(text, MAX_SEARCH_LENGTH), words)
                .mapToInt(MatchResult::start)
                .findFirst()
                .orElse(0);
        int start = firstMatchIndex <= maxLength - LEADING_CONTEXT_LENGTH
                ? 0
                : Math.min(
                        firstMatchIndex,
                        text.indexOf(' ', firstMatchIndex - LEADING_CONTEXT_LENGTH) < 0
                                ? firstMatchIndex
                                : text.indexOf(' ', firstMatchIndex - LEADING_CONTEXT_LENGTH) + 1);
        return highlightText((start == 0 ? "" : "…") + VisibleText.truncate(text.substring(start), maxLength), words);
    }

    private static Stream<MatchResult> findWords(String text, Set<String> words) {
        return words.isEmpty()
                ? Stream.empty()
                : WORD.matcher(text)
                        .results()
                        .filter(word ->
                                TokenizedText.of(word.group()).toList().stream().anyMatch(words::contains));
    }
}
