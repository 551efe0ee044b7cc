package org.roses.acquisition.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.core.algebra.Location;
import org.roses.core.item.Item;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.Fingerprint;

class ItemChangeDetectorTest {
    private Source source = createSource("a.xml", SourceOptions.Identity.ID);
    private boolean partial;
    private ByteBuffer knownItems = ByteBuffer.allocate(0);
    private PollResult.ItemChanges changes;

    private static Source createSource(String fileName, SourceOptions.Identity identity) {
        return new Source(
                new Location.File(Path.of(fileName)),
                List.of(),
                new SourceOptions(Optional.empty(), Optional.empty(), identity, Map.of(), Optional.empty(), false));
    }

    /** Each of {@code items} has the format "id|link|title|day of July|text". Any field may be empty. */
    private static byte[] createRss(String... items) {
        return Arrays.stream(items)
                .map(item -> (item + "||||").split("\\|", -1))
                .map(fields ->
                        "<item><guid isPermaLink='false'>%s</guid><link>%s</link><title>%s</title><pubDate>%s</pubDate><description>%s</description></item>"
                                .formatted(
                                        fields[0],
                                        fields[1],
                                        fields[2],
                                        fields[3].isEmpty() ? "" : "2026-07-" + fields[3],
                                        fields[4]))
                .collect(joining("", "<rss><channel>", "</channel></rss>"))
                .getBytes(UTF_8);
    }

    /** Polls a document with {@code items} and returns the titles of the new items. */
    private List<String> pollNewTitles(String... items) {
        ItemChangeDetector detector = new ItemChangeDetector(source, knownItems, 0);
        changes = detector.detectChanges(
                DocumentReader.read(
                        createRss(items), "", Optional.empty(), detector.getKnownHashes(), source.location()),
                false,
                partial);
        knownItems = changes.fingerprints();
        return changes.newItems().stream().map(Item::title).toList();
    }

    private List<String> getNewItemIds() {
        return changes.newItems().stream().map(Item::id).toList();
    }

    @Test
    void newItemDatedLastYearIsNew() {
        assertThat(pollNewTitles("1||A|20")).containsExactly("A");
        assertThat(pollNewTitles("1||A|20", "2||Old|01")).containsExactly("Old");
        assertThat(changes.edits()).isEmpty();
    }

    @Test
    void correctedHeadlineIsTheSameItem() {
        pollNewTitles("tag:a,1|http://e.example/1|Teh news|01");
        assertThat(pollNewTitles("tag:a,1|http://e.example/new|The news|02")).isEmpty();
        assertThat(changes.edits()).singleElement().satisfies(edit -> {
            assertThat(edit.idHash()).isEqualTo(Fingerprint.of("tag:a,1"));
            assertThat(edit.item().title()).isEqualTo("The news");
        });
    }

    @Test
    void treatsChangedTitleWithLaterDateAsNewWithoutId() {
        pollNewTitles("|http://e.example/now|Rain|01|a");
        assertThat(pollNewTitles("|http://e.example/now|Rain!|01|b")).isEmpty();
        assertThat(pollNewTitles("|http://e.example/now|Sun|02|c")).containsExactly("Sun");
        assertThat(pollNewTitles("|http://e.example/now|Sun|02|d")).isEmpty();
    }

    @Test
    void identifiesItemByTitleAndTextWithoutIdOrLink() {
        pollNewTitles("||Status||up");
        assertThat(pollNewTitles("||Status||down", "||Status||up")).hasSize(1);
    }

    @Test
    void idsThatFlipBetweenHttpAndHttpsAreTheSameItems() {
        pollNewTitles("http://e.example/1||A");
        assertThat(pollNewTitles("https://e.example/1||A")).isEmpty();
    }

    @Test
    void siteThatChangesAllItsIdsAtOnceHasTheSameItems() {
        pollNewTitles("1|http://e.example/1|A|01", "2|http://e.example/2|B|02");
        assertThat(pollNewTitles("x|http://e.example/1|A|01", "y|http://e.example/2|B|02", "z|http://e.example/2|B|03"))
                .containsExactly("B");
    }

