package org.roses.core.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;

/** Decodes {@code application/x-www-form-urlencoded} text. */
public final class FormDecoder {
    private FormDecoder() {}

    /** Returns the first value of each parameter name. */
    public static Map<String, String> parseForm(String text) {
        Map<String, String> values = new HashMap<>();
        for (String pair : text.split("&", 100)) {
            String[] parts = pair.split("=", 2);
            values.putIfAbsent(decodeComponent(parts[0]), parts.length == 1 ? "" : decodeComponent(parts[1]));
        }
        return values;
    }

    /** Percent-decodes {@code text}. Throws an {@link HttpException} with status 400 for a malformed escape. */
    public static String decodeComponent(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException exception) {
            throw new HttpException(400, "There is a malformed percent escape.");
        }
    }
}
