package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyTest {
    private static Body parseBody(String html) {
        return Body.ofHtml(
                html,
                url -> url.startsWith("javascript:")
                        ? Optional.empty()
                        : Optional.of(Urls.resolve("https://site.example/a/b", url)));
    }

    @Test
    void resolvesUrlsAndCollectsLinks() {
        Body body =
                parseBody("<a href='c'>one</a> <img src='/i.png' srcset='s.png 1x, l.png 2x'> <a href='?p=2'>two</a>");
        assertThat(body.links()).containsExactly("https://site.example/a/c", "https://site.example/a/b?p=2");
        assertThat(body.html())
                .contains(
                        "src=\"https://site.example/i.png\"",
                        "https://site.example/a/s.png 1x, https://site.example/a/l.png 2x");
    }

    @Test
    void removesActiveContent() {
        Body body = parseBody(
                "<p onclick='go()'>Hi<script>go()</script><set to='javascript:go()'></set> <a href='javascript:go()'>there</a></p>");
        assertThat(body).isEqualTo(new Body("<p>Hi <a>there</a></p>", "Hi there", List.of()));
    }

    @Test
    void escapesPlainText() {
        assertThat(Body.ofText("a <b> & c\nd"))
                .isEqualTo(new Body("a &lt;b&gt; &amp; c<br>\nd", "a <b> & c d", List.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Vec<T> when n < 3           | Vec<T> when n < 3
            The <dialog> element        | The <dialog> element
            <b>Un</b>seen<br>again      | Unseen again
            R&D &amp; Q&A &copy=1       | R&D & Q&A &copy=1
            <img src="x.png"> A picture | A picture
            """)
    void treatsOnlyHtmlTagsAsMarkupInMixedText(String input, String expected) {
        assertThat(VisibleText.ofMixed(input)).isEqualTo(expected);
    }
}
