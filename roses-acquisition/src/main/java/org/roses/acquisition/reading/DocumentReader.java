package org.roses.acquisition.reading;

import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;

/** Parses a document in any supported feed format. Thread-safe. */
public final class DocumentReader {
    static final int MAX_DEPTH = 200;

    /** Far more than the element count of the largest podcast feeds. */
    static final int MAX_ELEMENTS = 1_000_000;

    private DocumentReader() {}

    /**
     * Parses the bytes that were fetched from a location.
     *
     * @param contentType the Content-Type header, or empty
     * @param encoding the source's encoding option, which overrides the header and the document
     * @param knownHashes the {@link ParsedEntry#hash hashes} of the entries to skip
     * @param redirectChain the source's location, followed by its redirect targets
     * @throws FeedParseException if {@code bytes} is not a feed
     */
    public static FeedDocument read(
            byte[] bytes,
            String contentType,
            Optional<Charset> encoding,
            LongSet knownHashes,
            Location... redirectChain) {
        DocumentText decoded = DocumentText.of(bytes, contentType, encoding);
        LinkResolver linkResolver = LinkResolver.of(List.of(redirectChain));
        FeedDateParser dateParser = new FeedDateParser();
        boolean isJson = decoded.isJson();
        UnchangedItemFilter filtered = isJson
                ? new UnchangedItemFilter(decoded.decodeText(), LongList.of())
                : UnchangedItemFilter.removeUnchangedItems(decoded.utf8(), knownHashes);
        FeedDocument document = isJson
                ? JsonFeedReader.read(filtered.filteredText(), linkResolver, dateParser)
                : XmlFeedReader.read(LenientXmlParser.parse(filtered.filteredText()), linkResolver, dateParser);
        if (dateParser.hasAmbiguousDate() && !filtered.unchangedHashes().isEmpty()) {
            // The dates of the skipped items may determine the order of day and month.
            return read(bytes, contentType, encoding, LongSet.of(), redirectChain);
        }
        dateParser.inferFieldOrder(document.metadata().language());
        String linkWarning = linkResolver.getWarning();
        String encodingWarning = decoded.getWarning(filtered.filteredText());
        String warning = Stream.of(dateParser.getWarning(), linkWarning, encodingWarning)
                .filter(message -> !message.isEmpty())
                .collect(joining("; "));
        return new FeedDocument(
                document.origin(),
                document.metadata(),
                // Entries without a hash are parsed on every poll, so that the warning persists.
                linkWarning.isEmpty() && encodingWarning.isEmpty()
                        ? document.entries()
                        : Lists.map(document.entries(), ParsedEntry::withoutHash),
                filtered.unchangedHashes(),
                document.fetchHints(),
                warning,
                document.date());
    }
}
