package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roses.core.text.Body;
import org.roses.core.text.VisibleText;

/** An unparsed title or body, with the context that is needed to parse it later. */
public final class RawText {
    private final String value;
    private final byte[] utf8;
    private final Kind kind;
    private final LinkResolver linkResolver;

    enum Kind {
        TEXT,
        HTML,
        /** The format does not specify text or HTML, as for an RSS title. */
        MIXED
    }

    RawText(@Nullable String value, Kind kind, LinkResolver linkResolver) {
        this.value = value == null ? "" : linkResolver.redactor().redactText(value.strip());
        this.utf8 = this.value.getBytes(UTF_8);
        this.kind = kind;
        this.linkResolver = linkResolver;
    }

    public String getValue() {
        return value;
    }

    /** Returns the value in UTF-8. The caller must not modify the array. */
    public byte[] getBytes() {
        return utf8;
    }

    String toVisibleText() {
        return switch (kind) {
            case TEXT -> VisibleText.collapseWhitespace(value);
            case HTML -> VisibleText.ofHtml(value);
            case MIXED -> VisibleText.ofMixed(value);
        };
    }

    Body toBody(String itemLink) {
        if (value.isEmpty()) {
            return Body.NONE;
        }
        return kind == Kind.TEXT ? Body.ofText(value) : Body.ofHtml(value, utf8, getUrlResolver(itemLink));
    }

    Function<String, Optional<String>> getUrlResolver(String itemLink) {
        return linkResolver.withPageUrl(itemLink)::resolveSanitizedLink;
    }
}
