package org.roses.cluster.catalog;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.cluster.message.CatalogRecord;
import org.roses.core.RosesException;
import org.roses.core.text.Fingerprint;

/**
 * A directory that holds the catalog's files: OPML lists, SSDL descriptions, stylesheets and feeds. Not thread-safe.
 */
final class SharedFiles {
    /** The maximum total size of the files in one catalog change. */
    static final int MAX_BYTES = 32 << 20;

    private static final String UNSENT_SUFFIX = ".unsent";

    private final Path directory;
    private final Map<String, Long> hashes = new HashMap<>();

    SharedFiles(Path directory) {
        this.directory = directory;
    }

    Path getDirectory() {
        return directory;
    }

    /**
     * Applies deletions, then writes. A conflicting file that did not come from the catalog is renamed with
     * {@link #UNSENT_SUFFIX}.
     */
    void applyRecords(Map<String, CatalogRecord> records) {
        try {
            for (String name : records.keySet()) {
                if (records.get(name) instanceof CatalogRecord.Tombstone) {
                    deleteFile(name);
                }
            }
            for (String name : records.keySet()) {
                if (records.get(name) instanceof CatalogRecord.Content(byte[] bytes)) {
                    writeFile(name, bytes);
                }
            }
        } catch (IOException exception) {
            throw new RosesException(
                    directory + " cannot be written: " + RosesException.getReason(exception), exception);
        }
    }

    /**
     * Returns records for the files that were added, modified or deleted locally. Excludes {@code outputPaths}, which
     * subscriptions write.
     */
    Map<String, CatalogRecord> findLocalChanges(Supplier<Set<Path>> outputPaths) {
        Map<String, CatalogRecord> records = new TreeMap<>();
        hashes.keySet().forEach(name -> records.put(CatalogRecord.FILE_PREFIX + name, new CatalogRecord.Tombstone()));
        try (Stream<Path> paths = Files.walk(directory)) {
            List<Path> files = paths.filter(file -> !file.toString().endsWith(".part")
                            && !directory.relativize(file).toString().contains(UNSENT_SUFFIX)
                            && isRegularFile(file))
                    .toList();
            Set<Path> outputs = files.isEmpty() ? Set.of() : outputPaths.get();
            for (Path file : files) {
                String name = directory.relativize(file).toString();
                records.remove(CatalogRecord.FILE_PREFIX + name);
                if (!outputs.contains(file)) {
                    byte[] bytes = readUpToLimit(file);
                    if (!matchesCatalog(name, bytes)) {
                        records.put(CatalogRecord.FILE_PREFIX + name, new CatalogRecord.Content(bytes));
                    }
                }
            }
        } catch (IOException exception) {
            throw new RosesException(directory + " cannot be read: " + RosesException.getReason(exception), exception);
        }
        return records;
    }

    /** Whether the catalog contains a file named {@code name}. */
    boolean containsFile(String name) {
        return hashes.containsKey(name);
    }

    private void deleteFile(String name) throws IOException {
        Path file = resolvePath(name);
        if (isRegularFile(file)) {
            Files.delete(file);
        }
        hashes.remove(name);
    }

    private void writeFile(String name, byte[] bytes) throws IOException {
        Path file = resolvePath(name);
        for (Path parent = requireNonNull(file.getParent());
                !parent.equals(directory);
                parent = requireNonNull(parent.getParent())) {
            if (isRegularFile(parent)) {
                renameToUnsent(parent);
            }
        }
        byte[] existingBytes = isRegularFile(file) ? readUpToLimit(file) : null;
        if (!Arrays.equals(existingBytes, bytes)) {
            if (existingBytes != null
                    ? !matchesCatalog(name, existingBytes)
                    : Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                renameToUnsent(file);
            }
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.move(
                    Files.write(file.resolveSibling(file.getFileName() + ".part"), bytes),
                    file,
                    StandardCopyOption.ATOMIC_MOVE);
        }
        hashes.put(name, computeHash(bytes));
    }

    /** Reads the whole file, or {@link #MAX_BYTES} + 1 bytes if it is larger. */
    private static byte[] readUpToLimit(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MAX_BYTES + 1);
        }
    }

    private static void renameToUnsent(Path file) throws IOException {
        Files.move(
                file,
                Stream.iterate(1, index -> index + 1)
                        .map(index ->
                                file.resolveSibling(file.getFileName() + UNSENT_SUFFIX + (index == 1 ? "" : index)))
                        .filter(candidate -> !Files.exists(candidate, LinkOption.NOFOLLOW_LINKS))
                        .findFirst()
                        .orElseThrow());
    }

    private Path resolvePath(String name) {
        Path file = directory.resolve(name).normalize();
        if (!file.startsWith(directory) || file.equals(directory)) {
            throw new RosesException("catalog file path '" + name + "' is outside files/");
        }
        return file;
    }

    private boolean matchesCatalog(String name, byte[] bytes) {
        return Long.valueOf(computeHash(bytes)).equals(hashes.get(name));
    }

    private static boolean isRegularFile(Path path) {
        return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS);
    }

    private static long computeHash(byte[] bytes) {
        return new Fingerprint().add(bytes).toLong();
    }
}
