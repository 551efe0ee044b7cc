package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rometools.rome.io.XmlReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A document in UTF-8, in which its markup can be searched before any part is decoded.
 *
 * @param utf8 may have malformed sequences, which decode as U+FFFD
 * @param encoding the name of the original encoding
 */
@SuppressWarnings("ArrayRecordComponent") // The array is never compared or modified.
record DocumentText(byte[] utf8, String encoding) {
    static final String ENCODING_HINT = " If the source has another encoding, register it with: encoding \"NAME\"";

    private static final int PREFIX_BYTES = 64;
    private static final Pattern JSON_START = Pattern.compile("[\\s\\uFEFF]*[{\\[]");
    private static final Pattern USABLE_CHARSET_PARAMETER =
            Pattern.compile("(?![^;]*json).*charset=(?![\"']?utf-16).*");

    /**
     * Decodes {@code bytes}.
     *
     * @param contentType the Content-Type header, or empty
     * @param encodingOption the source's encoding option, which overrides the header and the document
     */
    static DocumentText of(byte[] bytes, String contentType, Optional<Charset> encodingOption) {
        DocumentText decoded = encodingOption
                .map(charset -> transcode(bytes, 0, charset, charset.name()))
                .orElseGet(() -> decodeBytes(bytes, contentType.toLowerCase(Locale.ROOT)));
        String text = decoded.getPrefix();
        if (text.isBlank() && decoded.decodeText().isBlank()) {
            throw new FeedParseException("the document is empty");
        }
        boolean utf16DecodedAsBytes = text.lastIndexOf('\0', 3) >= 0 && text.indexOf('\0', 4) >= 0;
        boolean bytesDecodedAsUtf16 = decoded.encoding.startsWith("UTF-16")
                && decoded.decodeText().chars().noneMatch(character -> character == '<' || character == '{');
        if (utf16DecodedAsBytes || bytesDecodedAsUtf16) {
            throw new FeedParseException("the document is not text in " + decoded.encoding + "." + ENCODING_HINT);
        }
        return decoded;
    }

    String decodeText() {
        return new String(utf8, UTF_8);
    }

    /** Returns whether the first character other than white space is an opening brace or bracket. */
    boolean isJson() {
        return JSON_START
                .matcher(getPrefix().isBlank() ? decodeText() : getPrefix())
                .lookingAt();
    }

    /** Returns a warning if {@code text}, a part of this document, has bytes that could not be decoded. */
    String getWarning(String text) {
        return text.indexOf('\uFFFD') < 0
                ? ""
                : "some characters are not valid " + encoding + " and show as \uFFFD." + ENCODING_HINT;
    }

    private String getPrefix() {
        return new String(utf8, 0, Math.min(utf8.length, PREFIX_BYTES), UTF_8);
    }

    /** Converts {@code bytes} from {@code offset}, and removes a byte order mark. */
    private static DocumentText transcode(byte[] bytes, int offset, Charset charset, String encoding) {
        byte[] utf8 = charset.equals(UTF_8)
                ? bytes
                : new String(bytes, offset, bytes.length - offset, charset).getBytes(UTF_8);
        int start = charset.equals(UTF_8) ? offset : 0;
        start += new String(utf8, start, Math.min(3, utf8.length - start), UTF_8).equals("\uFEFF") ? 3 : 0;
        return new DocumentText(start == 0 ? utf8 : Arrays.copyOfRange(utf8, start, utf8.length), encoding);
    }

    private static DocumentText decodeBytes(byte[] bytes, String contentType) {
        // An XML declaration is valid only at offset 0, but templates often emit blank lines before it.
        int offset = 0;
        while (offset + 1 < bytes.length && Character.isWhitespace(bytes[offset]) && bytes[offset + 1] != 0) {
            offset++;
        }
        InputStream stream = new ByteArrayInputStream(bytes, offset, bytes.length - offset);
        // If it is given a Content-Type, Rome ignores the byte order mark that UTF-16 requires. JSON is always UTF-8.
        try (XmlReader reader = USABLE_CHARSET_PARAMETER.matcher(contentType).matches()
                ? new XmlReader(stream, contentType)
                : new XmlReader(stream)) {
            return transcode(bytes, offset, Charset.forName(reader.getEncoding()), reader.getEncoding());
        } catch (UnsupportedEncodingException exception) {
            throw new FeedParseException(
                    "the document's encoding '" + MessageExcerpt.of(String.valueOf(exception.getMessage()))
                            + "' is unknown. Register the source with: encoding \"NAME\"",
                    exception);
        } catch (IOException exception) {
            throw new FeedParseException(
                    "the document's XML declaration is truncated or contradicts its encoding", exception);
        }
    }
}
