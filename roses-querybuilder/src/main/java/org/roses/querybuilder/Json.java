package org.roses.querybuilder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roses.core.web.HttpException;
import org.roses.core.web.Response;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Converts the API's records to and from JSON. */
final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .withConfigOverride(
                    String.class, text -> text.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
            .withConfigOverride(
                    List.class, list -> list.setNullHandling(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.FAIL)))
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private Json() {}

    /** Missing strings and lists default to empty values. */
    static <T extends Record> T parseBody(ApiRequest request, Class<T> type) {
        try {
            return Optional.ofNullable(MAPPER.readValue(request.getText(), type))
                    .orElseThrow(Json::createInvalidBodyException);
        } catch (JacksonException _) {
            throw createInvalidBodyException();
        }
    }

    static HttpException createInvalidBodyException() {
        return new HttpException(400, "The request body does not match the JSON schema in /api/openapi.yaml.");
    }

    static Response createResponse(int status, Record body) {
        return Response.of(status, "application/json", (MAPPER.writeValueAsString(body) + "\n").getBytes(UTF_8));
    }

    /** Returns the size of {@code value} as JSON, in bytes. */
    static int computeSize(Object value) {
        return MAPPER.writeValueAsBytes(value).length;
    }

    static @Nullable String emptyToNull(String text) {
        return text.isEmpty() ? null : text;
    }

    /** Returns null if {@code millis} is 0, which means "never". */
    static @Nullable String formatTime(long millis) {
        return millis == 0 ? null : formatTime(Instant.ofEpochMilli(millis));
    }

    static String formatTime(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
