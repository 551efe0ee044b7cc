package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.text.Normalizer;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenizedTextTest {
    private static String normalize(String text) {
        return TokenizedText.of(text).getNormalizedText();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Hello,  World!      | hello world
            Straße STRAẞE       | strasse strasse
            Łódź Ørsted Đà Nẵng | lodz orsted da nang
            ЁЛКА ёлка йод       | елка елка йод
            Œuvre Ærø ǣ         | oeuvre aero ae
            мʼясо               | м ясо
            كِتَاب كـتـاب هٰذا      | كتاب كتاب هذا
            أسعار إلى آب ٱل سؤال | اسعار الى اب ال سؤال
            ایران کتاب          | ايران كتاب
            שָׁלוֹם               | שלום
            ज़रा ऱ               | जरा र
            ISPARTA ısparta İ   | isparta isparta i
            ΟΔΌΣ οδός           | οδοσ οδοσ
            мой мои             | мой мои
            iPhone™ №5 25℃      | iphone 5 25
            𝐁𝐨𝐥𝐝 ｗｉｄｅ m²      | bold wide m2
            東京タワーiPhone     | 東 京 タ ワ ー iphone
            ｶﾞｲﾄﾞ               | ガ イ ド
            서울에서              | 서 울 에 서
            ไทย                 | ไ ท ย
            काम पूरा             | काम पूरा
            """)
    void normalizesAndTokenizes(String text, String expectedWords) {
        assertThat(TokenizedText.of(text).toList()).containsExactly(expectedWords.split(" "));
    }

    @Test
    void normalizesComposedAndDecomposedTextEqually() {
        String text = "café мой がぎ 서울 ἄλφα ёлка أسعار سؤال ऱ";
        assertThat(normalize(Normalizer.normalize(text, Normalizer.Form.NFD))).isEqualTo(normalize(text));
    }

    @Test
    void invisibleCharactersDoNotSplitWords() {
        assertThat(TokenizedText.of("Bun\u00ADdes\u200Btag \u2060x\uFE0F").toList())
                .containsExactly("bundestag", "x");
    }

    @Test
    void normalizationIsIdempotent() {
        Random random = new Random(1);
        for (int iteration = 0; iteration < 20_000; iteration++) {
            StringBuilder text = new StringBuilder();
            random.ints(6, 0, 6)
                    .forEach(rangeIndex -> text.appendCodePoint(
                            random.nextInt(new int[] {0x80, 0x500, 0x500, 0x3400, 0x10000, 0x20000}[rangeIndex])));
            String normalized = normalize(text.toString());
            assertThat(normalize(normalized))
                    .as("%s", text.codePoints().mapToObj(Integer::toHexString).toList())
                    .isEqualTo(normalized);
        }
    }

    @Test
    void normalizesPartsOfATextLikeTheWholeText() {
        Random random = new Random(2);
        String[] parts = {
            "plain words ",
            "e",
            "е",
            " ",
            "\u0308",
            "\u0640",
            "\u064E",
            "ا",
            "\u1100",
            "\u1161",
            "\u11A8",
            "가",
            "\u00AD",
            "…",
            "ß",
            "\uFDFA",
            "😀",
            "ｶ",
            "ﾞ",
            "\t",
            "\u0001",
            "¨",
            "क",
            "\u093C",
            "<",
            "\u0338"
        };
        for (int iteration = 0; iteration < 20_000; iteration++) {
            String text = random.ints(8, 0, parts.length)
                    .mapToObj(index -> parts[index])
                    .collect(Collectors.joining());
            assertThat(normalize(text)).as(text).isEqualTo(TextNormalizer.normalize(text));
        }
    }

    @Test
    void wordKeyEqualsKeyOfItsString() {
        TokenizedText words = TokenizedText.of("one Über ninechars tenletters мир 東");
        assertThat(IntStream.range(0, words.getWordCount()).mapToObj(words::getKey))
                .isEqualTo(
                        words.toList().stream().map(TokenizedText::computeKey).toList());
        assertThat(IntStream.range(0, words.getWordCount()).mapToObj(wordIndex -> words.getKey(wordIndex) > 0))
                .containsExactly(true, true, true, false, false, false);
    }

    @Test
    void wordsAndKeysDoNotDependOnTheirOffset() {
        Random random = new Random(3);
        List<String> separators = List.of(" ", ", ", "—", "😀", "-".repeat(70));
        for (int iteration = 0; iteration < 2_000; iteration++) {
            List<String> expectedWords = Stream.generate(() -> generateWord(random))
                    .limit(random.nextInt(40))
                    .toList();
            String text = expectedWords.stream()
                    .map(word -> separators.get(random.nextInt(separators.size())) + word)
                    .collect(Collectors.joining());

            TokenizedText words = TokenizedText.of(text);

            assertThat(words.toList()).as(text).isEqualTo(expectedWords);
            assertThat(IntStream.range(0, words.getWordCount()).mapToObj(words::getKey))
                    .as(text)
                    .isEqualTo(expectedWords.stream()
                            .map(TokenizedText::computeKey)
                            .toList());
        }
    }

    private static String generateWord(Random random) {
        int[] alphabet =
                (random.nextInt(4) == 0 ? "az09ж𐐨" : "abmz059").codePoints().toArray();
        int length = 1 + random.nextInt(random.nextInt(10) == 0 ? 140 : 11);
        return new String(
                random.ints(length, 0, alphabet.length)
                        .map(index -> alphabet[index])
                        .toArray(),
                0,
                length);
    }

    @Test
    void foldsApostrophes() {
        assertThat(List.of(normalize("мʼясо"), normalize("м’ясо"))).containsOnly("м'ясо");
    }

    @Test
    void keepsSpellingVariantsForDigestsAfterCachingTheirFoldedForms() {
        String text = "Ёлка Œuvre أسعار ایران it’s";
        assertThat(normalize(text)).isEqualTo("елка oeuvre اسعار ايران it's");
        assertThat(TokenizedText.ofKeepingVariants(text).getNormalizedText()).isEqualTo("ёлка œuvre أسعار ایران it’s");
    }
}