    @Test
    void matchesItemsAfterAllIdsAndDatesChange() {
        pollNewTitles("1|http://e.example/a|A|01", "2|http://e.example/b|B|02");
        assertThat(pollNewTitles("9|http://e.example/c|C|05", "7|http://e.example/a|A|05", "8|http://e.example/b|B|05"))
                .containsExactly("C");
    }

    @Test
    void skipsParsingUnchangedItem() {
        pollNewTitles("1||A|01", "2||B|02");
        FeedDocument secondDocument = DocumentReader.read(
                createRss("3||C|03", "1||A edited|01", "2||B|02"),
                "",
                Optional.empty(),
                new ItemChangeDetector(source, knownItems, 0).getKnownHashes(),
                source.location());
        assertThat(secondDocument.entries())
                .extracting(entry -> entry.title().getValue())
                .containsExactly("C", "A edited");
        assertThat(secondDocument.size()).isEqualTo(3);
    }

    @Test
    void itemsThatShareOneIdStayApart() {
        assertThat(pollNewTitles("urn:same||A", "urn:same||B", "urn:same||C")).hasSize(3);
        assertThat(getNewItemIds()).doesNotHaveDuplicates().doesNotContain("urn:same");
        assertThat(pollNewTitles("urn:same||B")).isEmpty();
        assertThat(changes.edits()).isEmpty();
        assertThat(pollNewTitles("urn:same||D")).containsExactly("D");
    }

    @Test
    void treatsChangeToFormerlyDuplicatedEntryAsEdit() {
        pollNewTitles("1|http://e.example/1|A|01|a", "1|http://e.example/1|A|01|b");
        assertThat(Stream.of("c", "d", "e")
                        .flatMap(text -> pollNewTitles("1|http://e.example/1|A|01|" + text).stream()))
                .isEmpty();
    }

    @Test
    void distinguishesItemsThatDifferOnlyInEnclosure() {
        String itemTemplate = "||Bulletin||</description><enclosure url='http://e.example/%s'/><description>";
        assertThat(pollNewTitles(itemTemplate.formatted("2.mp3"), itemTemplate.formatted("1.mp3")))
                .hasSize(2);
        assertThat(pollNewTitles(itemTemplate.formatted("3.mp3"), itemTemplate.formatted("2.mp3?session=9")))
                .hasSize(1);
    }

    @Test
    void deduplicatesRepeatedItem() {
        assertThat(pollNewTitles("urn:a||A", "urn:a||A")).hasSize(1);
        assertThat(getNewItemIds()).containsExactly("urn:a");
    }

    @Test
    void twoSourcesThatUseTheSameIdGetDifferentIds() {
        pollNewTitles("1||A");
        List<String> firstSourceIds = getNewItemIds();
        source = createSource("b.xml", SourceOptions.Identity.ID);
        knownItems = ByteBuffer.allocate(0);
        pollNewTitles("1||A");
        assertThat(firstSourceIds)
                .containsExactly("urn:uuid:7fd9d6e0-7bb9-89db-a90a-09efd2611b9e")
                .doesNotContainAnyElementsOf(getNewItemIds());
    }

    @Test
    void itemThatLeavesAndComesBackIsNotNew() {
        pollNewTitles("1||A");
        pollNewTitles("2||B");
        assertThat(pollNewTitles("1||A")).isEmpty();
    }

    @Test
    void boundsFingerprintTableSize() {
        for (int iteration = 0; iteration < 6; iteration++) {
            pollNewTitles(IntStream.range(iteration * 500, iteration * 500 + 500)
                    .mapToObj(id -> id + "||T" + id)
                    .toArray(String[]::new));
        }
        assertThat(new ItemFingerprintTable(knownItems).size() - 500).isBetween(2_000, 2_500);
    }

    /** Each of {@code polls} is a document with one item. Asserts that only the first has a new item. */
    private void assertSameItem(String... polls) {
        assertThat(pollNewTitles(polls[0])).hasSize(1);
        String id = getNewItemIds().getFirst();
        for (int index = 1; index < polls.length; index++) {
            assertThat(pollNewTitles(polls[index])).as(polls[index]).isEmpty();
            assertThat(changes.edits()).allMatch(edit -> edit.idHash() == Fingerprint.of(id));
        }
    }

