package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantityParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            19.99 USD    | 19.99
            $1,299.50    | 1299.5
            EUR 1.299,50 | 1299.5
            19,99 €      | 19.99
            1,299        | 1299
            1.299 €      | 1299
            €1.299       | 1299
            1.299 EUR    | 1299
            EUR1.299     | 1299
            USD19.99     | 19.99
            R$ 1.299     | 1299
            kr. 1.299    | 1299
            1.299 zł     | 1299
            1.299,-      | 1299
            $1,299       | 1299
            CHF 1’299.50 | 1299.5
            ₹1,29,999    | 129999
            12.99 €      | 12.99
            0.125 €      | 0.125
            $3.499       | 3.499
            1.299 KWD    | 1.299
            1.299 kg     | 1.299
            1.299 ft     | 1.299
            1.299        | 1.299
            0,125        | 0.125
            1 299 kr     | 1299
            -3.5°C       | -3.5
            1e3          | 1000
            1:02:03      | 3723
            90:00        | 5400
            """)
    void parsesQuantity(String text, double expected) {
        assertThat(QuantityParser.parse(text)).hasValue(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ask", "2026-11-01", "1.2.3", "10 to 20", "page 3", "SKU123"})
    void rejectsInvalidQuantity(String text) {
        assertThat(QuantityParser.parse(text)).isEmpty();
    }
}
