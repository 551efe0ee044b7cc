package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.Iterations;

/** Checks that random input causes no exception other than {@link FeedParseException}. */
class ParserFuzzTest {
    private static final Location SOURCE_URL =
            Location.Remote.parse("https://e.example/s3cret").orElseThrow();
    private static final String XML_TOKENS =
            "<item>¦</item>¦<item ¦<entry>¦</entry>¦<title>¦</title>¦<link>¦</link>¦<link href='¦<guid>¦</guid>¦<description>¦</description>¦<content type='xhtml'>¦</content>"
                    + "¦<content mode='base64'>¦<enclosure url='x' length='¦<pubDate>¦</pubDate>¦<a:b ¦xmlns:a='¦xmlns='¦xml:base='¦rel='next' ¦<ttl>¦'¦\"¦>¦/>¦<¦&¦&amp;¦&#¦&#xD800;¦;"
                    + "¦<![CDATA[¦]]>¦<!--¦-->¦<?¦<!DOCTYPE ¦ ¦x¦9¦é¦🔥¦\0¦http://[¦//e.example/s3cret¦<category>¦<author>¦</channel>¦roses-hash='";
    private static final String JSON_TOKENS =
            "{¦}¦[¦]¦,¦:¦\"id\":¦\"url\":¦\"title\":¦\"tags\":¦\"authors\":¦\"attachments\":¦\"_x\":¦\"date_published\":¦\"content_html\":¦\"size_in_bytes\":¦\"\":"
                    + "¦\"a\"¦\"\"¦\"\\ud800\"¦\"//e.example/s3cret\\\\\"¦1e999¦-1¦null¦true¦{}¦[]";
    private static final String DATE_TOKENS =
            "Tue, ¦15¦0¦31¦ ¦ ¦Dec¦mar¦2026¦99999999999¦-¦+¦:¦T¦Z¦/¦.¦12:30¦24:00:60¦+9999¦GMT¦pm¦下午¦Europe/Oslo¦(¦٣¦é¦2026-02-30";

    private final Random random = new Random(5);

    private String generateRandomText(String tokens, int maxTokenCount) {
        String[] choices = tokens.split("¦", -1);
        return Stream.generate(() -> choices[random.nextInt(choices.length)])
                .limit(random.nextInt(maxTokenCount))
                .collect(joining());
    }

    private static Optional<FeedDocument> tryParse(String text, LongSet knownHashes) {
        try {
            FeedDocument document =
                    DocumentReader.read(text.getBytes(UTF_8), "", Optional.empty(), knownHashes, SOURCE_URL);
            document.entries().forEach(entry -> entry.toItem("", document.origin()));
            return Optional.of(document);
        } catch (FeedParseException exception) {
            return Optional.empty();
        } catch (RuntimeException exception) {
            throw new AssertionError(text, exception);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<rss><channel><item>%s</item><item>%s</item></channel></rss>",
                "<feed xmlns='http://www.w3.org/2005/Atom'><entry>%s</entry><entry>%s</entry></feed>"
            })
    void parsesOrRejectsXmlAndSkipsOnlyKnownItems(String template) {
        int parsedCount = 0;
        for (int iteration = 0; iteration < Iterations.scaleCount(4_000); iteration++) {
            String text = template.formatted(generateRandomText(XML_TOKENS, 12), generateRandomText(XML_TOKENS, 12));
            Optional<FeedDocument> firstDocument = tryParse(text, LongSet.of());
            if (firstDocument.isPresent()) {
                parsedCount++;
                LongSet knownHashes = LongOpenHashSet.toSet(firstDocument.get().entries().stream()
                        .mapToLong(ParsedEntry::hash)
                        .filter(hash -> hash != 0));
                String updatedText = text.replaceFirst("<(item|entry)>", "<$1><title>Fresh</title></$1><$1>");
                assertThat(tryParse(updatedText, knownHashes)
                                        .map(ParserFuzzTest::containsNewEntry)
                                        .orElse(false)
                                || !tryParse(updatedText, LongSet.of())
                                        .map(ParserFuzzTest::containsNewEntry)
                                        .orElse(false))
                        .as(updatedText)
                        .isTrue();
            }
        }
        assertThat(parsedCount).isGreaterThan(Iterations.scaleCount(1_000));
    }

    private static boolean containsNewEntry(FeedDocument document) {
        return document.entries().stream()
                .anyMatch(entry -> entry.title().getValue().equals("Fresh"));
    }

    @Test
    void parsesOrRejectsRandomJson() {
        assertThat(IntStream.range(0, Iterations.scaleCount(30_000))
                        .filter(iteration -> tryParse(
                                        "{\"version\":1,\"items\":[{" + generateRandomText(JSON_TOKENS, 7) + "}]}",
                                        LongSet.of())
                                .isPresent())
                        .count())
                .isGreaterThan(Iterations.scaleCount(1_000));
    }

    @Test
    void parsesOrRejectsRandomDates() {
        assertThat(IntStream.range(0, Iterations.scaleCount(40_000))
                        .filter(iteration -> FeedDateParser.parse(generateRandomText(DATE_TOKENS, 10))
                                .isPresent())
                        .count())
                .isPositive();
    }
}
