package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.Version;
import org.roses.core.log.Failures;
import org.roses.core.syntax.ScriptException;
import org.roses.server.logging.Logging;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** {@code roses}. */
@Command(
        name = "roses",
        description = "A continuous query engine for RSS, Atom and JSON Feed.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.class)
public final class Main implements CommandLine.IVersionProvider {
    static final int OK = 0;
    static final int SOURCE_FAILED = 1;
    static final int BAD_INPUT = 2;

    public static void main(String[] arguments) {
        start(console -> new MissingClusterCommand(), arguments);
    }

    /** Runs the program with the {@code cluster} command that {@code clusterCommandFactory} creates, and exits. */
    public static void start(Function<Console, Object> clusterCommandFactory, String[] arguments) {
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        Clock clock = Clock.systemUTC();
        List<Path> configFiles = Stream.concat(Stream.of(""), Stream.ofNullable(System.getProperty("roses.home")))
                .map(directory -> Path.of(directory, "properties.xml"))
                .toList();
        Console console = new Console(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                err,
                isStderrTerminal(),
                Logging.installGlobal(err, clock),
                System.getenv(),
                clock,
                configFiles);
        System.exit(run(console, clusterCommandFactory.apply(console), arguments));
    }

    /**
     * Java has no API for this. On Linux, /proc/self/fd/2 links to the terminal; on other systems the launcher sets a
     * property.
     */
    private static boolean isStderrTerminal() {
        try {
            return Boolean.getBoolean("roses.terminal")
                    || Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
                            .toString()
                            .matches("/dev/(pts/|tty).*");
        } catch (IOException exception) {
            return false;
        }
    }

    static int run(Console console, Object clusterCommand, String... arguments) {
        PrintWriter out = new PrintWriter(console.out(), true, UTF_8);
        CommandLine commands = new CommandLine(new Main())
                .addSubcommand(new ServeCommand(console))
                .addSubcommand(new RunCommand(console))
                .addSubcommand(new CheckCommand(console))
                .addSubcommand(new ExplainCommand(console))
                .addSubcommand(clusterCommand)
                .addSubcommand(new BackupCommand(console))
                .addSubcommand(new VerifyCommand(console))
                .addSubcommand(new CompletionCommand(console))
                .addSubcommand(new TrainCommand(console))
                .setOut(out)
                .setErr(console.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((failure, _) -> handleUsageError(failure, console))
                .setExecutionExceptionHandler((failure, command, parsed) -> handleExecutionError(failure, console));
        try {
            return commands.execute(arguments);
        } catch (VirtualMachineError error) {
            return handleExecutionError(error, console);
        } finally {
            out.flush();
        }
    }

    @Override
    public String[] getVersion() {
        return new String[] {"ROSES " + Version.NUMBER};
    }

    private static int handleUsageError(ParameterException failure, Console console) {
        CommandLine command = failure.getCommandLine();
        if (command.getParent() == null && !(failure instanceof UnmatchedArgumentException)) {
            command.usage(console.err());
        } else {
            console.printMessage("roses: " + failure.getMessage());
            UnmatchedArgumentException.printSuggestions(failure, console.err());
            console.printMessage("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return BAD_INPUT;
    }

    private static int handleExecutionError(Throwable failure, Console console) {
        if (failure instanceof ScriptException scriptException) {
            scriptException.getDiagnostics().forEach(diagnostic -> console.printMessage(diagnostic.render()));
            console.printMessage(formatCount(scriptException.getDiagnostics().size(), "error"));
        } else {
            if (RosesException.isInternalError(failure)) {
                Failures.logFailure(console.logging().getLogger(), "The command failed", failure);
            }
            console.printMessage("roses: " + RosesException.formatMessage(failure));
        }
        return BAD_INPUT;
    }

    static String formatCount(int count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
