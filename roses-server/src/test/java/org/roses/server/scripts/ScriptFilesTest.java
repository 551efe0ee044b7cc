package org.roses.server.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.settings.Settings;

class ScriptFilesTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"a.roses", "a.ssdl"})
    void editWithSameSizeAndModificationTimeIsNoticed(String fileName) throws IOException {
        Files.writeString(directory.resolve("b.roses"), "");
        Path file = Files.writeString(directory.resolve(fileName), "-- one");
        FileTime modificationTime = Files.getLastModifiedTime(file);
        ScriptFiles files = new ScriptFiles(List.of(directory), Settings.defaults());
        ScriptFiles.Versions versions = files.getVersions();
        assertThat(files.getVersions()).isEqualTo(versions);

        Files.setLastModifiedTime(Files.writeString(file, "-- two"), modificationTime);
        assertThat(files.getVersions()).isNotEqualTo(versions);
    }
}
