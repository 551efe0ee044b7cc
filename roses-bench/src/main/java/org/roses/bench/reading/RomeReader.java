package org.roses.bench.reading;

import static java.util.stream.Collectors.joining;

import com.rometools.rome.feed.synd.SyndEntry;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jspecify.annotations.Nullable;
import org.roses.bench.workload.FeedCorpusReader;
import org.roses.core.Lists;

/** The peer: Rome's document and date parsers, and jsoup for the visible text of a value that contains markup. */
public final class RomeReader {
    private RomeReader() {}

    /** The fields of an item on which ROSES and the peer must agree. */
    public record ParsedItem(String title, String text, Optional<Instant> date) {}

    /** Returns empty if Rome rejects {@code document}. */
    static Optional<List<ParsedItem>> parseItems(byte[] document) {
        return FeedCorpusReader.parseEntries(document).map(entries -> Lists.map(entries, RomeReader::toParsedItem));
    }

    public static ParsedItem toParsedItem(SyndEntry entry) {
        String text = Stream.concat(Stream.ofNullable(entry.getDescription()), entry.getContents().stream())
                .map(content -> getVisibleText(content.getValue()))
                .collect(joining());
        return new ParsedItem(
                getVisibleText(entry.getTitle()),
                text,
                Optional.ofNullable(entry.getPublishedDate())
                        .or(() -> Optional.ofNullable(entry.getUpdatedDate()))
                        .map(Date::toInstant));
    }

    private static String getVisibleText(@Nullable String html) {
        if (html == null) {
            return "";
        }
        return html.indexOf('<') < 0 && html.indexOf('&') < 0
                ? html
                : Jsoup.parseBodyFragment(html).text();
    }
}
