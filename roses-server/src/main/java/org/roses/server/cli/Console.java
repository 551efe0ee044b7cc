package org.roses.server.cli;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.roses.core.settings.Settings;
import org.roses.engine.EngineContext;
import org.roses.engine.batch.ProgressListener;
import org.roses.server.logging.Logging;

/**
 * The standard streams, log, environment and clock of the process.
 *
 * @param defaultConfigFiles the settings files to try without --config; the first that exists is used
 */
public record Console(
        OutputStream out,
        PrintWriter err,
        boolean errIsTerminal,
        Logging logging,
        Map<String, String> environment,
        Clock clock,
        List<Path> defaultConfigFiles) {
    EngineContext createEngineContext(Settings settings) {
        return new EngineContext(settings, environment, clock, logging.getLogger());
    }

    ProgressListener createProgressListener() {
        return errIsTerminal ? new TerminalProgressListener(err) : ProgressListener.NO_OP;
    }

    /** Prints program output to standard error. Unlike a log event, it is not filtered, formatted or redacted. */
    void printMessage(String message) {
        err.println(message);
        err.flush();
    }
}
