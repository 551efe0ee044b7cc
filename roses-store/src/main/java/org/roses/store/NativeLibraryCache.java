package org.roses.store;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.util.Native;
import com.github.luben.zstd.util.ZstdVersion;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Lets the native libraries load on a full disk. By default they are extracted to the temporary directory at every
 * start. This class extracts them once, next to the build output, or else uses shared memory if that directory is full.
 */
final class NativeLibraryCache {
    private static final long MIN_TEMPORARY_BYTES = 8 << 20;
    private static final File SHARED_MEMORY_DIRECTORY = new File("/dev/shm");
    private static final String PLATFORM =
            System.getProperty("os.name").toLowerCase(Locale.ROOT) + "/" + System.getProperty("os.arch");

    private NativeLibraryCache() {}

    /** Must precede the first connection. The driver falls back to the temporary directory by itself. */
    static void prepareSqlite() {
        if (System.getProperty("org.sqlite.lib.path") == null && System.getProperty("org.sqlite.tmpdir") == null) {
            String name = LibraryLoaderUtil.getNativeLibName();
            findOrExtractLibrary(
                            "sqlite-" + SQLiteJDBCLoader.getVersion() + "/" + name,
                            () -> LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name)
                    .ifPresent(file -> System.setProperty("org.sqlite.lib.path", String.valueOf(file.getParent())));
            avoidFullTemporaryDirectory("org.sqlite.tmpdir");
        }
    }

    /** Must precede the first use of Zstandard. */
    static void prepareZstd() {
        if (!Native.isLoaded() && System.getProperty("ZstdTempFolder") == null) {
            String name = System.mapLibraryName("zstd-jni-" + ZstdVersion.VERSION);
            try {
                findOrExtractLibrary(name, () -> "/" + PLATFORM + "/" + name).ifPresent(file -> {
                    System.load(file.toString());
                    Native.assumeLoaded();
                });
            } catch (UnsatisfiedLinkError _) {
                // The library extracts itself to the temporary directory instead.
            }
            avoidFullTemporaryDirectory("ZstdTempFolder");
        }
    }

    private static void avoidFullTemporaryDirectory(String property) {
        File temporaryDirectory = new File(System.getProperty("java.io.tmpdir"));
        if (temporaryDirectory.isDirectory()
                && temporaryDirectory.getUsableSpace() < MIN_TEMPORARY_BYTES
                && SHARED_MEMORY_DIRECTORY.canWrite()) {
            System.setProperty(property, SHARED_MEMORY_DIRECTORY.getPath());
        }
    }

    /** Returns empty without the launcher, or if the installation cannot be written. */
    private static Optional<Path> findOrExtractLibrary(String fileName, Supplier<String> resourceName) {
        String projectRoot = System.getProperty("roses.home");
        if (projectRoot == null) {
            return Optional.empty();
        }
        Path file = Path.of(projectRoot, "target", "native", PLATFORM, fileName).toAbsolutePath();
        if (!Files.exists(file)) {
            Path tempFile = Path.of(file + "." + ProcessHandle.current().pid());
            try (InputStream library = NativeLibraryCache.class.getResourceAsStream(resourceName.get())) {
                if (library != null) {
                    Files.createDirectories(requireNonNull(file.getParent()));
                    Files.copy(library, tempFile, StandardCopyOption.REPLACE_EXISTING);
                    DataDirectory.moveDurably(tempFile, file);
                }
            } catch (IOException _) {
                tempFile.toFile().delete();
            }
        }
        return Optional.of(file).filter(Files::exists);
    }
}
