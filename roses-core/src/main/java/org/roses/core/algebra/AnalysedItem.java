package org.roses.core.algebra;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.Field.ElementPath;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.item.Enclosure;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.VisibleText;

/** An item prepared for predicate evaluation. Each field is analysed lazily, at most once. Not thread-safe. */
@SuppressWarnings("EnumOrdinal") // An array is much cheaper to create than an EnumMap.
public final class AnalysedItem {
    private static final List<ElementPath> FALLBACK_DESCRIPTION_PATHS =
            List.of(new ElementPath(List.of("media:description"), ""), new ElementPath(List.of("itunes:summary"), ""));

    private static final int STANDARD_FIELD_COUNT = Standard.values().length;
    private static final int MAX_MAILBOX_LENGTH = 500;
    private static final Pattern MAILBOX = Pattern.compile("\"?([^(<\"]+?)\"? ?[(<](.+)[)>]");

    private final StreamItem streamItem;
    private final Function<String, TokenizedText> tokenizer;
    private final ItemSource source;
    // By ordinal.
    private final FieldValue[] @Nullable [] standardValues;
    private final Map<ElementPath, FieldValue[]> extensionValues;
    private final @Nullable AnalysedItem windowItem;

    public AnalysedItem(StreamItem streamItem, ItemSource source) {
        this(streamItem, source, TokenizedText::of);
    }

    /** Creates an item whose field values are tokenized by {@code tokenizer}. */
    public AnalysedItem(StreamItem streamItem, ItemSource source, Function<String, TokenizedText> tokenizer) {
        this.tokenizer = tokenizer;
        this.streamItem = streamItem;
        this.source = source;
        this.standardValues = new FieldValue[STANDARD_FIELD_COUNT][];
        this.extensionValues = new HashMap<>();
        this.windowItem = null;
    }

    private AnalysedItem(AnalysedItem mainItem, AnalysedItem windowItem) {
        this.tokenizer = mainItem.tokenizer;
        this.streamItem = mainItem.streamItem;
        this.source = mainItem.source;
        this.standardValues = mainItem.standardValues;
        this.extensionValues = mainItem.extensionValues;
        this.windowItem = windowItem;
    }

    /** Returns this item as the main item of a join, in which {@code window.} refers to {@code windowItem}. */
    public AnalysedItem withWindowItem(AnalysedItem windowItem) {
        return new AnalysedItem(this, windowItem);
    }

    /** Returns a copy for storage in a window, with only {@code fields} and no markup. */
    public AnalysedItem projectFields(Collection<Field> fields) {
        AnalysedItem copy = new AnalysedItem(streamItem.withoutContent(), source);
        for (Field field : fields) {
            FieldValue[] values = getValues(field).clone();
            Arrays.setAll(values, index -> values[index].copyDetached());
            switch (field) {
                case Standard standardField -> copy.standardValues[standardField.ordinal()] = values;
                case ElementPath path -> copy.extensionValues.put(path, values);
                case Field.WindowField _ -> throw new IllegalArgumentException("Not a base field: " + field);
            }
        }
        return copy;
    }

    /** Returns the window item if {@code field} is a {@code window.} field, otherwise this item. */
    AnalysedItem getFieldOwner(Field field) {
        return field instanceof Field.WindowField ? requireNonNull(windowItem) : this;
    }

    public ItemSource getSource() {
        return source;
    }

    public StreamItem getStreamItem() {
        return streamItem;
    }

    /** Returns the values of {@code field}. The caller must not modify the array. */
    public FieldValue[] getValues(Field field) {
        return switch (field) {
            case Standard standardField -> getStandardValues(standardField);
            case Field.WindowField _ -> getFieldOwner(field).getValues(field.baseField());
            // Empty values are kept, because an empty XML element satisfies {@code exists}.
            case ElementPath path ->
                extensionValues.computeIfAbsent(
                        path,
                        _ -> selectVisibleText(path)
                                .map(text -> new FieldValue(text, tokenizer))
                                .toArray(FieldValue[]::new));
        };
    }

    private FieldValue[] getStandardValues(Standard field) {
        FieldValue[] values = standardValues[field.ordinal()];
        if (values == null) {
            values = analyseField(field);
            standardValues[field.ordinal()] = values;
        }
        return values;
    }

    private FieldValue[] analyseField(Standard field) {
        Item item = streamItem.item();
        return switch (field) {
            case ITEM -> analyseItemParts();
            case TITLE -> toNonEmptyValues(List.of(item.title()));
            case DESCRIPTION -> analyseDescription(item);
            case AUTHOR -> toNonEmptyValues(splitMailboxes(item.authors()));
            case CATEGORY -> toNonEmptyValues(item.categories());
            case LINK -> toNonEmptyValues(List.of(item.link()));
            case LINKS ->
                toNonEmptyValues(Stream.concat(item.summary().links().stream(), item.content().links().stream())
                        .distinct()
                        .toList());
            case ENCLOSURE ->
                toNonEmptyValues(item.enclosures().stream().map(Enclosure::url).toList());
            case DATE ->
                toNonEmptyValues(
                        List.of(Instant.ofEpochMilli(streamItem.getDate()).toString()));
            case SOURCE -> toNonEmptyValues(getSourceNames(item));
        };
    }

    private List<String> getSourceNames(Item item) {
        List<String> names = new ArrayList<>(source.listTitles());
        names.add(item.origin().title());
        item.findPublisher().ifPresent(publisher -> names.add(publisher.title()));
        source.names().forEach(name -> names.add(name.toString()));
        source.lists().forEach(list -> list.names().forEach(name -> names.add(name.toString())));
        return names;
    }

    /** Adds the name and the address of each author such as {@code ed@example.org (Ed Writer)}. */
    private static List<String> splitMailboxes(List<String> authors) {
        List<String> values = authors;
        for (String author : authors) {
            if (author.indexOf('@') >= 0 && author.length() <= MAX_MAILBOX_LENGTH) {
                Matcher mailbox = MAILBOX.matcher(author);
                if (mailbox.matches()) {
                    values = Stream.concat(values.stream(), Stream.of(mailbox.group(1), mailbox.group(2)))
                            .toList();
                }
            }
        }
        return values;
    }

    private FieldValue[] analyseItemParts() {
        List<FieldValue> partValues = new ArrayList<>();
        for (Standard part : Standard.ITEM_FIELDS) {
            Collections.addAll(partValues, getValues(part));
        }
        return partValues.toArray(new FieldValue[0]);
    }

    private FieldValue[] analyseDescription(Item item) {
        String summary = item.summary().text();
        String content = item.content().text();
        if (summary.isEmpty() && content.isEmpty()) {
            return toNonEmptyValues(FALLBACK_DESCRIPTION_PATHS.stream()
                    .flatMap(this::selectVisibleText)
                    .toList());
        }
        return toNonEmptyValues(summary.equals(content) ? List.of(summary) : List.of(summary, content));
    }

    private Stream<String> selectVisibleText(ElementPath path) {
        UnaryOperator<String> textExtractor =
                path.attribute().isEmpty() ? VisibleText::ofMixed : VisibleText::collapseWhitespace;
        return path.selectValues(streamItem.item().extensions()).stream().map(textExtractor);
    }

    private FieldValue[] toNonEmptyValues(List<String> texts) {
        FieldValue[] values = new FieldValue[texts.size()];
        int valueCount = 0;
        for (int index = 0; index < values.length; index++) {
            if (!texts.get(index).isEmpty()) {
                values[valueCount++] = new FieldValue(texts.get(index), tokenizer);
            }
        }
        return valueCount == values.length ? values : Arrays.copyOf(values, valueCount);
    }
}
