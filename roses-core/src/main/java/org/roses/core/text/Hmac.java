package org.roses.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Keyed hashes (RFC 2104). */
public final class Hmac {
    private Hmac() {}

    /** {@code shaVariant} must be 1, 256, 384 or 512, and {@code key} must not be empty. */
    public static byte[] of(int shaVariant, String key, byte[]... parts) {
        try {
            Mac mac = Mac.getInstance("HmacSHA" + shaVariant);
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), mac.getAlgorithm()));
            Arrays.stream(parts).forEach(mac::update);
            return mac.doFinal();
        } catch (GeneralSecurityException exception) {
            throw new AssertionError("HmacSHA" + shaVariant + " is unavailable", exception);
        }
    }
}