    @Test
    void idsAndLinksThatChangeTogetherAreKnownByTitleAndDate() {
        assertSameItem(
                "g0|http://e.example/r?x=0|Ferry|01|a",
                "g1|http://e.example/r?x=1|Ferry|01|b",
                "http://new.example/1|http://new.example/1|Ferry|01|b",
                "|http://e.example/r?x=3|Ferry|01");
    }

    @Test
    void itemWithoutIdOrLinkWhoseBodyVariesIsKnownByTitleAndDate() {
        assertSameItem("||Poll|01|0 votes", "||Poll|01|1 vote", "||Poll|01|2 votes");
        assertThat(changes.edits()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"1||A|01, 2||A|02", "1||A|01, 2||B|01", "1||A, 2||A", "1|||01|a, 2|||01|b"})
    void unknownItemNeedsAnEqualTitleAndDate(String first, String second) {
        pollNewTitles(first);
        assertThat(pollNewTitles(second)).hasSize(1);
    }

    @Test
    void itemsThatRepeatATitleAndADateStayApart() {
        pollNewTitles("0||Price|01|a");
        assertThat(pollNewTitles("1||Price|01|b", "0||Price|01|a")).hasSize(1);
        assertThat(pollNewTitles("2||Price|01|c")).hasSize(1);
        assertThat(pollNewTitles("3||Price|01|d", "4||Price|01|e")).hasSize(2);
    }

    @Test
    void titleAndDateMatchOnlyAnItemThatHasJustLeft() {
        pollNewTitles("1||Price|01|a");
        pollNewTitles("2||Other|01");
        assertThat(pollNewTitles("3||Price|01|b")).hasSize(1);
    }

