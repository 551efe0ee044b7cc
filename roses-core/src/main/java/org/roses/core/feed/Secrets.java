package org.roses.core.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;

/** Generates and verifies feed keys and tokens. */
public final class Secrets {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Secrets() {}

    /** Returns 144 random bits in URL-safe Base64. */
    public static String generateSecret() {
        byte[] randomBytes = new byte[18];
        RANDOM.nextBytes(randomBytes);
        return Base64.getUrlEncoder().encodeToString(randomBytes);
    }

    /** Compares in a time that is independent of the position of the first difference. */
    public static boolean constantTimeEquals(String candidate, String secret) {
        return MessageDigest.isEqual(candidate.getBytes(UTF_8), secret.getBytes(UTF_8));
    }
}
