package org.roses.server;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.log.RedactingLogger;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.web.ServerInfo;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.api.EngineService;
import org.roses.engine.local.LocalRuntime;
import org.roses.evaluation.preview.Preview;
import org.roses.server.http.WebServer;
import org.roses.server.scripts.ScriptFiles;
import org.roses.server.scripts.ScriptWatcher;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.Logger;

/**
 * A running engine: it polls, evaluates, stores and serves. Thread-safe.
 *
 * <pre>{@code
 * try (Roses roses = Roses.builder().scripts(Path.of("news.roses")).start()) {
 *     roses.execute("create feed volcanoes from world where title contains 'volcano'");
 *     roses.refresh("world");
 *     roses.read("volcanoes", 10).forEach(item -> System.out.println(item.title()));
 * }
 * }</pre>
 */
public final class Roses implements AutoCloseable {
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final EngineService engine;
    private final WebServer webServer;
    private final Optional<Path> tokenFile;

    /** Creates the facade for a cluster node, which has already started its components. */
    public Roses(EngineService engine, WebServer webServer, Optional<Path> tokenFile, Runnable closeAction) {
        this.engine = engine;
        this.webServer = webServer;
        this.tokenFile = tokenFile;
        closers.push(closeAction);
    }

    private Roses(Builder builder) {
        ScriptFiles files = new ScriptFiles(builder.scripts, builder.settings);
        ScriptFiles.Versions loadedVersions = files.getVersions();
        List<Script> scripts = files.readScripts();
        try {
            DataDirectory dataDirectory = DataDirectory.open(Path.of(builder.settings.get(Setting.DATA_DIRECTORY)));
            closers.push(dataDirectory::close);
            EngineContext context =
                    new EngineContext(builder.settings, builder.environment, builder.clock, builder.logger);
            Optional<String> environmentToken = context.getEnvironmentToken();
            this.tokenFile = environmentToken.isEmpty() ? Optional.of(dataDirectory.getTokenFile()) : Optional.empty();
            PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            closers.push(meters::close);

            LocalRuntime runtime = LocalRuntime.open(dataDirectory, Store.Batching.DEFAULT, context, meters);
            this.engine = new EngineService(runtime);
            closers.push(runtime::close);
            // Bind the port first, so that a bind failure leaves the stored state unchanged.
            this.webServer = new WebServer(engine, context, meters);
            closers.push(webServer::close);
            closers.push(runtime::cancelReplays);
            runtime.startScheduling();
            Threads.joinUnwrapped(runtime.loadScripts(scripts));
            runtime.getEngine().startWebSub();
            webServer.open(environmentToken.orElseGet(dataDirectory::getOrCreateToken));
            closers.push(ScriptWatcher.start(
                    files,
                    loadedVersions,
                    changedScripts -> Threads.joinUnwrapped(runtime.reloadScripts(changedScripts)),
                    builder.logger)::close);
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Stores and applies statements, as if they had been sent over HTTP.
     *
     * @throws ScriptException with all errors, in which case nothing has changed
     */
    public void execute(String statements) {
        Threads.joinUnwrapped(engine.executeStatements(statements));
    }

    /**
     * Polls a source, or an OPML list and its members, immediately. Returns its state when the new items are readable.
     */
    public SourceState refresh(String source) {
        SourceStatus previousStatus = getSourceStatus(source);
        return Threads.joinUnwrapped(engine.refreshSource(previousStatus.source()))
                .sourcePoll()
                .map(PollResult.Summary::state)
                .orElse(previousStatus.state());
    }

    /**
     * Blocks until the initial poll of {@code source} has ended, successfully or not. Does not trigger another poll.
     */
    public void awaitFirstRead(String source) {
        Threads.joinUnwrapped(engine.awaitInitialPoll(getSourceStatus(source).source()));
    }

    /** Returns up to {@code limit} items of a feed, newest first. */
    public List<Item> read(String feed, int limit) {
        return Lists.map(readAnnotated(feed, limit), StreamItem::item);
    }

    /** Like {@link #read}, but each item includes the annotations from the feed's joins. */
    public List<StreamItem> readAnnotated(String feed, int limit) {
        return limit <= 0
                ? List.of()
                : List.copyOf(engine.getFeedReader().readPage(findFeed(feed), StreamPosition.END, limit));
    }

    /**
     * Evaluates a {@code create feed} statement against the stored items and returns up to {@code limit} results.
     * Nothing is saved.
     *
     * @throws ScriptException with all errors
     */
    public Preview preview(String statement, int limit) {
        return Threads.joinUnwrapped(engine.previewFeed(statement, Math.max(1, limit), Optional.empty()))
                .preview();
    }

    /** Returns the Atom URL of a feed, including its key. */
    public String url(String feed) {
        return findFeed(feed).getUrl(webServer.getBaseUrl(), "atom");
    }

    /** Returns the feed names in alphabetical order. */
    public List<String> feeds() {
        return engine.getFeeds().values().stream()
                .map(feed -> feed.getName().toString())
                .toList();
    }

    /** Returns the base URL and the API token. */
    public ServerInfo access() {
        return webServer;
    }

    /** Returns the listening port, which the operating system chooses if the setting is 0. */
    public int port() {
        return webServer.getPort();
    }

    /** Returns the path of the token file, or empty if the token came from the environment. */
    public Optional<Path> tokenFile() {
        return tokenFile;
    }

    /** Stops serving and polling, and completes the write in progress. */
    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private SourceStatus getSourceStatus(String source) {
        return engine.findSource(source).orElseThrow(() -> new RosesException("No source is named '" + source + "'."));
    }

    private ServedFeed findFeed(String feed) {
        return engine.getFeedReader()
                .findFeed(new Identifier(feed))
                .orElseThrow(() -> new RosesException("No feed is named '" + feed + "'."));
    }

    /** The startup configuration of an engine. Every option has a default. */
    public static final class Builder {
        private Settings settings = Settings.defaults();
        private List<Path> scripts = List.of();
        private Map<String, String> environment = System.getenv();
        private Clock clock = Clock.systemUTC();
        private Logger logger = new ConsumerLogger(System.err::println);

        private Builder() {}

        public Builder settings(Settings value) {
            settings = value;
            return this;
        }

        /** Sets the script files and directories. Scripts are reloaded when they change. */
        public Builder scripts(Path... paths) {
            scripts = List.of(paths);
            return this;
        }

        /** Sets the environment variables that supply the token and the values of {@code env "NAME"}. */
        public Builder environment(Map<String, String> value) {
            environment = value;
            return this;
        }

        public Builder clock(Clock value) {
            clock = value;
            return this;
        }

        /**
         * Sends the log to an SLF4J logger instead of standard error. Events are redacted before they reach it. This
         * replaces an earlier call of {@link #messages}.
         */
        public Builder logger(Logger value) {
            logger = RedactingLogger.wrapLogger(value);
            return this;
        }

        /**
         * Sends the log events of level INFO or higher, such as source failures, to a consumer instead of standard
         * error. It may be called on any thread. This replaces an earlier call of {@link #logger}.
         */
        public Builder messages(Consumer<String> value) {
            logger = new ConsumerLogger(value);
            return this;
        }

        /**
         * Starts the engine. Returns when the scripts are in effect and the feeds are served.
         *
         * @throws RosesException if a script is invalid, the port is in use or the data directory is unusable
         */
        public Roses start() {
            return new Roses(this);
        }
    }
}
