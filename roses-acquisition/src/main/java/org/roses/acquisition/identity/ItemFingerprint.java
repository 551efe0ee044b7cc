package org.roses.acquisition.identity;

import java.time.Instant;
import java.util.StringJoiner;
import org.roses.acquisition.reading.ParsedEntry;
import org.roses.core.item.Extension;
import org.roses.core.item.Markup;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.Checksum;
import org.roses.core.text.Urls;

/**
 * The hashes that are stored for an entry. A field that the entry lacks is 0.
 *
 * @param assignedIdHash the hash of the id assigned to the item, or 0 before assignment
 * @param key the identity key: the id, otherwise the link, otherwise the title and text
 * @param enclosure the URL of the first enclosure without its query, which often changes with each fetch
 * @param date the publication date in epoch seconds
 * @param version the hash of all fields, to detect edits
 * @param hash the hash of the entry's raw text in the document, to skip parsing it
 * @param absent whether the item had already left the previous document
 */
record ItemFingerprint(
        long assignedIdHash,
        long key,
        boolean keyIsId,
        long link,
        long title,
        long text,
        long enclosure,
        long date,
        long version,
        long hash,
        CanonicalKey canonicalKey,
        boolean absent) {
    static ItemFingerprint of(ParsedEntry entry, SourceOptions options) {
        SourceOptions.Identity identity = options.identity();
        long id = identity == SourceOptions.Identity.ID ? hashUrl(entry.id()) : 0;
        long link = id != 0 && entry.link().equals(entry.id()) ? id : hashUrl(entry.link());
        long title = Checksum.ofParts(entry.title().getBytes());
        long text = Checksum.ofParts(entry.summary().getBytes(), entry.content().getBytes());
        long date = entry.published().map(Instant::getEpochSecond).orElse(0L);
        long enclosure = entry.enclosures().isEmpty()
                ? 0
                : hashUrl(entry.enclosures().get(0).url().split("\\?", 2)[0]);
        long key;
        if (identity == SourceOptions.Identity.TITLE && title != 0) {
            key = title;
        } else {
            key = id != 0
                    ? id
                    : link != 0 ? link : Checksum.combine(title, text, title == 0 && text == 0 ? enclosure : 0);
        }
        StringJoiner otherFields = new StringJoiner("\0").add(entry.link());
        entry.authors().forEach(otherFields::add);
        entry.categories().forEach(otherFields::add);
        entry.enclosures()
                .forEach(attachment -> otherFields
                        .add(attachment.url())
                        .add(attachment.type())
                        .add(Long.toString(attachment.length())));
        entry.extensions().forEach(extension -> appendMarkup(extension, otherFields));
        long version = Checksum.combine(title, text, date, Checksum.of(otherFields.toString()));
        CanonicalKey canonicalKey = id != 0
                ? CanonicalKey.ofId(entry.id(), options.getRevisionPattern())
                : key == link ? CanonicalKey.ofUrl(entry.link()) : new CanonicalKey(key, 0, 0);
        return new ItemFingerprint(
                0, key, id != 0, link, title, text, enclosure, date, version, entry.hash(), canonicalKey, false);
    }

    ItemFingerprint withAssignedIdHash(long idHash) {
        return new ItemFingerprint(
                idHash, key, keyIsId, link, title, text, enclosure, date, version, hash, canonicalKey, absent);
    }

    ItemFingerprint withCanonicalKey(CanonicalKey newKey) {
        return new ItemFingerprint(
                assignedIdHash, key, keyIsId, link, title, text, enclosure, date, version, hash, newKey, absent);
    }

    /** Like {@link #computeDistinguishingHash}, but equal for entries that differ only in the spelling of the key. */
    long computeCanonicalHash() {
        return canonicalKey.equals(CanonicalKey.UNKNOWN)
                ? computeDistinguishingHash()
                : Checksum.combine(canonicalKey.computeHash(), link == key ? 0 : link, title, text, enclosure, date);
    }

    /** Hashes the fields that distinguish this entry from others with the same key. */
    long computeDistinguishingHash() {
        return Checksum.combine(key, link, title, text, enclosure, date);
    }

    /** Normalizes {@code url}, but keeps the fragment: some sites put a day's items on one page. */
    static long hashUrl(String url) {
        int fragmentIndex = url.indexOf('#');
        return Checksum.of(Urls.normalize(url) + (fragmentIndex < 0 ? "" : url.substring(fragmentIndex)));
    }

    private static void appendMarkup(Markup markup, StringJoiner joiner) {
        if (markup instanceof Extension element) {
            joiner.add(element.name().getLocalPart());
            element.attributes().forEach(attribute -> joiner.add(attribute.value()));
            element.content().forEach(child -> appendMarkup(child, joiner));
        } else {
            joiner.add(markup.text());
        }
    }
}
