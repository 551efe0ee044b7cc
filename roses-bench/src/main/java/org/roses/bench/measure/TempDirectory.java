package org.roses.bench.measure;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/** A temporary directory for one benchmark's engine. */
public record TempDirectory(Path path) implements AutoCloseable {
    public TempDirectory() throws IOException {
        this(Files.createTempDirectory("roses-bench"));
    }

    /** Returns the default settings with an ephemeral port and a data directory inside this directory. */
    public Settings createSettings() {
        return Settings.defaults()
                .with(Setting.PORT, "0")
                .with(Setting.DATA_DIRECTORY, path.resolve("data").toString());
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(path)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
