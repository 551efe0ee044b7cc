package org.roses.dissemination.deliver;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.roses.core.RosesException;
import org.roses.core.feed.Secrets;
import org.roses.dissemination.render.Writable;

/** Replaces files atomically, so that a reader sees either the complete old content or the complete new content. */
public final class AtomicFile {
    private AtomicFile() {}

    /**
     * Replaces {@code file} with {@code content}. Preserves the file's permissions and follows a symbolic link.
     *
     * @throws RosesException with the cause, if the file cannot be written
     */
    public static void replaceFile(Path file, Writable content) {
        try {
            Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
            if (Files.exists(target) && !Files.isRegularFile(target)) {
                throw new IOException("not a regular file");
            }
            Path directory = requireNonNull(target.getParent());
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            Path tempFile = directory.resolve(".roses-" + Secrets.generateSecret() + ".part");
            try {
                try (OutputStream out =
                        new BufferedOutputStream(Files.newOutputStream(tempFile, StandardOpenOption.CREATE_NEW))) {
                    if (Files.exists(target)
                            && target.getFileSystem()
                                    .supportedFileAttributeViews()
                                    .contains("posix")) {
                        Files.setPosixFilePermissions(tempFile, Files.getPosixFilePermissions(target));
                    }
                    content.writeTo(out);
                }
                Files.move(tempFile, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(tempFile);
            }
        } catch (IOException failure) {
            throw new RosesException(file + " cannot be written: " + RosesException.getReason(failure), failure);
        }
    }
}
