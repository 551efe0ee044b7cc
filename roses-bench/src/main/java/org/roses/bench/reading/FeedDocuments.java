package org.roses.bench.reading;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.FeedCorpusReader;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/** Generates or loads the feed documents to parse. */
final class FeedDocuments {
    static final int ITEMS_PER_DOCUMENT = 50;

    private static final long START_MILLIS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    private FeedDocuments() {}

    /** Returns an RSS document with 50 plain-text articles of {@code corpus}, starting at {@code firstIndex}. */
    static byte[] createRss(Corpus corpus, int firstIndex) {
        List<StreamItem> streamItems = IntStream.range(firstIndex, firstIndex + ITEMS_PER_DOCUMENT)
                .mapToObj(itemId -> {
                    Article article =
                            corpus.articles().get(itemId % corpus.articles().size());
                    return new Article(
                                    FeedCorpusReader.toPlainText(article.title()),
                                    FeedCorpusReader.toPlainText(article.description()),
                                    article.category())
                            .toStreamItem(
                                    itemId,
                                    0,
                                    START_MILLIS - 60_000L * itemId,
                                    "https://news.example/2026/story-" + itemId);
                })
                .toList();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            OutputFormat.RSS.writePage(
                    new FeedPage(
                            "urn:news",
                            "news",
                            "News",
                            new FeedPage.Links("https://news.example/", "", "", "", "", Map.of()),
                            FeedMetadata.NONE,
                            streamItems),
                    out);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return out.toByteArray();
    }
}
