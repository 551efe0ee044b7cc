package org.roses.core.settings;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.InvalidPropertiesFormatException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.roses.core.RosesException;
import org.roses.core.text.SpellingSuggester;
import org.roses.core.text.VisibleText;

/** Immutable setting values. Each {@code with} method validates its values and returns a copy that includes them. */
public final class Settings {
    /**
     * The only {@code ROSES_} variable that is not a setting, because the secret must not be stored in a settings file.
     */
    public static final String TOKEN_VARIABLE = "ROSES_TOKEN";

    private static final String NO_ERROR_PREFIX = "";

    private final Map<Setting<?>, String> rawValues;

    private Settings(Map<Setting<?>, String> rawValues) {
        this.rawValues = rawValues;
    }

    public static Settings defaults() {
        return new Settings(Map.of());
    }

    public <T> T get(Setting<T> setting) {
        return setting.parser()
                .apply(rawValues.getOrDefault(setting, setting.defaultText()))
                .orElseThrow();
    }

    public Settings with(Setting<?> setting, String text) {
        return with(setting, text, NO_ERROR_PREFIX, setting.key());
    }

    /**
     * Sets a value, and uses {@code displayName} (such as a command-line option) instead of the key in error messages.
     */
    public Settings with(Setting<?> setting, String text, String displayName) {
        return with(setting, text, NO_ERROR_PREFIX, displayName);
    }

    /** Reads a file in Java's XML properties format. */
    public Settings withFile(Path file) {
        Properties properties = new Properties();
        try (InputStream input = Files.newInputStream(file)) {
            properties.loadFromXML(input);
        } catch (InvalidPropertiesFormatException exception) {
            throw new RosesException(
                    file + ": the file is not in Java's XML properties format. It must be well-formed, and start with"
                            + " the same XML declaration and DOCTYPE as the properties.xml that comes with ROSES.",
                    exception);
        } catch (IOException exception) {
            throw new RosesException(file + ": " + RosesException.getReason(exception), exception);
        }
        Settings settings = this;
        for (String key : new TreeSet<>(properties.stringPropertyNames())) {
            String errorPrefix = file + ": ";
            settings = settings.with(
                    findSetting(key.strip(), Setting::key, errorPrefix), properties.getProperty(key), errorPrefix, key);
        }
        return settings;
    }

    public Settings withEnvironment(Map<String, String> environment) {
        Settings settings = this;
        for (Map.Entry<String, String> variable : new TreeMap<>(environment).entrySet()) {
            String name = variable.getKey();
            if (name.startsWith("ROSES_") && !name.equals(TOKEN_VARIABLE)) {
                String errorPrefix = "environment: ";
                settings = settings.with(
                        findSetting(name, Setting::getEnvironmentVariable, errorPrefix),
                        variable.getValue(),
                        errorPrefix,
                        name);
            }
        }
        return settings;
    }

    private Settings with(Setting<?> setting, String text, String errorPrefix, String displayName) {
        if (setting.parser().apply(text.strip()).isEmpty()) {
            throw new RosesException(errorPrefix + displayName + " must be " + setting.expected() + ", but is '"
                    + VisibleText.collapseWhitespace(text).replaceFirst("[^/]*@", "…@") + "'.");
        }
        Map<Setting<?>, String> updatedValues = new HashMap<>(rawValues);
        updatedValues.put(setting, text.strip());
        return new Settings(updatedValues);
    }

    private static Setting<?> findSetting(String name, Function<Setting<?>, String> nameFunction, String errorPrefix) {
        return Setting.ALL.stream()
                .filter(setting -> nameFunction.apply(setting).equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new RosesException(errorPrefix + "no setting is named '" + name + "'."
                        + SpellingSuggester.formatSuggestion(
                                name, Setting.ALL.stream().map(nameFunction))));
    }
}
