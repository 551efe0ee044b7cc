package org.roses.acquisition.reading;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeedDateParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Tue, 14 Jul 2026 12:00:00 -0400          | 2026-07-14T16:00:00Z
            Tue, 14 Jul 2026 12:00:00 GMT+2          | 2026-07-14T10:00:00Z
            Tue, 14 Jul 2026 12:00:00 -0330 (NST)    | 2026-07-14T15:30:00Z
            Tue Jul 14 2026 12:00:00 GMT+0200 (Central European Summer Time) | 2026-07-14T10:00:00Z
            Tue Jul 14 12:00:00 PDT 2026             | 2026-07-14T19:00:00Z
            Tue Jul 14 12:00:00 +0000 2026           | 2026-07-14T12:00:00Z
            Tuesday, 14-Jul-26 12:00:00 GMT          | 2026-07-14T12:00:00Z
            July 14th, 2026 12:05 AM                 | 2026-07-14T00:05:00Z
            Sat, Dec 16 2023 02:02:33 PM             | 2023-12-16T14:02:33Z
            mar, 14 juil. 2026 12:00:00 +0200        | 2026-07-14T10:00:00Z
            Mi, 4 Mär 2026 08:00:00 MEZ              | 2026-03-04T07:00:00Z
            พฤ., 03 พ.ย. 2005 21:24:18 +0000         | 2005-11-03T21:24:18Z
            2026. július 14. 12:00                   | 2026-07-14T12:00:00Z
            14 de julio de 2026                      | 2026-07-14T00:00:00Z
            Вт, 14 июля 2026 12:00:00 MSK            | 2026-07-14T09:00:00Z
            2026-07-14T12:00:00-05:00                | 2026-07-14T17:00:00Z
            2026-07-14t12:00z                        | 2026-07-14T12:00:00Z
            2026-07-14T24:00:00+05                   | 2026-07-14T19:00:00Z
            2026-12-31T23:59:60Z                     | 2026-12-31T23:59:59Z
            2026-07-14+02:00                         | 2026-07-13T22:00:00Z
            2026/7/4 9:05:00                         | 2026-07-04T09:05:00Z
            2026年7月4日 09:05                        | 2026-07-04T09:05:00Z
            2026年11月2日 下午3:15                    | 2026-11-02T15:15:00Z
            14 Jul 2026 12:00:00 America/New_York    | 2026-07-14T16:00:00Z
            2026-07-14T12:00+02:00[Europe/Paris]     | 2026-07-14T10:00:00Z
            20260714T120000Z                         | 2026-07-14T12:00:00Z
            04.07.2026 12:00                         | 2026-07-04T12:00:00Z
            07/14/2026                               | 2026-07-14T00:00:00Z
            14/07/2026                               | 2026-07-14T00:00:00Z
            1784030400                               | 2026-07-14T12:00:00Z
            """)
    void parsesDate(String text, Instant expected) {
        assertThat(FeedDateParser.parse(text)).hasValue(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "soon",
                "01/02/2026",
                "2026-02-30",
                "2026-07-14T25:00:00Z",
                "0001-01-01T00:00:00Z",
                "14 July",
                "2026-07-140T12:00:00Z"
            })
    void rejectsInvalidOrAmbiguousDate(String text) {
        FeedDateParser dateParser = new FeedDateParser();
        assertThat(dateParser.parseFirstValid(List.of(text))).isEmpty();
        assertThat(dateParser.getWarning()).contains("1 item has", text);
    }
}
