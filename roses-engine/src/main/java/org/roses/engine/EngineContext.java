package org.roses.engine;

import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.slf4j.Logger;

/**
 * The external dependencies of an engine.
 *
 * @param logger receives log messages for the operator, on any thread
 */
public record EngineContext(Settings settings, Map<String, String> environment, Clock clock, Logger logger) {
    /** Returns the API token, if its environment variable is set. */
    public Optional<String> getEnvironmentToken() {
        return Optional.ofNullable(environment.get(Settings.TOKEN_VARIABLE))
                .map(String::strip)
                .filter(token -> !token.isEmpty());
    }

    /** Returns {@code server.base-url} without trailing slashes, or an empty string if it is not set. */
    public String getBaseUrl() {
        return settings.get(Setting.BASE_URL).replaceAll("/+$", "");
    }
}
