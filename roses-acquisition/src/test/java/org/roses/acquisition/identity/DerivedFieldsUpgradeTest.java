package org.roses.acquisition.identity;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.core.algebra.Location;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;

class DerivedFieldsUpgradeTest {
    private static final String DOCUMENT = """
            <?xml version='1.0' encoding='ISO-8859-1'?><rss><channel><language>de</language>
            <item><title>Date</title><pubDate>01/02/2019</pubDate><source url='https://daily.example/'>Daily</source></item>
            <item><description>L’œuvre</description></item>
            <item><link>https://e.example/1</link><media:content url='https://e.example/1.mp3'><media:title>A</media:title>
            <media:description>B</media:description><media:category>C</media:category></media:content></item>
            </channel></rss>""";

    // The fingerprint table of DOCUMENT in a data directory of format 1, which was written before these items had a
    // date, a publisher, decoded punctuation or values from media elements.
    private static final String STORED_FINGERPRINTS = """
            AAAAAwyUdAlS733NJ1UmZFltI2UAJ1UmZFltI2UAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADpk23iUjxCN9pqstyoglhQA
            AAAAlXPwc/aWDS10YhEZlP0L4gAAAAAAAAAAAAAAAAAAAAAA+uF8o3xq1F0AAAAAAAAAAAAAAAAAAAAAajwvMDH5byLp2nid1K9OnAAA
            AAD4hbkzC1ZQGWq+MMPEvNUOAAAAAAAAAAAACqyYRL5n/kUAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADxwybkaQ61gAAAAAAAAAAAAAA
            AA==""";

    @Test
    void itemsWithDerivedValuesAreNeitherNewNorEdited() {
        Source source = new Source(new Location.File(Path.of("feed.xml")), List.of(), SourceOptions.NONE);
        // Without known hashes, every item is parsed again.
        FeedDocument document = DocumentReader.read(
                DOCUMENT.getBytes(Charset.forName("windows-1252")),
                "",
                Optional.empty(),
                LongSet.of(),
                source.location());
        ByteBuffer knownItems = ByteBuffer.wrap(Base64.getMimeDecoder().decode(STORED_FINGERPRINTS));
        PollResult.ItemChanges changes =
                new ItemChangeDetector(source, knownItems, 0).detectChanges(document, false, false);
        assertThat(changes.knownItemCount()).isEqualTo(3);
        assertThat(changes.newItems()).isEmpty();
        assertThat(changes.edits()).isEmpty();
    }
}
