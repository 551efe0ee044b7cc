package org.roses.server.scripts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.roses.core.RosesException;
import org.roses.core.settings.ByteSizes;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.Script;

/** The script files at a list of paths. A directory denotes the {@code .roses} files directly in it. */
public final class ScriptFiles {
    /** The number of checks after a change during which a file's content is hashed, as timestamps may be coarse. */
    private static final int RECHECK_COUNT = 16;

    private final Map<Path, ContentHash> contentHashes = new HashMap<>();
    private final List<Path> paths;
    private final int maxSize;

    /** Changes whenever a script, or an SSDL file in the same directory, is modified, added or removed. */
    public record Versions(List<Object> fileVersions) {}

    /** The checksum of a file's content, and how often it was computed while the file had {@code attributes}. */
    private record ContentHash(Map<String, Object> attributes, long checksum, int checkCount) {}

    public ScriptFiles(List<Path> paths, Settings settings) {
        this.paths = paths;
        this.maxSize = settings.get(Setting.MAX_SCRIPT_SIZE);
    }

    /** Reads all scripts, or throws a {@link RosesException} that names the first unreadable file. */
    public List<Script> readScripts() {
        return listScriptFiles().stream().map(this::readScript).toList();
    }

    public synchronized Versions getVersions() {
        List<Object> fileVersions = new ArrayList<>();
        try {
            Collection<Path> scripts = listScriptFiles();
            Stream<Path> descriptions = scripts.stream()
                    .map(script -> script.toAbsolutePath().getParent())
                    .distinct()
                    .flatMap(directory -> listFiles(requireNonNull(directory), "ssdl").stream());
            List<Path> files = Stream.concat(scripts.stream(), descriptions).toList();
            contentHashes.keySet().retainAll(new HashSet<>(files));
            for (Path file : files) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                fileVersions.add(List.of(
                        file,
                        attributes.lastModifiedTime(),
                        attributes.size(),
                        String.valueOf(attributes.fileKey()),
                        attributes.isRegularFile() ? getChecksum(file) : 0));
            }
        } catch (IOException | RosesException exception) {
            // readScripts reports the error.
            fileVersions.add("unreadable");
        }
        return new Versions(fileVersions);
    }

    /** An edit can keep a file's size and modification time, but not its status change time, where there is one. */
    private long getChecksum(Path file) throws IOException {
        Map<String, Object> attributes =
                file.getFileSystem().supportedFileAttributeViews().contains("unix")
                        ? Files.readAttributes(file, "unix:ctime,lastModifiedTime,size,fileKey")
                        : Map.of();
        ContentHash previous = contentHashes.get(file);
        int checkCount = previous != null && !attributes.isEmpty() && previous.attributes.equals(attributes)
                ? previous.checkCount
                : 0;
        if (previous != null && checkCount >= RECHECK_COUNT) {
            return previous.checksum;
        }
        try (CheckedInputStream stream = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            stream.transferTo(OutputStream.nullOutputStream());
            long checksum = stream.getChecksum().getValue();
            contentHashes.put(file, new ContentHash(attributes, checksum, checkCount + 1));
            return checksum;
        }
    }

    private Collection<Path> listScriptFiles() {
        Map<Path, Path> filesByAbsolutePath = new LinkedHashMap<>();
        for (Path path : paths) {
            (Files.isDirectory(path) ? listFiles(path, "roses") : List.of(path))
                    .forEach(file -> filesByAbsolutePath.putIfAbsent(
                            file.toAbsolutePath().normalize(), file));
        }
        return filesByAbsolutePath.values();
    }

    /** Excludes hidden files, which editors use for locks and backups. */
    private static List<Path> listFiles(Path directory, String extension) {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().matches("(?is)[^.].*\\." + extension))
                    .sorted()
                    .toList();
        } catch (IOException failure) {
            throw new RosesException(directory + ": " + RosesException.getReason(failure), failure);
        }
    }

    private Script readScript(Path file) {
        try (InputStream stream = Files.newInputStream(file)) {
            byte[] bytes = stream.readNBytes(maxSize + 1);
            if (bytes.length > maxSize) {
                throw new RosesException(file + ": the script is larger than " + ByteSizes.formatSize(maxSize) + " ("
                        + Setting.MAX_SCRIPT_SIZE.key() + ")");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return new Script(
                    file.toString(), text, requireNonNull(file.toAbsolutePath().getParent()), Script.Owner.FILE);
        } catch (CharacterCodingException exception) {
            throw new RosesException(file + ": the script is not valid UTF-8. Save it in that encoding.", exception);
        } catch (IOException failure) {
            throw new RosesException(file + ": " + RosesException.getReason(failure), failure);
        }
    }
}
