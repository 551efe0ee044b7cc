package org.roses.dissemination.serve;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.item.StreamPosition;
import org.roses.core.web.HttpException;

/** Converts stream positions to and from text, for paging links and event ids. */
public final class CursorCodec {
    private static final Pattern CURSOR_PATTERN =
            Pattern.compile("(-?\\d{1,18})_(-?\\d{1,18})_(\\d{1,9})_(\\d{1,18})|(\\d{1,18})");

    private CursorCodec() {}

    public static String formatCursor(StreamPosition position) {
        return position.equals(StreamPosition.startOf(position.timestamp()))
                ? Long.toString(position.timestamp())
                : position.timestamp() + "_" + position.date() + "_" + position.sourceId() + "_" + position.itemId();
    }

    /** Parses {@code cursor}. A malformed cursor causes a 400 response with {@code errorMessage}. */
    public static StreamPosition parseCursor(String cursor, String errorMessage) {
        Matcher matcher = CURSOR_PATTERN.matcher(cursor);
        if (!matcher.matches()) {
            throw new HttpException(400, errorMessage);
        }
        return matcher.group(5) != null
                ? StreamPosition.startOf(Long.parseLong(matcher.group(5)))
                : new StreamPosition(
                        Long.parseLong(matcher.group(1)),
                        Long.parseLong(matcher.group(2)),
                        Integer.parseInt(matcher.group(3)),
                        Long.parseLong(matcher.group(4)));
    }
}
