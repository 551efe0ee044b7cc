package org.roses.core.algebra;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roses.core.WorkMeter;
import org.roses.core.regex.Regex;
import org.roses.core.text.DuplicateFeatures;
import org.roses.core.text.TitleSuffix;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;
import org.roses.core.text.WordSet;

/** One value of a field. Tokens and normalized forms are computed lazily and cached. */
public final class FieldValue {
    private static final int MAX_SUFFIX_COUNT = 2;

    private final String text;
    private final Function<String, TokenizedText> tokenizer;
    private @Nullable TokenizedText tokens;
    private @Nullable WordSet significantWords;
    private @Nullable WordSet stems;
    private @Nullable String searchText;
    private @Nullable String normalizedUrl;
    private @Nullable String normalizedText;
    private @Nullable List<FieldValue> heads;
    private @Nullable DuplicateFeatures duplicateFeatures;
    private @Nullable DuplicateCandidate duplicateCandidate;

    public FieldValue(String text, Function<String, TokenizedText> tokenizer) {
        this.text = text;
        this.tokenizer = tokenizer;
    }

    /** Returns the visible text, without normalization. */
    public String getText() {
        return text;
    }

    /** Returns the {@link WorkMeter} units of one pass over the words of this value. */
    long getScanWork() {
        return 30L + text.length() / 8;
    }

    public TokenizedText getTokens() {
        if (tokens == null) {
            tokens = tokenizer.apply(text);
        }
        return tokens;
    }

    /** Returns the words that {@code similar} compares. */
    public WordSet getSignificantWords() {
        if (significantWords == null) {
            significantWords = WordSet.of(tokenizeWithoutCaching());
        }
        return significantWords;
    }

    /** Returns the stems of the significant words, which {@code distinct} compares unless a threshold is written. */
    public WordSet getStems() {
        if (stems == null) {
            // The words are not cached, because a window would retain them and rarely read them.
            stems = (significantWords != null ? significantWords : WordSet.of(tokenizeWithoutCaching())).toStems();
        }
        return stems;
    }

    /** Returns this value without its last {@link TitleSuffix}, then without its last two, as far as it has them. */
    public List<FieldValue> getHeads() {
        if (heads == null) {
            List<FieldValue> values = new ArrayList<>(0);
            Optional<TitleSuffix> suffix = TitleSuffix.parse(text);
            while (suffix.isPresent() && values.size() < MAX_SUFFIX_COUNT) {
                values.add(new FieldValue(suffix.get().head(), TokenizedText::of));
                suffix = TitleSuffix.parse(suffix.get().head());
            }
            heads = List.copyOf(values);
        }
        return heads;
    }

    DuplicateFeatures getDuplicateFeatures() {
        if (duplicateFeatures == null) {
            duplicateFeatures = new DuplicateFeatures(text);
        }
        return duplicateFeatures;
    }

    /** {@code item} must be the item that has this value. */
    public DuplicateCandidate getDuplicateCandidate(AnalysedItem item) {
        if (duplicateCandidate == null) {
            duplicateCandidate = new DuplicateCandidate(this, item);
        }
        return duplicateCandidate;
    }

    /** Returns a copy that references no pooled buffers and can be retained. */
    FieldValue copyDetached() {
        FieldValue copy = new FieldValue(text, TokenizedText::of);
        copy.significantWords = significantWords;
        copy.normalizedUrl = normalizedUrl;
        copy.normalizedText = normalizedText;
        copy.stems = stems;
        copy.heads = heads;
        return copy;
    }

    /** Returns the text that is searched for the required literals of a regular expression. */
    public String getSearchText() {
        if (searchText == null) {
            searchText = Regex.toSearchText(text);
        }
        return searchText;
    }

    /** Returns the form that {@code =} compares. That of a URL lacks the fragment, which is compared separately. */
    public String getNormalizedText(boolean asUrl) {
        if (asUrl) {
            normalizedUrl = normalizedUrl != null ? normalizedUrl : UrlEquality.computeKey(text);
            return normalizedUrl;
        }
        normalizedText = normalizedText != null
                ? normalizedText
                : tokenizeWithoutCaching().getNormalizedText();
        return normalizedText;
    }

    /** Returns the cached tokens if present, otherwise tokenizes the text without caching the result. */
    private TokenizedText tokenizeWithoutCaching() {
        return tokens != null ? tokens : tokenizer.apply(text);
    }
}
