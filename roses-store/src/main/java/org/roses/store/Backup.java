package org.roses.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.feed.Secrets;

/** Copies a data directory, which may be in use and may have any format. Migration copies are omitted. */
public final class Backup {
    private Backup() {}

    /**
     * Writes a point-in-time copy that is itself a data directory. {@code backupDirectory} appears atomically when the
     * copy is complete.
     */
    public static void createBackup(Path dataDirectory, Path backupDirectory) {
        if (!Files.isRegularFile(dataDirectory.resolve(DataDirectory.DATABASE_FILE))) {
            throw new StoreException(
                    dataDirectory,
                    "has no " + DataDirectory.DATABASE_FILE + ". Specify the data directory with --data");
        }
        if (Files.exists(backupDirectory, LinkOption.NOFOLLOW_LINKS)) {
            throw new RosesException(backupDirectory + " exists already. A backup goes into a new directory.");
        }
        Path tempDirectory = backupDirectory.resolveSibling(
                backupDirectory.getFileName() + "." + Secrets.generateSecret() + ".part");
        try {
            try {
                List<Path> auxiliaryFiles = listAuxiliaryFiles(dataDirectory);
                try (DataDirectory target = DataDirectory.open(tempDirectory);
                        Database source =
                                new Database(dataDirectory, dataDirectory.resolve(DataDirectory.DATABASE_FILE))) {
                    source.update("VACUUM INTO ?", target.getDatabaseFile().toString());
                    target.markInitialized();
                    for (Path file : auxiliaryFiles) {
                        Files.createDirectories(
                                requireNonNull(tempDirectory.resolve(file).getParent()));
                        Files.copy(
                                dataDirectory.resolve(file),
                                tempDirectory.resolve(file),
                                StandardCopyOption.COPY_ATTRIBUTES,
                                LinkOption.NOFOLLOW_LINKS);
                    }
                }
                DataDirectory.moveDurably(tempDirectory, backupDirectory);
            } finally {
                for (Path leftoverFile : listRecursively(tempDirectory)) {
                    Files.delete(leftoverFile);
                }
            }
        } catch (IOException exception) {
            throw new RosesException(
                    backupDirectory + " cannot be written: " + RosesException.getReason(exception), exception);
        }
    }

    /** Returns the token file and the contents of the files directory, except files that are being written. */
    private static List<Path> listAuxiliaryFiles(Path dataDirectory) throws IOException {
        return Stream.concat(
                        listRecursively(dataDirectory.resolve(DataDirectory.TOKEN_FILE)).stream(),
                        listRecursively(dataDirectory.resolve(DataDirectory.FILES_DIRECTORY)).stream())
                .filter(file -> !Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)
                        && !file.toString().endsWith(".part"))
                .map(dataDirectory::relativize)
                .toList();
    }

    /** Lists each directory after its contents. */
    private static List<Path> listRecursively(Path root) throws IOException {
        if (!Files.exists(root)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(root)) {
            return files.sorted(Comparator.reverseOrder()).toList();
        } catch (UncheckedIOException exception) {
            throw new IOException(exception.getMessage(), exception);
        }
    }
}
