package org.roses.acquisition.push;

import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.text.Hmac;

/** Verifies the HMAC signature of a hub's delivery (WebSub, section 8). */
final class WebSubSignatureVerifier {
    private static final Pattern SIGNATURE_HEADER = Pattern.compile("(?i)sha(1|256|384|512)=((?:\\p{XDigit}{2})+)");

    private WebSubSignatureVerifier() {}

    static boolean isValid(String header, byte[] body, String secret) {
        Matcher matcher = SIGNATURE_HEADER.matcher(header.strip());
        return matcher.matches()
                && MessageDigest.isEqual(
                        Hmac.of(Integer.parseInt(matcher.group(1)), secret, body),
                        HexFormat.of().parseHex(matcher.group(2)));
    }
}
