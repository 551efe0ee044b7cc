package org.roses.bench.matching;

import java.io.IOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.roses.core.text.TokenizedText;

/** Tokenizes text for Lucene with the ROSES tokenizer, so that both engines find the same matches. */
final class WordsAnalyzer extends Analyzer {
    @Override
    protected TokenStreamComponents createComponents(String field) {
        return new TokenStreamComponents(new WordsTokenizer());
    }

    /** Prevents a phrase from matching across two values. */
    @Override
    public int getPositionIncrementGap(String field) {
        return 1;
    }

    private static final class WordsTokenizer extends Tokenizer {
        private static final int MAX_TERM_LENGTH = 4_000;

        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final StringBuilder text = new StringBuilder();
        private final char[] buffer = new char[4_096];
        private TokenizedText words = TokenizedText.of("");
        private int nextIndex;

        @Override
        public void reset() throws IOException {
            super.reset();
            text.setLength(0);
            for (int charCount = input.read(buffer); charCount >= 0; charCount = input.read(buffer)) {
                text.append(buffer, 0, charCount);
            }
            words = TokenizedText.of(text.toString());
            nextIndex = 0;
        }

        @Override
        public boolean incrementToken() {
            if (nextIndex == words.getWordCount()) {
                return false;
            }
            clearAttributes();
            int length = Math.min(MAX_TERM_LENGTH, words.getWordLength(nextIndex));
            char[] characters = term.resizeBuffer(length);
            for (int index = 0; index < length; index++) {
                characters[index] = words.charAt(nextIndex, index);
            }
            term.setLength(length);
            nextIndex++;
            return true;
        }
    }
}
