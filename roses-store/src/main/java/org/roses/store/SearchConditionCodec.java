package org.roses.store;

import java.util.List;
import java.util.Set;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;

/**
 * The binary encoding of conditions sent to search sources and of their response fields. A change requires a new schema
 * version.
 */
final class SearchConditionCodec {
    private static final List<SearchCondition.Kind> KINDS =
            List.of(SearchCondition.Kind.LITERAL, SearchCondition.Kind.ALL, SearchCondition.Kind.ANY);

    private SearchConditionCodec() {}

    static void write(SearchCondition condition, BinaryWriter writer) {
        writer.writeUnsigned(KINDS.indexOf(condition.getKind()));
        condition
                .getTerm()
                .ifPresentOrElse(
                        term -> {
                            List.of(term.text(), term.fieldAndOperator(), term.value())
                                    .forEach(writer::writeString);
                            writer.writeUnsigned(term.negated() ? 1 : 0);
                        },
                        () -> writer.writeList(condition.getChildren(), part -> write(part, writer)));
    }

    static SearchCondition read(BinaryReader reader) {
        SearchCondition.Kind kind = KINDS.get(reader.readUnsignedInt());
        return kind == SearchCondition.Kind.LITERAL
                ? SearchCondition.ofTerm(new SearchTerm(
                        reader.readString(), reader.readString(), reader.readString(), reader.readUnsigned() == 1))
                : SearchCondition.of(kind, reader.readList(() -> read(reader)));
    }

    static void write(FieldSet fields, BinaryWriter writer) {
        writer.writeUnsigned(fields.all() ? 1 : 0);
        writer.writeList(List.copyOf(fields.fieldNames()), writer::writeString);
    }

    static FieldSet readFields(BinaryReader reader) {
        return new FieldSet(reader.readUnsigned() == 1, Set.copyOf(reader.readList(reader::readString)));
    }
}
