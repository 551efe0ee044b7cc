package org.roses.server.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.dissemination.render.Writable;
import org.roses.engine.batch.BatchJob;
import org.roses.server.scripts.ScriptFiles;
import picocli.CommandLine.Option;

/** Base class of the commands: loads settings and writes results. */
abstract class BaseCommand implements Callable<Integer> {
    final Console console;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The settings file (default: properties.xml, if there is one).")
    private @Nullable Path configFile;

    BaseCommand(Console console) {
        this.console = console;
    }

    Settings loadSettings() {
        Optional<Path> file = Optional.ofNullable(configFile)
                .or(() -> console.defaultConfigFiles().stream()
                        .filter(Files::exists)
                        .findFirst());
        return file.map(Settings.defaults()::withFile)
                .orElseGet(Settings::defaults)
                .withEnvironment(console.environment());
    }

    BatchJob loadScripts(List<Path> paths) {
        Settings settings = loadSettings();
        console.logging().configureForBatch(settings);
        return new BatchJob(new ScriptFiles(paths, settings).readScripts(), console.createEngineContext(settings));
    }

    /** Prints the errors and warnings of {@code polls}, and returns the corresponding exit status. */
    int reportPollErrors(List<PollResult> polls) {
        polls.stream()
                .filter(poll -> !poll.state().getMessage().isEmpty())
                .forEach(poll -> console.printMessage((poll.isFailed() ? "error: " : "warning: ") + poll.source() + ": "
                        + poll.state().getMessage()));
        return polls.stream().anyMatch(PollResult::isFailed) ? Main.SOURCE_FAILED : Main.OK;
    }

    void printOutput(Writable output) {
        try {
            output.writeTo(console.out());
            console.out().flush();
        } catch (IOException failure) {
            // A consumer such as head may close the pipe early, which is not an error.
            if (!"Broken pipe".equals(failure.getMessage())) {
                throw new RosesException(
                        "cannot write the results to standard output: " + RosesException.getReason(failure), failure);
            }
        }
    }
}
