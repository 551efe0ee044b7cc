package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.ServerInfo;
import org.roses.engine.EngineContext;
import org.roses.server.Roses;
import picocli.CommandLine.Option;

/** Base class of the commands that run a server. */
public abstract class ServingCommand extends BaseCommand {
    private static final int MAX_LISTED_FEEDS = 20;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port to listen on (default: 8080; 0 for any free one).")
    private @Nullable String port;

    @Option(names = "--data", paramLabel = "DIR", description = "The data directory (default: roses-data).")
    private @Nullable String dataDirectory;

    protected ServingCommand(Console console) {
        super(console);
    }

    /** Configures the log and creates the context, with the command-line options applied to the settings. */
    protected EngineContext createContext() {
        Settings settings = loadSettings();
        settings = port == null ? settings : settings.with(Setting.PORT, port, "--port");
        settings = dataDirectory == null ? settings : settings.with(Setting.DATA_DIRECTORY, dataDirectory, "--data");
        console.logging().configureForServer(settings);
        return console.createEngineContext(settings);
    }

    /** Blocks until a signal terminates the process. */
    protected int serveUntilStopped(Runnable closeAction, String startupMessage) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(closeAction));
        console.printMessage(startupMessage);
        Thread.currentThread().join();
        return Main.OK;
    }

    /** Only a terminal gets the token and the feed keys, because any other standard error may be a log. */
    protected String formatStartupMessage(Roses roses) {
        ServerInfo serverInfo = roses.access();
        List<String> lines = new ArrayList<>();
        // A token from the environment is deliberately not stored in a file, so it is not printed either.
        lines.add("ROSES is running at " + serverInfo.getBaseUrl() + "/"
                + (console.errIsTerminal() && roses.tokenFile().isPresent()
                        ? "#token=" + URLEncoder.encode(serverInfo.getToken(), UTF_8)
                        : ""));
        lines.add("The API token is in " + roses.tokenFile().map(Path::toString).orElse(Settings.TOKEN_VARIABLE) + ".");
        List<String> feeds = roses.feeds();
        lines.add(
                feeds.isEmpty()
                        ? "There are no feeds yet."
                        : console.errIsTerminal()
                                ? "Subscribe to these, with .atom, .rss or .json:"
                                : "Subscribe to these, with the keys that the page above shows:");
        feeds.stream()
                .limit(MAX_LISTED_FEEDS)
                .map(feed -> "  " + roses.url(feed))
                .forEach(url -> lines.add(console.errIsTerminal() ? url : url.replaceFirst("\\?key=.*", "")));
        if (feeds.size() > MAX_LISTED_FEEDS) {
            lines.add("  and " + (feeds.size() - MAX_LISTED_FEEDS) + " more, which the page above lists.");
        }
        return String.join(System.lineSeparator(), lines);
    }
}