    @Test
    void titleAndDateInPartialDocumentAlsoNeedEqualText() {
        partial = true;
        assertSameItem("1||Price|01|a", "2||Price|01|a");
        assertThat(pollNewTitles("3||Price|01|b")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s||T%d", "|%s|T%d"})
    void idsThatAreEqualAsUrlsAreOneId(String template) {
        List<String> urls = List.of(
                "http://e.example/caf%C3%A9/",
                "https://e.example/caf%C3%A9",
                "https://WWW.e.example:443/café?fbclid=1",
                "https://e.example/caf%c3%a9?fbclid=2#xtor=RSS-1",
                "https://e.example/café#top");
        assertSameItem(IntStream.range(0, urls.size())
                .mapToObj(index -> template.formatted(urls.get(index), index))
                .toArray(String[]::new));
    }

    @Test
    void idsThatAreEqualAsUrlsAreOneIdAfterAnAbsenceAndWithinADocument() {
        assertThat(pollNewTitles("http://e.example/1/||A", "http://e.example/1||A"))
                .hasSize(1);
        pollNewTitles("2||B");
        assertThat(pollNewTitles("http://www.e.example/1||A edited")).isEmpty();
    }

    @Test
    void anchorsOfOnePageStayApartWhenItsUrlIsRespelled() {
        pollNewTitles("http://e.example/day/#a||A", "http://e.example/day/#b||B");
        assertThat(pollNewTitles("http://e.example/day#b||B2", "http://e.example/day#c||C"))
                .containsExactly("C");
    }

    @Test
    void idThatGainsARevisionIsAnEdit() {
        assertSameItem(
                "http://e.example/s|http://e.example/s|Story|01",
                "http://e.example/s#0|http://e.example/s|Story 0|02",
                "http://e.example/s#1|http://e.example/s|Story 1|03",
                "http://e.example/s#0|http://e.example/s|Story 0|02");
        pollNewTitles("oai:arXiv.org:2401.00001v1|http://e.example/1v1|Draft|01");
        pollNewTitles("other||Other");
        assertThat(pollNewTitles("oai:arXiv.org:2401.00001v2|http://e.example/1v2|Final|09"))
                .isEmpty();
        assertThat(changes.edits())
                .singleElement()
                .satisfies(edit -> assertThat(edit.idHash()).isEqualTo(Fingerprint.of("oai:arXiv.org:2401.00001v1")));
    }

    @Test
    void revisionIsNewWhileTheEarlierOneIsInTheDocument() {
        pollNewTitles("urn:s#0||A|01");
        assertThat(pollNewTitles("urn:s#1||A|02", "urn:s#0||A|01")).hasSize(1);
        assertThat(pollNewTitles("urn:s#2||A|03", "urn:s#1||A|02")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://e.example/log#%d", "http://e.example/releases/v%d", "Issue #%d"})
    void numberedItemsWithNothingInCommonAreNotRevisions(String idTemplate) {
        for (int number = 1; number <= 3; number++) {
            assertThat(pollNewTitles((idTemplate + "||T%1$d|0%1$d").formatted(number)))
                    .hasSize(1);
        }
    }

    @Test
    void itemWithoutIdWhoseBodyDiffersAtEachFetchIsKnownByLink() {
        assertSameItem("|http://e.example/1|A||1 view", "|http://e.example/1|A||2 views");
    }

    @Test
    void itemsWithoutIdThatShareOneLinkStayApart() {
        String[] items = IntStream.range(0, 10)
                .mapToObj(index -> "|http://e.example/|T" + index)
                .toArray(String[]::new);
        assertThat(pollNewTitles(items)).hasSize(10);
        assertThat(pollNewTitles(items[3])).isEmpty();
        assertThat(pollNewTitles(items)).isEmpty();
        assertThat(changes.edits()).isEmpty();
    }

    @Test
    void editCarriesTheAssignedIdForAnItemThatRetentionHasDeleted() {
        pollNewTitles("urn:a||A", "2||B");
        List<String> ids = getNewItemIds();
        pollNewTitles("urn:a||A edited", "2||B edited");
        assertThat(changes.edits()).extracting(edit -> edit.item().id()).isEqualTo(ids);
    }

    @Test
    void tableOfTheFirstReleaseKeepsItsMeaning() {
        String[] items = {"http://e.example/1/||A", "urn:2401.1v1||B", "|http://www.e.example/3|C", "4||D", "||E||e"};
        // The first release wrote this table for the items.
        byte[] table = Base64.getMimeDecoder().decode("""
                AAAABcnEV0cE1HmpbFn6S/es4Z8AAAAAAAAAAADUtFqSJvda8e/aeloGStQvAAAAAAAAAAAAAAAAAAAAAPzBZ44jjfmrAAAAAAAA
                AAAAAAAAlxvkOoR3Pc3zths4pQSN/wEAAAAAAAAAAKOzagTUnNnyAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFHIkQox54NUAAAAA
                AAAAAAAAAADAyHF2qKKwwjM8flbie7otADM8flbie7otPdf/pwBWvRkAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD0kqEVphi/hwAA
                AAAAAAAAAAAAAAFO97vK1NQTW0NvDAKKgX0BAAAAAAAAAABK0M8x8j0+GgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFHFOyCUsmBc
                AAAAAAAAAAAAAAAAe4yOfurz2eIzKyKzeL0L9gEAAAAAAAAAANPZnovhbc3uAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAK42rsUlo
                ozQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
                AAAAAAAAAAAAAAAAAAAAAA==""");
        knownItems = ByteBuffer.wrap(table);
        assertThat(pollNewTitles(items)).isEmpty();
        assertThat(changes.edits()).isEmpty();
        assertThat(knownItems.array()).startsWith(table);
        for (ByteBuffer storedTable : List.of(ByteBuffer.wrap(table), knownItems)) {
            knownItems = storedTable;
            assertThat(pollNewTitles(
                            "http://e.example/1||A2", "urn:2401.1v3||B2", "|http://e.example/3/|C2", "4||D2", "5||F"))
                    .containsExactly("F");
            assertThat(changes.edits()).hasSize(4);
        }
    }

    @Test
    void identityOptionOverridesUnstableIds() {
        source = createSource("a.xml", SourceOptions.Identity.TITLE);
        pollNewTitles("1|http://e.example/?s=1|A", "2|http://e.example/?s=2|A");
        assertThat(pollNewTitles("3|http://e.example/?s=3|A", "4|http://e.example/?s=4|A"))
                .isEmpty();
    }
}
