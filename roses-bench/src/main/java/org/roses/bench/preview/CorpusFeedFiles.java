package org.roses.bench.preview;

import static java.util.stream.Collectors.joining;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.bench.workload.Corpus;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/**
 * A corpus repeated over several feed files. The timestamps of the sources are interleaved, so each part of the store
 * spans the whole time range.
 */
record CorpusFeedFiles(Corpus corpus, int itemCount, int sourceCount) {
    private static final long START_MILLIS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    /**
     * Writes the feed files, and returns the path of a script that registers them and defines their union as the view
     * {@code everything}.
     */
    Path writeFiles(Path directory) throws IOException {
        for (int sourceId = 0; sourceId < sourceCount; sourceId++) {
            List<StreamItem> streamItems = IntStream.iterate(
                            sourceId, itemId -> itemId < itemCount, itemId -> itemId + sourceCount)
                    .mapToObj(this::createStreamItem)
                    .toList();
            try (OutputStream out =
                    new BufferedOutputStream(Files.newOutputStream(directory.resolve(sourceId + ".rss")))) {
                OutputFormat.RSS.writePage(
                        new FeedPage(
                                "urn:source:" + sourceId,
                                "s",
                                "s",
                                FeedPage.Links.NONE,
                                FeedMetadata.NONE,
                                streamItems),
                        out);
            }
        }
        return Files.writeString(
                directory.resolve("sources.roses"),
                IntStream.range(0, sourceCount)
                                .mapToObj(sourceId -> "register feed '%d.rss' as s%1$d;\n".formatted(sourceId))
                                .collect(joining())
                        + IntStream.range(0, sourceCount)
                                .mapToObj(sourceId -> "s" + sourceId)
                                .collect(joining(" | ", "create feed everything from ", ";")));
    }

    StreamItem createStreamItem(int itemId) {
        return corpus.articles()
                .get(itemId % corpus.articles().size())
                .toStreamItem(itemId, itemId % sourceCount, START_MILLIS + 10_000L * itemId, "");
    }
}
