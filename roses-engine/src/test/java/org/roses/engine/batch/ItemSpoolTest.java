package org.roses.engine.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.syntax.Script;
import org.roses.dissemination.render.OutputFormat;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;

class ItemSpoolTest {
    private static final String SCRIPT = """
            register feed 'a.xml' as a; register feed 'b.xml' as b;
            create feed odd from a | b where description contains 'word1';
            create feed pairs from a join last 1 day on b with [description = window.description];
            create feed unique from a | b distinct on description;
            """;

    @TempDir
    Path directory;

    /** Both sources use the same ids for different articles, so some items are renamed. */
    private void writeSource(String name) throws IOException {
        Files.writeString(
                directory.resolve(name + ".xml"),
                IntStream.range(0, 4)
                        .mapToObj(index -> "<item><guid>urn:item:" + index + "</guid><title>" + name + index
                                + "</title><link>https://example.org/" + name + index + "</link><description>word"
                                + index % 2 + "</description></item>")
                        .collect(joining("", "<rss version='2.0'><channel>", "</channel></rss>")));
    }

    private List<String> renderFeeds(ItemSpool spool) {
        BatchJob job = new BatchJob(
                List.of(new Script("main.roses", SCRIPT, directory, Script.Owner.FILE)),
                new EngineContext(Settings.defaults(), Map.of(), new ManualClock(), new ConsumerLogger(_ -> {})),
                spool);
        List<PollResult> polls = job.pollSources(job.getFeeds(), ProgressListener.NO_OP);
        return StreamSupport.stream(job.run(job.getFeeds(), polls).getPages().spliterator(), false)
                .map(page -> new String(OutputFormat.ATOM.renderPage(page), UTF_8))
                .toList();
    }

    @Test
    void itemsInTheFileGiveTheSameResultsAsItemsInMemory() throws IOException {
        writeSource("a");
        writeSource("b");
        ItemSpool spool = new ItemSpool(0);

        assertThat(renderFeeds(spool))
                .isEqualTo(renderFeeds(new ItemSpool(Long.MAX_VALUE)))
                .allMatch(document -> document.contains("word1"));
        assertThat(spool.isEmpty()).isFalse();
    }
}
