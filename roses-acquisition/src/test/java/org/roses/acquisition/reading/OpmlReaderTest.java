package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.source.OpmlMembers;

class OpmlReaderTest {
    private static List<String> readUrls(String text, Charset charset) {
        return Lists.map(OpmlReader.read(text.getBytes(charset), "", Optional.empty()), OpmlMembers.Outline::url);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16"})
    void findsAllFeedsInNestedMalformedList(String charset) {
        assertThat(readUrls("""
                        <OPML version="1.0"><body><outline text="R&D">
                          <outline description="By <a href="https://x.example" rel="me">us</a>" xmlUrl="https://a.example/?a=1&b=2&amp;copy=3"/>
                          <outline><outline XMLURL = ' https://b.example/é '></outline>
                          <!-- <outline xmlUrl="https://old.example/"/> -->
                          <outline text="A page" url="https://c.example/" xmlUrl=""/><!--
                          <outline xmlUrl="https://d.example/"/>
                        </body></OPML>""", Charset.forName(charset)))
                .containsExactly("https://a.example/?a=1&b=2&copy=3", "https://b.example/é", "https://d.example/");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {"<opml><body><outline xmlUrl='a'/> | truncated", "<html><body></body></html> | not an OPML list"})
    void rejectsTruncatedOrNonOpmlDocument(String text, String expectedMessage) {
        assertThatThrownBy(() -> readUrls(text, UTF_8)).hasMessageContaining(expectedMessage);
    }
}
