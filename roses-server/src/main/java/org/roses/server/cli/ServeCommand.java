package org.roses.server.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.roses.engine.EngineContext;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code roses serve}. */
@Command(name = "serve", description = "Poll, evaluate, store and serve. Scripts are reloaded when they change.")
final class ServeCommand extends ServingCommand {
    @Parameters(paramLabel = "FILE", arity = "0..*", description = "Scripts, or directories of them.")
    private List<Path> scripts = new ArrayList<>();

    ServeCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() throws InterruptedException {
        EngineContext context = createContext();
        Roses roses = Roses.builder()
                .settings(context.settings())
                .scripts(scripts.toArray(Path[]::new))
                .environment(context.environment())
                .clock(context.clock())
                .logger(context.logger())
                .start();
        return serveUntilStopped(roses::close, formatStartupMessage(roses));
    }
}
