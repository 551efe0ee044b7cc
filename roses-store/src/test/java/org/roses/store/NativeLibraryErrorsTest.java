package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryErrorsTest {
    @TempDir
    Path directory;

    @Test
    void namesNoexecMount() throws IOException {
        Path mountTable = Path.of("/proc/mounts");
        assumeTrue(Files.exists(mountTable)
                && Files.readAllLines(mountTable).stream()
                        .filter(line -> line.contains(" /dev/shm "))
                        .reduce((_, later) -> later)
                        .filter(line -> line.contains(" rw,") && line.contains("noexec"))
                        .isPresent());
        assertThat(NativeLibraryErrors.formatMessage("java.io.tmpdir", Path.of("/dev/shm")))
                .contains("/dev/shm: its file system is mounted noexec", "-Djava.io.tmpdir=");
    }

    @Test
    void namesMissingDirectory() {
        assertThat(NativeLibraryErrors.formatMessage("org.sqlite.tmpdir", directory.resolve("missing")))
                .contains("missing: no such file or directory", "-Dorg.sqlite.tmpdir=");
    }

    @Test
    void doesNotReportNoexecForExecutableDirectory() {
        assertThat(NativeLibraryErrors.formatMessage("java.io.tmpdir", directory))
                .doesNotContain("noexec");
        assertThat(directory).isEmptyDirectory();
    }
}
