package org.roses.evaluation.window;

import java.util.function.IntFunction;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldValue;

/** Specifies one index of a window. */
record WindowIndexSpec(Field field, Kind kind) {
    /** The kind of key that items are indexed under. */
    enum Kind {
        URLS,
        VALUES,
        PHRASES,
        WORDS,
        WORD_SETS,
        DUPLICATE_WORDS,
        DUPLICATE_STEMS
    }

    /** @param itemReader returns the item in a slot */
    FieldIndex createIndex(IntFunction<AnalysedItem> itemReader) {
        return switch (kind) {
            case URLS -> new UrlIndex();
            case VALUES -> new ValueIndex();
            case PHRASES -> new PhraseIndex();
            case WORDS -> new TextIndex();
            case WORD_SETS -> new SimilarityIndex(FieldValue::getSignificantWords);
            case DUPLICATE_WORDS -> new DuplicateIndex(false, field, itemReader);
            case DUPLICATE_STEMS -> new DuplicateIndex(true, field, itemReader);
        };
    }

    boolean hasPrefixFilter() {
        return kind == Kind.WORD_SETS || kind == Kind.DUPLICATE_WORDS || kind == Kind.DUPLICATE_STEMS;
    }

    boolean isHashed() {
        return kind == Kind.URLS || kind == Kind.VALUES;
    }

    /** Estimates the number of index keys per field value. */
    double estimateKeysPerValue() {
        return isHashed() ? 1 : field == Field.Standard.DESCRIPTION || field == Field.Standard.ITEM ? 50 : 8;
    }

    /** Estimates the fraction of a window that one lookup returns. */
    double estimateSelectivity() {
        boolean lowCardinality = field != Field.Standard.TITLE && field != Field.Standard.DESCRIPTION && !field.isUrl();
        return lowCardinality ? 0.02 : isHashed() ? 0.00001 : 0.0001;
    }
}
