package org.roses.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.Iterations;

class HtmlScannerTest {
    private static final List<String> TOKENS = List.of(
            "a",
            "b",
            " ",
            "<",
            ">",
            "</",
            "/>",
            "<b>",
            "</b>",
            "<!--",
            "-->",
            "--!>",
            "-",
            "<!",
            "<?",
            "<![CDATA[",
            "]]>",
            "&",
            "&amp;",
            "&amp",
            "&#",
            "65",
            "x",
            ";",
            "=",
            "&copy",
            "&nGt;",
            "_",
            "\"",
            "'",
            "/",
            "<a href=",
            "<a ",
            "href=",
            "<script>",
            "</script>",
            "<script/>",
            "<style>",
            "</style>",
            "<textarea>",
            "</textarea>");

    private static Optional<String> resolveUrl(String url) {
        return Optional.of(Urls.resolve("https://site.example/a/", url));
    }

    @Test
    void findsTheTextAndLinksOfTheServedMarkupInRandomInput() {
        Random random = new Random(1);
        for (int iteration = 0; iteration < Iterations.scaleCount(10_000); iteration++) {
            String html = random.ints(1 + random.nextInt(7), 0, TOKENS.size())
                    .mapToObj(TOKENS::get)
                    .collect(Collectors.joining("", "t", "z"));
            Body body = Body.ofHtml(html, HtmlScannerTest::resolveUrl);
            Element served = Jsoup.parseBodyFragment(body.html()).body();

            assertThat(body.text()).as(html).isEqualTo(VisibleText.collapseWhitespace(served.wholeText()));
            assertThat(body.links())
                    .as(html)
                    .isEqualTo(served.select("a[href]").eachAttr("href").stream()
                            .distinct()
                            .toList());
            assertThat(Body.ofSource(body.getFormat(), body.getSource()).text())
                    .as(html)
                    .isEqualTo(body.text());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            one<P>two<BR/>three<b>four</b>five                             | one two threefourfive
            a<script><!-- write('<script></script>') --></script>b         | ab
            a<iframe>hidden</iframe>b<template><p>hidden</template>c       | abc
            <svg><style/><text><![CDATA[a<b]]></text></svg>                | a<b
            <img alt="1 > 0" title='<p>'>after                             | after
            caf&eacute;&nbsp;&#x41;&#150;&notit; 1 < 2                     | café A–¬it; 1 < 2
            cut off <a href="x                                             | cut off
            """)
    void extractsVisibleText(String html, String expectedText) {
        assertThat(VisibleText.ofHtml(html)).isEqualTo(expectedText);
    }

    @Test
    void decodesReferencesInUrlsAsAttributesRequire() {
        Body body = Body.ofHtml("<A HREF=?a=1&copy=2&amp;b=&quot;>x</A>", HtmlScannerTest::resolveUrl);

        assertThat(body.links()).containsExactly("https://site.example/a/?a=1&copy=2&b=\"");
        assertThat(body.html()).isEqualTo("<a href=\"https://site.example/a/?a=1&amp;copy=2&amp;b=&quot;\">x</a>");
    }

    @Test
    void sanitizesStoredMarkupThatWasNeverScanned() {
        Body body = Body.ofSource(
                Body.Format.HTML,
                "<a href=' java\nscript:go()' onclick=go()>x<script>go()".getBytes(StandardCharsets.UTF_8));

        assertThat(body.html()).isEqualTo("<a>x</a>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<!--", "<a href='", "&", "&#", "<script><!--", "<style></", "<", "<svg><![CDATA["})
    void scansRepeatedUnclosedConstructs(String construct) {
        // A scan that is quadratic would take hours.
        assertThat(VisibleText.ofHtml("start " + construct.repeat(200_000))).startsWith("start");
    }
}
