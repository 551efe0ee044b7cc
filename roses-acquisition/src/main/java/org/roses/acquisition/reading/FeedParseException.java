package org.roses.acquisition.reading;

import org.roses.core.RosesException;

/** Thrown if a document cannot be parsed as a feed. The message names the cause but not the source. */
public final class FeedParseException extends RosesException {
    private static final long serialVersionUID = 1L;

    public FeedParseException(String message) {
        super(message);
    }

    FeedParseException(String message, Throwable cause) {
        super(message, cause);
    }

    static FeedParseException forTruncatedDocument() {
        return new FeedParseException("the document is truncated");
    }

    static FeedParseException forElementLimit() {
        return new FeedParseException(
                "the document has more than " + DocumentReader.MAX_ELEMENTS + " XML elements or JSON tokens");
    }

    static FeedParseException forDepthLimit() {
        return new FeedParseException("the document nests more than " + DocumentReader.MAX_DEPTH + " levels deep");
    }
}
