package org.roses.core.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.fixtures.Scripts;

class LegacyDigestsTest {
    /** The expected texts are those that the first release hashes. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            title contains 'Rais* rates*'             | title contains "rais rates*"
            title contains '*Wahl'                    | title contains "*wahl"
            title contains 'C++*'                     | title contains "c++"
            title contains 'A**'                      | title contains "a**"
            title contains '日本*'                    | title contains "日 本*"
            title contains any ('Ёлка', 'елка')       | title contains "ёлка" or title contains "елка"
            link = 'http://www.E.example/a/?fbclid=1&utm_id=2#top' | link = "https://www.e.example/a/?fbclid=1"
            title <> 'L’Œuvre'                        | not title = "l’œuvre"
            title similar 'æ' or title similar 'ae'   | title similar(0.5) "æ" or title similar(0.5) "ae"
            not (link exists and title contains 'أب') | not (link exists and title contains "أب")
            """)
    void keepsTextOfFirstRelease(String predicate, String expected) {
        assertThat(LegacyDigests.formatPredicate(Scripts.parsePredicate(predicate)))
                .isEqualTo(expected);
    }
}
