package org.roses.core.algebra;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.Scripts;

class TermExtractorTest {
    private static TermExtractor.Result extractTerms(String atom) {
        return TermExtractor.extractTerms((Atom) Scripts.parsePredicate(atom));
    }

    private static String formatQuery(TermQuery query) {
        return switch (query) {
            case TermQuery.Term term -> term.kind() + " " + term.text();
            case TermQuery.AllOf allOf -> "all of " + Lists.map(allOf.operands(), TermExtractorTest::formatQuery);
            case TermQuery.AtLeast atLeast ->
                atLeast.minCount() + " of " + Lists.map(atLeast.operands(), TermExtractorTest::formatQuery);
        };
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            title contains 'Café'                  ; true  ; WORD cafe
            title contains 'red panda'             ; true  ; PHRASE red panda
            title contains 'elect*'                ; true  ; PREFIX elect
            title contains 'night train*'          ; false ; all of [WORD night, PREFIX train]
            title contains 'rais* base rates'      ; false ; all of [PREFIX rais, PHRASE base rates]
            title contains '*wahl'                 ; false ; WORD_FRAGMENT wahl
            title contains 'to *go*'               ; false ; WORD to
            title contains '日本'                  ; true  ; PHRASE 日本
            title contains 'C++'                   ; false ; WORD c
            category = 'Sport'                     ; true  ; VALUE sport
            title similar(0.8) 'the ash birch elm' ; false ; 2 of [WORD ash, WORD birch, WORD elm]
            title matches 'lot-\\d+'               ; false ; all of [FRAGMENT lot-]
            title matches 'ab\\d+'                 ; false ; all of []
            title matches 'batch|x'                ; false ; all of []
            enclosure exists                       ; false ; all of []
            """)
    void extractsRequiredTerms(String atom, boolean exact, String expectedQuery) {
        TermExtractor.Result terms = extractTerms(atom);
        assertThat(formatQuery(terms.query())).isEqualTo(expectedQuery);
        assertThat(terms.exact()).isEqualTo(exact);
    }

    @Test
    void keepsSpellingForSearchSources() {
        assertThat(extractTerms("title contains 'Café Crè*'").query())
                .isEqualTo(new TermQuery.AllOf(List.of(
                        new TermQuery.Term(Field.Standard.TITLE, TermQuery.Kind.WORD, "cafe", "Café "),
                        new TermQuery.Term(Field.Standard.TITLE, TermQuery.Kind.PREFIX, "cre", "Crè*"))));
    }
}
