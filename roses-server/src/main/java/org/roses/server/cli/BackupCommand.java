package org.roses.server.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.roses.core.settings.Setting;
import org.roses.store.Backup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code roses backup}. */
@Command(
        name = "backup",
        description = "Copy a consistent snapshot of the data directory, even while the server is running.")
final class BackupCommand extends BaseCommand {
    @Parameters(paramLabel = "COPY", description = "A new directory. To restore it, serve it with --data.")
    private Path backupDirectory = Path.of("");

    @Option(names = "--data", paramLabel = "DIR", description = "The data directory (default: roses-data).")
    private @Nullable Path dataDirectory;

    BackupCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        Path directory =
                dataDirectory != null ? dataDirectory : Path.of(loadSettings().get(Setting.DATA_DIRECTORY));
        Backup.createBackup(directory, backupDirectory);
        console.printMessage("Copied " + directory + " to " + backupDirectory + ".");
        return Main.OK;
    }
}
