package org.roses.core.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Settings;

class SourceSecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://e.example/f?token=s3cr3t       | https://e.example/1?token=s3cr3t           | https://e.example/1
            https://e.example/f?a=1&auth=s3cr3t    | https://e.example/1?t=s3cr3t&amp;a=1       | https://e.example/1?a=1
            https://e.example/f?api_key=s3cr3t     | https://e.example/s3cr3t/1                 | https://e.example/withheld/1
            https://e.example/f?key=s3c%2Fr3t      | https://e.example/1?a=1&key=s3c/r3t        | https://e.example/1?a=1
            https://ed:pw@e.example/f              | https://ed:pw@e.example/pw                 | https://e.example/pw
            https://t0kenvalue@e.example/f         | https://t0kenvalue@e.example/1             | https://e.example/1
            https://e.example/f?key=1              | https://e.example/1?page=1&key=1           | https://e.example/1?page=1
            https://e.example/f?key=science        | https://e.example/science/1                | https://e.example/science/1
            https://e.example/f?author=editor1     | https://e.example/1?author=editor1         | https://e.example/1?author=editor1
            https://e.example/f?token=s3cr3t       | https://e.example/1?token=other            | https://e.example/1?token=other
            https://e.example/f?token=n3wt0ken     | https://e.example/1?token=0ldt0ken&a=1     | https://e.example/1?a=1
            https://e.example/f?token=s3cr3t       | https://e.example/1?token=s3cr3t.          | https://e.example/1.
            https://e.example/s3cr3tvalue/feed.xml | https://e.example/s3cr3tvalue/1.mp3        | https://e.example/withheld/1.mp3
            https://e.example/f/abcdef123456.rss   | https://cdn.example/1.mp3?u=abcdef123456   | https://cdn.example/1.mp3
            https://e.example/private/Opensesame   | https://e.example/Opensesame/1.mp3         | https://e.example/withheld/1.mp3
            https://e.example/private/podcast      | https://e.example/podcast/1.mp3            | https://e.example/podcast/1.mp3
            https://e.example/ThisWeekInTown       | https://e.example/ThisWeekInTown/1         | https://e.example/ThisWeekInTown/1
            https://e.example/web3-news-2024/feed  | https://e.example/web3-news-2024/1         | https://e.example/web3-news-2024/1
            https://e.example/b2b-web3-weekly/feed | https://e.example/b2b-web3-weekly/1.mp3    | https://e.example/b2b-web3-weekly/1.mp3
            https://e.example/member-a1b2c3d4/feed | https://e.example/member-a1b2c3d4/1.mp3    | https://e.example/withheld/1.mp3
            https://e.example/member-x1y2-z3w4/rss | https://e.example/member-x1y2-z3w4/1.mp3   | https://e.example/withheld/1.mp3
            https://e.example/39057418451756/feed  | https://e.example/39057418451756/1         | https://e.example/39057418451756/1
            https://e.example/s/8d364524/rss       | https://e.example/s/8d364524/1.mp3         | https://e.example/s/8d364524/1.mp3
            https://feeds.acast.com/public/a1b2c3d4e5 | https://e.example/a1b2c3d4e5/1.mp3      | https://e.example/a1b2c3d4e5/1.mp3
            """)
    void redactsOnlySecretsOfSource(String sourceUrl, String link, String expected) {
        Source source = new Source(Location.Remote.parse(sourceUrl).orElseThrow(), List.of(), SourceOptions.NONE);
        assertThat(new SourceSecrets(SecretFinder.findInSource(source)).redactText(link))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Authorization   | Bearer opensesame          | https://e.example/1?access=opensesame | https://e.example/1
            Authorization   | Basic ZWQ6b3BlbnNlc2FtZQ== | https://ed:opensesame@e.example/1     | https://e.example/1
            Authorization   | Token token="opensesame"   | https://e.example/1?t=opensesame      | https://e.example/1
            X-Api-Key       | opensesame                 | https://e.example/opensesame/1        | https://e.example/withheld/1
            X-Member        | a1b2c3d4e5                 | https://e.example/1?m=a1b2c3d4e5      | https://e.example/1
            Cookie          | lang=english; sid=s3cr3t   | https://e.example/english?s=s3cr3t    | https://e.example/english
            Accept-Language | english                    | https://e.example/english             | https://e.example/english
            """)
    void redactsCredentialsOfHeaders(String name, String value, String link, String expected) {
        SourceOptions options = new SourceOptions(
                Optional.empty(),
                Optional.empty(),
                SourceOptions.Identity.ID,
                Map.of(name, value),
                Optional.empty(),
                false);
        Source source = new Source(Location.Remote.parse("https://e.example/f").orElseThrow(), List.of(), options);
        assertThat(new SourceSecrets(SecretFinder.findInSource(source)).redactText(link))
                .isEqualTo(expected);
    }

    @Test
    void findsSecretThatMarkupSpellsWithCharacterReferences() {
        Item item = ItemBuilder.item("A")
                .content("<img src='https://e.example/1.png?t&#x3D;s3cr3t&#x2B;value&#x3D;'>")
                .build();
        assertThat(item.content().html()).contains("s3cr3t+value=");
        assertThat(new SourceSecrets(Stream.of(new Secret("s3cr3t+value="))).occursIn(item))
                .isTrue();
    }

    @Test
    void redactsItemOfUnregisteredSource() {
        StreamItem item = ItemBuilder.item("A")
                .enclosure("https://e.example/1.mp3?auth=0ldvalue")
                .buildStreamItem();
        assertThat(new PublicFeedRedactor(_ -> Source.UNREGISTERED, Map.of(), Settings.defaults(), _ -> {})
                        .apply(item)
                        .item()
                        .enclosures())
                .extracting(Enclosure::url)
                .containsExactly("https://e.example/1.mp3");
    }
}
