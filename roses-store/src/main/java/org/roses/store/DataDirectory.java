package org.roses.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.feed.Secrets;

/** The data directory of one process. Files created in it are readable only by their owner. */
public final class DataDirectory implements AutoCloseable {
    static final String DATABASE_FILE = "roses.db";
    static final String TOKEN_FILE = "token";
    static final String FILES_DIRECTORY = "files";
    static final String LOCK_FILE = "lock";
    // Exists from before the lock file is created until the database has its tables.
    private static final String NEW_DIRECTORY_MARKER = "initializing";

    // Closing a second channel to the lock file would release this process's lock, so this set prevents opening one.
    private static final Set<Path> LOCKED_DIRECTORIES = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lockChannel;

    private DataDirectory(Path path, FileChannel lockChannel) {
        this.path = path;
        this.lockChannel = lockChannel;
    }

    /**
     * Creates {@code directory} if it is missing, and locks it until {@link #close} or process exit.
     *
     * @throws StoreException if the directory has been used, and its database is missing or truncated
     */
    public static DataDirectory open(Path directory) {
        try {
            Files.createDirectories(directory, createPermissionAttributes(directory, "rwx------"));
            Path path = directory.toRealPath();
            Files.createDirectories(path.resolve(FILES_DIRECTORY), createPermissionAttributes(path, "rwx------"));
            if (Stream.of(LOCK_FILE, DATABASE_FILE, DATABASE_FILE + "-wal")
                    .noneMatch(name -> Files.exists(path.resolve(name), LinkOption.NOFOLLOW_LINKS))) {
                Files.write(path.resolve(NEW_DIRECTORY_MARKER), new byte[0]);
            }
            DataDirectory dataDirectory = new DataDirectory(path, acquireLock(path));
            try {
                if (!dataDirectory.isNew()) {
                    DatabaseFileValidator.validateFile(path);
                }
            } catch (RuntimeException exception) {
                dataDirectory.close();
                throw exception;
            }
            return dataDirectory;
        } catch (IOException exception) {
            throw createWriteException(directory, exception);
        }
    }

    private static FileChannel acquireLock(Path path) throws IOException {
        StoreException inUseException = new StoreException(
                path, "is in use by another ROSES. Stop that process, or specify another directory with --data");
        if (!LOCKED_DIRECTORIES.add(path)) {
            throw inUseException;
        }
        try {
            FileChannel channel =
                    FileChannel.open(path.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                throw inUseException;
            }
            return channel;
        } catch (IOException | StoreException exception) {
            LOCKED_DIRECTORIES.remove(path);
            throw exception;
        }
    }

    /** Returns whether the directory has never had a database with tables. */
    boolean isNew() {
        return Files.exists(path.resolve(NEW_DIRECTORY_MARKER));
    }

    void markInitialized() {
        try {
            Files.deleteIfExists(path.resolve(NEW_DIRECTORY_MARKER));
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    public Path getPath() {
        return path;
    }

    /** Returns the only directory that statements sent over HTTP may access. */
    public Path getFilesDirectory() {
        return path.resolve(FILES_DIRECTORY);
    }

    public Path getTokenFile() {
        return path.resolve(TOKEN_FILE);
    }

    /** Returns the API token, which is generated on first use. */
    public String getOrCreateToken() {
        try {
            String token = Files.readString(ensureFile(getTokenFile()))
                    .replace("\uFEFF", "")
                    .strip();
            return token.isEmpty() ? saveToken(Secrets.generateSecret()) : token;
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    /** Overwrites the token file with {@code token} and returns the token. */
    public String saveToken(String token) {
        try {
            Files.writeString(
                    ensureFile(getTokenFile()),
                    token + "\n",
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            return token;
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    /** Returns the subdirectory {@code name}, creating it and its {@code files} directory if they are missing. */
    public Path createSubdirectory(String name) {
        try {
            Files.createDirectories(
                    path.resolve(name).resolve(FILES_DIRECTORY), createPermissionAttributes(path, "rwx------"));
            return path.resolve(name);
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    /** SQLite creates its journal files with the permissions of the database file. */
    Path getDatabaseFile() {
        try {
            return ensureFile(path.resolve(DATABASE_FILE));
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    /** Returns the path of the copy that is made before a database of {@code format} is migrated. */
    Path getMigrationCopy(int format) {
        return path.resolve(DATABASE_FILE + ".format-" + format);
    }

    long getFreeBytes() {
        try {
            return Files.getFileStore(path).getUsableSpace();
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        }
    }

    /** Renames a file or directory tree, so that even after a power failure {@code target} is complete or absent. */
    static void moveDurably(Path source, Path target) throws IOException {
        try (Stream<Path> paths = Files.walk(source)) {
            for (Path path : paths.toList()) {
                syncToDisk(path);
            }
        }
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
        syncToDisk(requireNonNull(target.toAbsolutePath().getParent()).toRealPath());
    }

    /** Only a POSIX file system can open a directory. */
    private static void syncToDisk(Path path) throws IOException {
        if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                || (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS) && Files.isReadable(path) && isPosix(path))) {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(true);
            }
        }
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    /** Creates {@code file}, readable only by its owner, if it is missing. */
    static Path ensureFile(Path file) throws IOException {
        return Files.exists(file) ? file : Files.createFile(file, createPermissionAttributes(file, "rw-------"));
    }

    private static FileAttribute<?>[] createPermissionAttributes(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static StoreException createWriteException(Path directory, IOException exception) {
        return new StoreException(directory, "cannot be written: " + RosesException.getReason(exception), exception);
    }

    @Override
    public void close() {
        try {
            lockChannel.close();
        } catch (IOException exception) {
            throw createWriteException(path, exception);
        } finally {
            LOCKED_DIRECTORIES.remove(path);
        }
    }
}
