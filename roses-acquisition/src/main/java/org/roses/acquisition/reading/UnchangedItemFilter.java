package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.ByteArrayOutputStream;
import org.jdom2.Element;
import org.roses.core.text.Checksum;

/**
 * Removes from an XML document, before parsing, the items whose text is identical to that in the previous document.
 * Every other item gets an attribute with the hash of its text, for the next poll.
 *
 * @param filteredText the document without the unchanged items
 */
record UnchangedItemFilter(String filteredText, LongList unchangedHashes) {
    private static final String HASH_ATTRIBUTE = "roses-hash";

    static UnchangedItemFilter removeUnchangedItems(byte[] utf8, LongSet knownHashes) {
        // With one character for each byte, String's vectorized searches give byte offsets.
        String text = new String(utf8, ISO_8859_1);
        String elementName = detectItemElementName(text);
        String startTagPrefix = "<" + elementName;
        String endTag = "</" + elementName + ">";
        ByteArrayOutputStream filtered = new ByteArrayOutputStream(utf8.length + 4_096);
        LongList unchangedHashes = new LongArrayList();
        int copiedOffset = 0;
        for (int start = findStartTag(text, startTagPrefix, 0), nextStart; start >= 0; start = nextStart) {
            int nameEnd = start + startTagPrefix.length();
            nextStart = findStartTag(text, startTagPrefix, nameEnd);
            int limit = nextStart < 0 ? text.length() : nextStart;
            int end = text.indexOf(endTag, nameEnd, limit) + endTag.length();
            if (end < nameEnd + endTag.length()
                    || text.indexOf(endTag, end, limit) >= 0
                    || endsInCommentOrCdata(text, copiedOffset, start)
                    || endsInCommentOrCdata(text, start, end)) {
                break;
            }
            long hash = Checksum.ofRange(utf8, start, end);
            if (knownHashes.contains(hash)) {
                filtered.write(utf8, copiedOffset, start - copiedOffset);
                unchangedHashes.add(hash);
            } else {
                filtered.write(utf8, copiedOffset, nameEnd - copiedOffset);
                filtered.writeBytes((" " + HASH_ATTRIBUTE + "='" + hash + "'").getBytes(ISO_8859_1));
                filtered.write(utf8, nameEnd, end - nameEnd);
            }
            copiedOffset = end;
        }
        filtered.write(utf8, copiedOffset, utf8.length - copiedOffset);
        return new UnchangedItemFilter(filtered.toString(UTF_8), unchangedHashes);
    }

    /** Returns the value of the hash attribute of {@code item}, or 0. */
    static long getHashAttribute(Element item) {
        try {
            return Long.parseLong(item.getAttributeValue(HASH_ATTRIBUTE, "0"));
        } catch (NumberFormatException exception) {
            return 0;
        }
    }

    private static String detectItemElementName(String text) {
        int entryIndex = findStartTag(text, "<entry", 0);
        return entryIndex >= 0 && text.lastIndexOf("<channel", entryIndex) < 0 ? "entry" : "item";
    }

    private static int findStartTag(String text, String startTagPrefix, int fromIndex) {
        int index = text.indexOf(startTagPrefix, fromIndex);
        while (index >= 0
                && index + startTagPrefix.length() < text.length()
                && " \t\r\n>".indexOf(text.charAt(index + startTagPrefix.length())) < 0) {
            index = text.indexOf(startTagPrefix, index + 1);
        }
        return index;
    }

    /**
     * Returns whether the range ends inside a comment or CDATA section, where tags are text. The remainder of such a
     * document is not filtered.
     */
    private static boolean endsInCommentOrCdata(String text, int start, int end) {
        for (int index = text.indexOf("<!", start, end); index >= 0; index = text.indexOf("<!", index, end)) {
            String terminator =
                    text.startsWith("<![CDATA[", index) ? "]]>" : text.startsWith("<!--", index) ? "-->" : "!";
            index = text.indexOf(terminator, index + 1, end);
            if (index < 0) {
                return true;
            }
        }
        return false;
    }
}
