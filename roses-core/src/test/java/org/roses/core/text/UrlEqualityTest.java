package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlEqualityTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            https://e.example/a             | HTTP://WWW.E.Example:80/a/                          | true
            https://e.example               | https://e.example:443/?                             | true
            https://e.example/a?id=1        | https://e.example/a/?at_medium=RSS&id=1&FBCLID=x    | true
            https://e.example/a             | https://e.example/a?ref=rss&ncid=1&mc_cid=2&gclid=3 | true
            https://e.example/café          | https://e.example/caf%c3%A9                         | true
            https://e.example/~a_(b),'c' d  | https://e.example/%7Ea_%28b%29%2C%27c%27%20d        | true
            https://e.example/100%          | https://e.example/100%25                            | true
            https://e.example/?q=a+b&u=/x=  | https://e.example/?q=a%20b&u=%2Fx%3D                | true
            https://e.example/a             | https://e.example/a#v1                              | true
            https://e.example/a#            | https://e.example/a#v1                              | true
            https://e.example/a#é           | https://e.example/a#%C3%A9                          | true
            https://e.example/a#xtor=RSS-1  | https://e.example/a#v1                              | true
            https://e.example/a#tk.rss_all  | https://e.example/a#utm_source=a&utm_medium=b       | true
            https://e.example/#/1?utm_id=a  | https://e.example/#/1                               | true
            https://e.example/a#v1          | https://e.example/a#v2                              | false
            https://e.example/#/post/1      | https://e.example/#/post/2                          | false
            https://e.example/#id=1&xtor=a  | https://e.example/#id=2&xtor=a                      | false
            https://e.example/#at_home      | https://e.example/#at_work                          | false
            https://e.example/a?id=1        | https://e.example/a?id=2                            | false
            https://e.example/a?rss=1       | https://e.example/a                                 | true
            https://e.example/a?ref=main    | https://e.example/a?ref=rss                         | false
            https://e.example/a?ref=rss2    | https://e.example/a                                 | false
            https://e.example/a?gclid_x=1   | https://e.example/a                                 | false
            https://e.example/a             | https://e.example/A                                 | false
            https://e.example/a             | https://e.example:8080/a                            | false
            https://e.example/a             | https://www2.e.example/a                            | false
            https://e.example/a/b           | https://e.example/a%2Fb                             | false
            https://e.example/%41           | https://e.example/%2541                             | false
            https://e.example/?q=a&b        | https://e.example/?q=a%26b                          | false
            https://e.example/?q=c++        | https://e.example/?q=c%2B%2B                        | false
            urn:a:1#x                       | urn:a:1#y                                           | false
            """)
    void comparesUrlsSymmetrically(String url, String otherUrl, boolean expected) {
        assertThat(UrlEquality.areEqual(url, otherUrl)).isEqualTo(expected);
        assertThat(UrlEquality.areEqual(otherUrl, url)).isEqualTo(expected);
    }

    @Test
    void storedNormalizationIsIndependentOfEquality() {
        assertThat(Urls.normalize("http://WWW.e.example:80/caf%c3%a9/?fbclid=1&utm_id=2#top"))
                .isEqualTo("https://www.e.example/caf%c3%a9/?fbclid=1");
    }
}
