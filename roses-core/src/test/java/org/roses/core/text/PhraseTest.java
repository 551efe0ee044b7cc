package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PhraseTest {
    private static boolean containsLiteral(String text, String literal) {
        return Phrase.parse(literal).orElseThrow().occursIn(TokenizedText.of(text));
    }

    private static String generateString(Random random, List<String> tokens, int maxTokenCount) {
        return random.ints(1 + random.nextInt(maxTokenCount), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rais* interest rate* | Bank raises interest rates  | true
            rais* interest rate* | Bank praises interest rates | false
            *wahl                | Vor der Bundestagswahl      | true
            *wahl                | Wahl                        | true
            *wahl                | Wahlkampf                   | false
            *wahl*               | Bundestagswahlkampf         | true
            der *wahl            | Vor der Bundestagswahl      | true
            .*net                | Use .dotnet                 | true
            hur*!                | Hurray!                     | true
            hur*!                | Hurray                      | false
            A**                  | A* search                   | true
            A**                  | A search                    | false
            **args               | Pass args                   | false
            日本                 | 前往日本旅行                | true
            日本                 | 他来自日，本周出发          | false
            日本*                | 日 本                       | false
            日 本                | 日，本                      | true
            日，本               | 日本                        | true
            서울                 | 에서 울다                   | false
            新iPhone             | 新 iPhone                   | true
            """)
    void matchesWildcardsAndAdjacentCharacters(String literal, String text, boolean expected) {
        assertThat(containsLiteral(text, literal)).isEqualTo(expected);
    }

    @Test
    void fieldValueRequiresAdjacentCharactersAndHasNoWildcards() {
        assertThat(Phrase.containsSequence(TokenizedText.of("日本"), TokenizedText.of("去日本")))
                .isTrue();
        assertThat(Phrase.containsSequence(TokenizedText.of("日本"), TokenizedText.of("日，本")))
                .isFalse();
        assertThat(Phrase.containsSequence(TokenizedText.of("rais*"), TokenizedText.of("raises")))
                .isFalse();
    }

    @Test
    void agreesWithNaiveRegularExpression() {
        Random random = new Random(5);
        List<String> literalTokens = List.of("a ", "ab ", "a* ", "*b ", "*ab* ", "日 ", "日本 ", "本日 ");
        List<String> textTokens = List.of("a", "b", "ab", " ", " ", ",", "日", "本");
        int matchCount = 0;
        for (int iteration = 0; iteration < 20_000; iteration++) {
            String literal = generateString(random, literalTokens, 3).strip();
            String text = generateString(random, textTokens, 14);
            String regex = literal.replaceAll("[ab*]+", "(?<![ab])$0(?![ab])")
                    .replace("*", "[ab]*")
                    .replace(" ", "[ ,]*");
            boolean expected = Pattern.compile(regex).matcher(text).find();
            assertThat(containsLiteral(text, literal))
                    .as("'%s' in '%s'", literal, text)
                    .isEqualTo(expected);
            matchCount += expected ? 1 : 0;
        }
        assertThat(matchCount).isGreaterThan(1_000);
    }

    @Test
    void canonicalLiteralParsesToEquivalentPhrase() {
        Random random = new Random(6);
        List<String> tokens = List.of("a", "b", "*", "*", " ", "!", "日");
        for (int iteration = 0; iteration < 20_000; iteration++) {
            String literal = generateString(random, tokens, 6);
            String text = generateString(random, tokens, 10);
            Phrase.parse(literal).ifPresent(phrase -> {
                Phrase reparsed = Phrase.parse(phrase.toString()).orElseThrow();
                assertThat(reparsed).as(literal).isEqualTo(phrase);
                assertThat(reparsed.occursIn(TokenizedText.of(text)))
                        .as("'%s' in '%s'", literal, text)
                        .isEqualTo(phrase.occursIn(TokenizedText.of(text)));
            });
        }
    }

    @Test
    void highlightsWordsWithSpellingVariantsAndInvisibleCharacters() {
        assertThat(Highlighter.highlightText("Bun\u00ADdes\u00ADtag, ёлка", Set.of("bundestag", "елка")))
                .containsExactly("", "Bun\u00ADdes\u00ADtag", ", ", "ёлка", "");
    }
}
