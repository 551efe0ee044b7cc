package org.roses.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    @TempDir
    Path directory;

    private Path writePropertiesFile(String entries) throws IOException {
        return Files.writeString(
                directory.resolve("p.xml"),
                "<?xml version='1.0' encoding='UTF-8'?><!DOCTYPE properties SYSTEM 'http://java.sun.com/dtd/properties.dtd'><properties>"
                        + entries + "</properties>");
    }

    @Test
    void listsEveryDefaultInBundledPropertiesFile() throws IOException {
        Properties bundledProperties = new Properties();
        bundledProperties.loadFromXML(Files.newInputStream(Path.of("../properties.xml")));
        assertThat(bundledProperties)
                .isEqualTo(Setting.ALL.stream().collect(Collectors.toMap(Setting::key, Setting::defaultText)));
    }

    @Test
    void overridesEarlierValuesWithLaterValues() throws IOException {
        Settings settings = Settings.defaults()
                .withFile(
                        writePropertiesFile(
                                "<entry key='server.port'> 1 </entry><entry key='fetch.max-size'>2 kb</entry><entry key='poll.interval'>1 hour</entry>"))
                .withEnvironment(Map.of(
                        "ROSES_SERVER_PORT", "2", "ROSES_FETCH_MAX_SIZE", "3MB", "ROSES_TOKEN", "t", "HOME", "/"))
                .with(Setting.PORT, "3");
        assertThat(settings.get(Setting.PORT)).isEqualTo(3);
        assertThat(settings.get(Setting.MAX_DOCUMENT_SIZE)).isEqualTo(3 << 20);
        assertThat(settings.get(Setting.POLL_INTERVAL)).isEqualTo(Duration.ofHours(1));
    }

    @Test
    void reportsUnknownKeyAndInvalidValue() {
        assertThatThrownBy(
                        () -> Settings.defaults().withFile(writePropertiesFile("<entry key='server.prot'>1</entry>")))
                .hasMessageEndingWith("p.xml: no setting is named 'server.prot'. Did you mean 'server.port'?");
        assertThatThrownBy(() -> Settings.defaults().withEnvironment(Map.of("ROSES_POLL_INTERVAL", "soon")))
                .hasMessage(
                        "environment: ROSES_POLL_INTERVAL must be a duration such as 30 seconds or 2 hours, but is 'soon'.");
        assertThatThrownBy(() -> Settings.defaults().withFile(writePropertiesFile("<entry")))
                .hasMessageContaining("not in Java's XML properties format");
    }
}
