package org.roses.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.roses.core.RosesException;

/** Diagnoses a failure to load SQLite's native library, which the driver extracts to the temporary directory. */
final class NativeLibraryErrors {
    private NativeLibraryErrors() {}

    static RosesException createException(Throwable cause) {
        String property = System.getProperty("org.sqlite.tmpdir") == null ? "java.io.tmpdir" : "org.sqlite.tmpdir";
        return new RosesException(formatMessage(property, Path.of(System.getProperty(property))), cause);
    }

    /** {@code property} is the system property whose value is {@code temporaryDirectory}. */
    static String formatMessage(String property, Path temporaryDirectory) {
        String prefix = "cannot load the SQLite library from the temporary directory " + temporaryDirectory + ": ";
        String advice = ". Select another directory with JAVA_OPTS=-D" + property + "=DIRECTORY";
        try {
            return allowsExecution(temporaryDirectory)
                    ? prefix + "the directory is full, or the library does not support " + System.getProperty("os.name")
                            + " on " + System.getProperty("os.arch")
                    : prefix + "its file system is mounted noexec" + advice;
        } catch (IOException exception) {
            return prefix + RosesException.getReason(exception) + advice;
        }
    }

    private static boolean allowsExecution(Path directory) throws IOException {
        Path probeFile = Files.createTempFile(directory, "roses", null);
        try {
            return probeFile.toFile().setExecutable(true) && Files.isExecutable(probeFile);
        } finally {
            Files.delete(probeFile);
        }
    }
}
