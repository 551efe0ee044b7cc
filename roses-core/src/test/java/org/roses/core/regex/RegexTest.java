package org.roses.core.regex;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.RosesException;
import org.roses.core.fixtures.Iterations;

class RegexTest {
    private static final List<String> PATTERN_TOKENS = List.of(
            "a",
            "a",
            "b",
            "b",
            "ab",
            "aba",
            "b a",
            "ask",
            "(?:aba|bab)",
            "\\n",
            "(?s)",
            "(?U)",
            "(?<m>",
            "(a|\\w)",
            "[\\W\\d]",
            "\\A",
            "K",
            "s",
            "é",
            " ",
            " ",
            "-",
            "\\.",
            "\\ ",
            ".",
            "\\s",
            "\\w",
            "\\W",
            "\\b",
            "\\B",
            "^",
            "$",
            "\\z",
            "[ab]",
            "[^a]",
            "[\\w-]",
            "[^\\Wa]",
            "(?m)",
            "[]a]",
            "[[:alpha:] ]",
            "\\pL",
            "\\x20",
            "\\040",
            "\\x{61}",
            "\\Qa b\\E",
            "(",
            "(",
            "(?:",
            "(?i:",
            "(?P<n>",
            ")",
            ")",
            ")",
            "|",
            "?",
            "*",
            "+",
            "+?",
            "{2}",
            "{0,2}",
            "{1,}",
            "{0}",
            "{",
            "{,2}",
            "{01}",
            "}",
            "]",
            "(?i)",
            "🔥");
    private static final List<String> TEXT_TOKENS = List.of(
            "a",
            "a",
            "b",
            "b",
            "ab",
            "A",
            "k",
            "\u212A",
            "ſ",
            "É",
            "ж",
            " ",
            " ",
            " ",
            "-",
            ".",
            "{",
            "]",
            "🔥",
            "\n",
            "aba",
            "aſ\u212A",
            "\uD83D");

