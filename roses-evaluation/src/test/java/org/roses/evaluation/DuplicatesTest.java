package org.roses.evaluation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.roses.core.fixtures.ItemBuilder.item;

import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;

class DuplicatesTest {
    private EvaluatorTestDriver driver;
    private long nextItemId;

    @BeforeEach
    void resetDriver() {
        driver = new EvaluatorTestDriver().withSources(2);
    }

    private List<Identifier> matchItem(int sourceId, ItemBuilder item) {
        long itemId = nextItemId++;
        StreamPosition position = new StreamPosition(itemId, itemId, sourceId, itemId);
        return driver.matchItems(List.of(new StreamItem(
                        position, itemId, itemId, item.id("urn:test:" + itemId).build())))
                .getFirst();
    }

    /** Adds items to source 0 that are similar to each other, but are not duplicates. */
    private void addUnrelatedItems(int itemCount) {
        for (int index = 0; index < itemCount; index++) {
            matchItem(0, item("Filler text from one template " + index).link("https://filler.example/" + index));
        }
    }

    private static String formatAsLetters(int number) {
        return Integer.toString(number)
                .chars()
                .mapToObj(digit -> (char) (digit - '0' + 'a') + "z")
                .collect(joining());
    }

    /** Checks both orders of the items, with a window that is scanned and with each of its indexes. */
    private void assertDuplicates(
            String clause, ItemBuilder item, int otherSourceId, ItemBuilder otherItem, boolean expected) {
        for (List<ItemBuilder> pair : List.of(List.of(item, otherItem), List.of(otherItem, item))) {
            for (int unrelatedCount : new int[] {0, 8, 40}) {
                resetDriver();
                driver.executeScript("create feed f from s0 | s1 distinct on " + clause);
                addUnrelatedItems(unrelatedCount);
                assertThat(matchItem(0, pair.getFirst())).hasSize(1);
                assertThat(matchItem(otherSourceId, pair.getLast())).hasSize(expected ? 0 : 1);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            Storm closes schools - Northern Daily Post     ; Storm closes schools - Channel 7               ; true
            Storm closes schools | The Coast Herald        ; Storm closes schools (AP)                      ; true
            Storm closes schools (Reuters) – Yahoo Finance ; Storm closes schools                           ; true
            Storm closes schools - Northwind               ; Storm closes schools - example.com             ; true
            Storm closes schools - The Alpha               ; Storm closes schools | beta                    ; true
            Airline cuts winter flights to Norway (AP)     ; Airline cuts winter flights to Norway again    ; true
            Airline cuts winter flights to northern Norway ; Airline cutting winter flights to northern Norway ; true
            Airline cuts flights to northern cities (AP) ; Airlines cut flights to a northern city        ; true
            Central bank raises rates, approves loans      ; Central banks raised rate, approving loan      ; true
            Банк повысил ставку по вкладам                 ; Банки повысили ставки по вкладам               ; true
            Council shows new plan to the public           ; Council shows new plane to the public          ; false
            City wins appeal over new river bridge plan    ; City won appeal over new river bridge plan     ; true
            Council approves two new river bridge plans    ; Council approves 2 new river bridge plans      ; true
            Mayor won't sign new river bridge plan today   ; Mayor will not sign new river bridge plan today ; true
            Storm closes schools across Wales - Northwind  ; Storm closes schools across Wales | Contoso    ; false
            Storm closes schools across Wales - Alpha      ; Storm closes schools across Wales | Contoso    ; true
            Storm closes schools across Wales - Le Matin   ; Storm closes schools across Wales | Der Bund   ; true
            Senior backend engineer, remote role - Berlin  ; Senior backend engineer, remote role - New York ; false
            Storm closes schools across Wales              ; Storm closes schools across Wales (Blue Sky Ink) ; true
            Senior Software Engineer - Northwind           ; Senior Software Engineer - Contoso             ; false
            Senate votes for new river bridge plan         ; Senate votes against new river bridge plan     ; false
            Airline cuts winter flights to Norway          ; Airline cuts winter flights from Norway        ; false
            Jury finds mayor guilty of fraud               ; Jury finds mayor not guilty of fraud           ; false
            Mayor can sign new river bridge plan           ; Mayor can’t sign new river bridge plan         ; false
            Kraft profit falls on higher costs             ; Colgate profit falls on higher costs           ; false
            Austria raises taxes on imported cars          ; Australia raises taxes on imported cars        ; false
            Cup results and tables for Group A             ; Cup results and tables for Group B             ; false
            Daily simple questions thread - Monday         ; Daily simple questions thread - Tuesday        ; false
            Weather forecast for the long weekend - London ; Weather forecast for the long weekend - Paris  ; false
            Campaign finale with special guests (Part One) ; Campaign finale with special guests (Part Two) ; false
            Play our word game online - Daily Puzzle 12    ; Play our word game online - Daily Puzzle 13    ; false
            北京今天天气晴朗 ; 南京今天天气晴朗 ; false
            """)
    void comparesTitlesOfTwoPublishers(String title, String otherTitle, boolean expected) {
        assertDuplicates(
                "similar title",
                item(title).link("https://www.alpha.example/1"),
                1,
                item(otherTitle).link("https://news.beta.co.uk/2"),
                expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Kraft profit falls on higher costs  ; Colgate profit falls on higher costs     ; true
            Database operations fail globally   ; Resolved: Database operations fail globally ; true
            Storm closes schools - Coast Herald ; Storm closes schools - Channel 7         ; true
            Jury finds mayor guilty of fraud    ; Jury finds mayor not guilty of fraud     ; false
            Spring campaign finale, part one    ; Spring campaign finale, part two         ; false
            Council spends $5m on river bridge  ; Council spends $5bn on river bridge      ; false
            Council spends 5 million on bridge  ; Council spends 5 billion on bridge       ; false
            """)
    void writtenThresholdKeepsOnlyNumberAndNegationRules(String title, String otherTitle, boolean expected) {
        assertDuplicates(
                "similar(0.8) title",
                item(title).link("https://a.example/1"),
                0,
                item(otherTitle).link("https://a.example/2"),
                expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Storm closes schools across Wales - Herald ; Storm closes schools across Wales - Channel 7       ; true
            Storm closes schools across Wales - Herald ; Storm closes schools across Wales again - Channel 7 ; true
            Storm closes schools across Wales - Herald ; Storm closes schools across Wales again - Herald    ; false
            Storm closes schools across Wales - Bangor ; Storm closes schools across Wales - Cardiff         ; false
            Top stories - World News                   ; Top stories - Business News                         ; false
            """)
    void comparesSuffixesOnOneSite(String title, String otherTitle, boolean expected) {
        assertDuplicates(
                "similar title",
                item(title).link("https://a.example/1"),
                0,
                item(otherTitle).link("https://a.example/2"),
                expected);
    }

    @ParameterizedTest
    @CsvSource({"similar title, false", "similar title, true", "similar(0.7) title, true"})
    void titlesFromOneTemplateAreNotComparedPairwise(String clause, boolean differInNumber) {
        driver.executeScript("create feed f from s0 distinct on " + clause + " last 500 items");
        IntFunction<ItemBuilder> itemFactory = index -> item("Security update for %s on stable release"
                        .formatted(differInNumber ? index : formatAsLetters(index)))
                .summary("Upgrade your packages.");
        for (int index = 0; index < 1_000; index++) {
            assertThat(matchItem(0, itemFactory.apply(index))).hasSize(1);
        }
        assertThat(matchItem(0, itemFactory.apply(900))).isEmpty();
        assertThat(matchItem(0, itemFactory.apply(100))).hasSize(1);

        assertThat(driver.explainPlan().operators().probes().getFirst().observedCost())
                .isLessThan(100);
    }

    @Test
    void wordInDescriptionOfOtherItemIsNotMissing() {
        assertDuplicates(
                "similar title",
                item("Kraft profit falls on higher costs").summary("Earnings dropped in May."),
                1,
                item("Kraft profit drops on higher costs"),
                true);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Resolved: Database operations fail globally ; 0 ; https://a.example/2          ; false
            Resolved: Database operations fail globally ; 0 ; https://a.example/1?ref=rss  ; true
            Resolved: Database operations fail globally ; 0 ; https://b.example/2          ; true
            Resolved: Database operations fail globally ; 1 ; https://a.example/2          ; true
            DATABASE operations fail globally           ; 0 ; https://a.example/2          ; true
            """)
    void keepsDifferentTitlesThatOnePublisherLinksSeparately(
            String title, int sourceId, String link, boolean expected) {
        assertDuplicates(
                "similar title",
                item("Database operations fail globally").link("https://a.example/1"),
                sourceId,
                item(title).link(link),
                expected);
    }

    @ParameterizedTest
    @CsvSource({
        "https://e.example/log#v2, false",
        "http://www.e.example/log/?fbclid=1#v1, true",
        "https://e.example/log, true"
    })
    void distinctOnLinkComparesFragments(String link, boolean expected) {
        assertDuplicates(
                "link", item("a").link("https://e.example/log#v1"), 0, item("b").link(link), expected);
    }

    @Test
    void fragmentsOfOnePageAreNotComparedPairwise() {
        driver.executeScript("create feed f from s0 distinct on link");
        for (int index = 0; index < 500; index++) {
            assertThat(matchItem(0, item("a").link("https://e.example/#/post/" + index)))
                    .hasSize(1);
        }

        assertThat(driver.explainPlan().operators().probes().getFirst().observedCost())
                .isLessThan(10);
    }

    @Test
    void filtersAndJoinsCompareFragments() {
        driver.executeScript("""
                create feed v1 from s1 where link = 'http://www.e.example/log/#v1';
                create feed v2 from s1 where link = 'https://e.example/log#v2';
                create feed page from s1 where link = 'https://e.example/log';
                create feed joined from s1 join last 1 day on s0 with [link = window.link];
                create feed literal from s1 join last 1 day on s0 with [window.link = 'https://e.example/log#v2'];
                """);
        addUnrelatedItems(8);
        matchItem(0, item("a").link("https://e.example/log?gclid=1#v1"));

        assertThat(matchItem(1, item("b").link("https://e.example/log#v1")))
                .map(Identifier::toString)
                .containsExactlyInAnyOrder("v1", "page", "joined");
        assertThat(matchItem(1, item("c").link("https://e.example/log#v2")))
                .map(Identifier::toString)
                .containsExactlyInAnyOrder("v2", "page");
        assertThat(matchItem(1, item("d").link("https://e.example/log")))
                .map(Identifier::toString)
                .containsExactlyInAnyOrder("v1", "v2", "page", "joined");
    }
}
