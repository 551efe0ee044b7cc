package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.settings.Setting;
import org.roses.store.Store;
import org.roses.store.StoreVerifier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code roses verify}. */
@Command(name = "verify", description = "Check the data directory for damage, even while the server is running.")
final class VerifyCommand extends BaseCommand {
    private static final int DAMAGE_FOUND = 1;

    @Option(names = "--data", paramLabel = "DIR", description = "The data directory (default: roses-data).")
    private @Nullable Path dataDirectory;

    @Option(names = "--repair", description = "Rebuild a damaged word index or result chunks. Stop the server first.")
    private boolean repair;

    VerifyCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        Path directory =
                dataDirectory != null ? dataDirectory : Path.of(loadSettings().get(Setting.DATA_DIRECTORY));
        StoreVerifier.Findings findings = verifyAndPrint(directory);
        if (repair && findings.dataProblems().isEmpty() && findings.hasDerivedDataProblems()) {
            StoreVerifier.rebuildDerivedData(
                    directory,
                    findings,
                    Store.Batching.DEFAULT,
                    console.logging().getLogger());
            console.printMessage("Rebuilt the damaged data.");
            findings = verifyAndPrint(directory);
        }
        if (!findings.dataProblems().isEmpty()) {
            console.printMessage(directory + " is damaged. Restore a backup.");
            return DAMAGE_FOUND;
        }
        if (findings.hasDerivedDataProblems()) {
            console.printMessage(directory + " has damaged derived data. 'roses verify --repair' rebuilds it.");
            return DAMAGE_FOUND;
        }
        console.printMessage(directory + " is intact.");
        return Main.OK;
    }

    private StoreVerifier.Findings verifyAndPrint(Path directory) {
        StoreVerifier.Findings findings = StoreVerifier.verifyDirectory(directory);
        Stream.of(findings.dataProblems(), findings.indexProblems(), findings.chunkProblems())
                .flatMap(List::stream)
                .forEach(problem -> printOutput(stream -> stream.write((problem + "\n").getBytes(UTF_8))));
        return findings;
    }
}