    private static String generateString(Random random, List<String> tokens, int maxTokenCount) {
        return random.ints(1 + random.nextInt(maxTokenCount), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(joining());
    }

    private static boolean containsRequiredLiterals(RequiredLiterals requiredLiterals, String foldedText) {
        return requiredLiterals.literals().stream().map(Regex::toSearchText).allMatch(foldedText::contains)
                && requiredLiterals.alternations().stream()
                        .allMatch(alternation ->
                                alternation.stream().anyMatch(branch -> containsRequiredLiterals(branch, foldedText)));
    }

    @Test
    void agreesWithRe2jAndEveryMatchContainsRequiredLiterals() {
        Random random = new Random(11);
        int matchCount = 0;
        for (int iteration = 0; iteration < Iterations.scaleCount(20_000); iteration++) {
            String patternText = generateString(random, PATTERN_TOKENS, 7);
            Pattern referencePattern;
            try {
                referencePattern = Pattern.compile(patternText);
            } catch (com.google.re2j.PatternSyntaxException exception) {
                assertThatThrownBy(() -> Regex.compile(patternText)).isInstanceOf(RosesException.class);
                continue;
            }
            Regex regex = Regex.compile(patternText);
            for (int sampleIndex = 0; sampleIndex < 12; sampleIndex++) {
                String text = generateString(random, TEXT_TOKENS, 24);
                // RE2/J is the reference for word classes only on ASCII letters, so it gets ASCII substitutes.
                boolean usesWordClass = patternText.matches(".*\\\\[wWbB].*");
                if (usesWordClass) {
                    text = text.replaceAll("[\u212AſÉж]", patternText.contains("[:") ? "z" : "ж");
                }
                Matcher matcher = referencePattern.matcher(usesWordClass ? text.replace('ж', 'z') : text);
                boolean expected = matcher.find();
                Optional<String> expectedMatch =
                        expected ? Optional.of(text.substring(matcher.start(), matcher.end())) : Optional.empty();
                if (regex.occursIn(text) != expected
                        || !regex.findFirstMatch(text).equals(expectedMatch)
                        || (expected
                                && !containsRequiredLiterals(regex.getRequiredLiterals(), Regex.toSearchText(text)))) {
                    throw new AssertionError("/" + patternText + "/ on '" + text + "' should be " + expectedMatch
                            + "; required literals: " + regex.getRequiredLiterals());
                }
                matchCount += expected ? 1 : 0;
            }
        }
        assertThat(matchCount).isGreaterThan(Iterations.scaleCount(10_000));
    }

    @Test
    void extractsRequiredLiterals() {
        RequiredLiterals requiredLiterals =
                Regex.compile("(?i)\\bColou?r-(red|blue)s+\\d").getRequiredLiterals();
        assertThat(requiredLiterals.literals()).containsExactly("colo", "r-", "s");
        assertThat(requiredLiterals.alternations().get(0))
                .flatExtracting(RequiredLiterals::literals)
                .containsExactly("red", "blue");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            \\bтест\\b       ; новый тест готов ; тест
            \\bтест\\b       ; тестовый протест ;
            (?i)\\bТЕСТ\\w*  ; 🔥 тестовый      ; тестовый
            \\bcaf\\b        ; un café noir     ;
            caf\\B           ; un café noir     ; caf
            ^\\w+$           ; किताब            ; किताब
            (?i)^\\w+$       ; 𞤀𞤣𞤤𞤢𞤥           ; 𞤀𞤣𞤤𞤢𞤥
            (?i)[\\w-]+\\b    ; ᲡᲐᲥᲐ!            ; ᲡᲐᲥᲐ
            \\W              ; été              ;
            [\\W\\d]+        ; été, 2é          ; ', 2'
            (?i)[^\\W\\d]+   ; 2été2            ; été
            \\b\\Q𠀀.\\E     ; é 𠀀.            ; 𠀀.
            """)
    void wordClassesAndBoundariesCoverEveryScript(String pattern, String text, String expectedMatch) {
        Regex regex = Regex.compile(pattern);
        assertThat(regex.findFirstMatch(text)).isEqualTo(Optional.ofNullable(expectedMatch));
        assertThat(regex.occursIn(text)).isEqualTo(expectedMatch != null);
    }

    @Test
    @Timeout(30)
    void unicodeBoundariesDoNotBacktrack() {
        String text = "ж".repeat(50_000) + "!";
        assertThat(Regex.compile("\\b(\\w+)+\\b$").occursIn(text)).isFalse();
    }

    @Test
    @Timeout(30)
    void compilesManyWordClasses() {
        Regex regex = Regex.compile("(?i)^" + "\\w[\\W]".repeat(800));
        assertThat(regex.occursIn("é!".repeat(800))).isTrue();
        assertThat(regex.occursIn("é!".repeat(799) + "éé")).isFalse();
    }

    @Test
    @Timeout(30)
    void repeatedLiteralCandidatesAreScannedOnce() {
        String text = "abc".repeat(300_000);
        assertThat(Regex.compile("abc\\d").occursIn(text)).isFalse();
        assertThat(Regex.compile("\\d.*abc").occursIn(text)).isFalse();
        assertThat(Regex.compile("abc[a-c]*\\d").occursIn(text + "1")).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"4000, 1000000, 80000", "1000000, 20000, 20000"})
    void concurrentSearchesAgreeWithRe2jWhileStatesAreEvicted(int maxTableBytes, int maxTotalBytes, int expectedLimit) {
        DfaCache cache = new DfaCache(maxTableBytes, maxTotalBytes);
        // The DFA of each pattern has more than 1,000 states.
        List<Regex> regexes = IntStream.range(10, 30)
                .mapToObj(count -> Regex.compile("a[ab]{" + count + "}$", cache))
                .toList();
        IntStream.range(0, 300).parallel().forEach(seed -> {
            String text = generateString(new Random(seed), List.of("a", "b"), 200);
            Regex regex = regexes.get(seed % regexes.size());
            assertThat(regex.occursIn(text))
                    .isEqualTo(Pattern.compile(regex.toString()).matcher(text).find());
            assertThat(cache.getTotalBytes()).isBetween(1L, (long) expectedLimit);
        });
    }
}
