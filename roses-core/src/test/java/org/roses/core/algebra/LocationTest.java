package org.roses.core.algebra;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocationTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HTTPS://Example.ORG:443#top        | https://example.org/
            http://example.org:8080?a=b        | http://example.org:8080/?a=b
            https://bücher.example/é 1/100%    | https://xn--bcher-kva.example/%C3%A9%201/100%25
            http://[::1]:81/a%20b              | http://[::1]:81/a%20b
            http://my_bridge/feed              | http://my_bridge/feed
            """)
    void normalizesUrlToKey(String url, String expectedKey) {
        assertThat(Location.Remote.parse(url).orElseThrow().key()).isEqualTo(expectedKey);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://",
                "http://a b/",
                "http://example.org:99999/",
                "http://example.org:x/",
                "ftp://example.org/"
            })
    void rejectsInvalidUrl(String url) {
        assertThat(Location.Remote.parse(url)).isEmpty();
    }

    @Test
    void includesOnlyHostInToString() {
        Location.Remote location = Location.Remote.parse("https://me:pw@example.org/secret?token=1")
                .orElseThrow();
        assertThat(location).hasToString("example.org");
        assertThat(location.getCredentials()).hasValue(new Location.Remote.Credentials("me", "pw"));
        assertThat(location.getRequestTarget()).isEqualTo("/secret?token=1");
    }

    @Test
    void hostNameWithSharpSKeepsItsStoredKey() {
        Location.Remote url =
                Location.Remote.parse("http://u:p@faß.invalid:81/f?to=a@b").orElseThrow();
        assertThat(url.key()).isEqualTo("http://u:p@fass.invalid:81/f?to=a@b");
        assertThat(url).isEqualTo(Location.Remote.parse(url.key()).orElseThrow());
        assertThat(url.getKeyHostName()).isEqualTo("fass.invalid");
        assertThat(url.getUrl()).isEqualTo("http://u:p@xn--fa-hia.invalid:81/f?to=a@b");
    }
}
