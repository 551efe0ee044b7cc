package org.roses.core.algebra;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.item.Extension;
import org.roses.core.text.Literals;

/** An item field that a predicate can read. A field has zero or more values. */
public sealed interface Field {
    /** Returns whether the values are compared as URLs. */
    boolean isUrl();

    /** Returns this field without any {@code window.} qualifier. */
    default Field baseField() {
        return this;
    }

    /**
     * Returns the names of the fields that an item must include to evaluate {@code fields}. Excludes {@code source},
     * which is always available.
     */
    static Set<String> getRequiredFieldNames(Stream<? extends Field> fields) {
        return fields.map(Field::baseField)
                .flatMap(field -> field == Standard.ITEM
                        ? Standard.ITEM_FIELDS.stream()
                        : Stream.of(field == Standard.LINKS ? Standard.DESCRIPTION : field))
                .filter(field -> field != Standard.SOURCE)
                .map(Field::toString)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** {@code window.title}: a field of the window item in a join condition. */
    record WindowField(Field baseField) implements Field {
        @Override
        public boolean isUrl() {
            return baseField.isUrl();
        }

        @Override
        public String toString() {
            return "window." + baseField;
        }
    }

    /** The built-in fields of every item. */
    enum Standard implements Field {
        ITEM,
        TITLE,
        DESCRIPTION,
        AUTHOR,
        CATEGORY,
        LINK,
        LINKS,
        ENCLOSURE,
        DATE,
        SOURCE;

        public static final List<Standard> ITEM_FIELDS = List.of(TITLE, DESCRIPTION, AUTHOR, CATEGORY);

        private final String keyword = name().toLowerCase(Locale.ROOT);

        @Override
        public boolean isUrl() {
            return switch (this) {
                case LINK, LINKS, ENCLOSURE -> true;
                case ITEM, TITLE, DESCRIPTION, AUTHOR, CATEGORY, DATE, SOURCE -> false;
            };
        }

        @Override
        public String toString() {
            return keyword;
        }
    }

    /**
     * A path to extension elements or to one of their attributes. Names are stored in lower case and matched
     * case-insensitively.
     *
     * @param steps element names: the first matches at any depth, and each later one matches a child
     * @param attribute an attribute of the last element, or empty to select its text
     */
    record ElementPath(List<String> steps, String attribute) implements Field {
        private static final Pattern NAME_PATTERN = Pattern.compile("[\\p{L}\\p{N}_.-]+(:[\\p{L}\\p{N}_.-]+)?");

        /** Parses a path such as {@code g:price} or {@code media:group/media:content/@medium}. */
        public static Optional<ElementPath> parse(String path) {
            String[] parts = path.strip().toLowerCase(Locale.ROOT).split("/@", 2);
            List<String> steps = List.of(parts[0].split("/", -1));
            boolean valid = steps.stream().allMatch(NAME_PATTERN.asMatchPredicate())
                    && (parts.length == 1 || NAME_PATTERN.matcher(parts[1]).matches());
            return valid ? Optional.of(new ElementPath(steps, parts.length == 1 ? "" : parts[1])) : Optional.empty();
        }

        @Override
        public boolean isUrl() {
            return false;
        }

        /** Returns the raw text of each element or attribute that matches this path. */
        public List<String> selectValues(List<Extension> extensions) {
            List<String> values = new ArrayList<>();
            for (Extension extension : extensions) {
                collectValues(extension, 0, values);
                values.addAll(selectValues(extension.getChildren()));
            }
            return values;
        }

        private void collectValues(Extension element, int stepIndex, List<String> values) {
            if (!Extension.formatName(element.name()).equalsIgnoreCase(steps.get(stepIndex))) {
                return;
            }
            if (stepIndex + 1 < steps.size()) {
                element.getChildren().forEach(child -> collectValues(child, stepIndex + 1, values));
            } else if (attribute.isEmpty()) {
                values.add(element.text());
            } else {
                element.attributes().stream()
                        .filter(candidate ->
                                Extension.formatName(candidate.name()).equalsIgnoreCase(attribute))
                        .forEach(candidate -> values.add(candidate.value()));
            }
        }

        @Override
        public String toString() {
            return "element "
                    + Literals.quoteString(String.join("/", steps) + (attribute.isEmpty() ? "" : "/@" + attribute));
        }
    }
}
