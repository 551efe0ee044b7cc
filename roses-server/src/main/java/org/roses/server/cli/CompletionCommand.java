package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code roses completion}. */
@Command(name = "completion", description = "Print a script that completes these commands in bash and zsh.")
final class CompletionCommand extends BaseCommand {
    @Spec
    private @Nullable CommandSpec command;

    CompletionCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        printOutput(out -> out.write(
                AutoComplete.bash("roses", requireNonNull(command).root().commandLine())
                        .getBytes(UTF_8)));
        return Main.OK;
    }
}
