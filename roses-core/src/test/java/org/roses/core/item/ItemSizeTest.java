package org.roses.core.item;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import javax.xml.namespace.QName;
import org.junit.jupiter.api.Test;
import org.roses.core.text.Body;

class ItemSizeTest {
    private static final String LONG_TEXT = "x".repeat(100_000);

    @Test
    void countsEveryFieldThatCanBeLong() {
        Extension extension = new Extension(new QName("inner"), List.of(), List.of(new Markup.Text(LONG_TEXT)));
        Extension nestedExtension = new Extension(new QName("outer"), List.of(), List.of(extension));

        assertThat(createItem("", Body.NONE, List.of(), List.of()).estimateBytes())
                .isLessThan(1_000);
        assertThat(List.of(
                        createItem(LONG_TEXT, Body.NONE, List.of(), List.of()),
                        createItem("", Body.ofText(LONG_TEXT), List.of(), List.of()),
                        createItem("", Body.NONE, List.of(LONG_TEXT), List.of()),
                        createItem("", Body.NONE, List.of(), List.of(nestedExtension))))
                .allSatisfy(item -> assertThat(item.estimateBytes()).isBetween(200_000L, 401_000L));
    }

    private static Item createItem(String title, Body content, List<String> categories, List<Extension> extensions) {
        return new Item(
                "urn:1",
                title,
                "",
                Body.NONE,
                content,
                List.of(),
                categories,
                Optional.empty(),
                List.of(),
                extensions,
                new Origin("", ""));
    }
}
