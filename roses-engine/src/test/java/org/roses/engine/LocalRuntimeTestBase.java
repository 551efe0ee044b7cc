package org.roses.engine;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.engine.api.EngineService;
import org.roses.engine.local.LocalRuntime;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.helpers.NOPLogger;

/** A local runtime with default settings, a manual clock and no scripts, and a loopback site for it to poll. */
abstract class LocalRuntimeTestBase {
    final ManualClock clock = new ManualClock();
    DataDirectory dataDirectory;
    LocalRuntime runtime;
    EngineService engine;

    @AutoClose
    final LoopbackHttpServer site = new LoopbackHttpServer();

    @TempDir
    Path directory;

    @BeforeEach
    void openEngine() {
        dataDirectory = DataDirectory.open(directory.resolve("data"));
        EngineContext context = new EngineContext(Settings.defaults(), Map.of(), clock, NOPLogger.NOP_LOGGER);
        runtime = LocalRuntime.open(dataDirectory, Store.Batching.DEFAULT, context, new SimpleMeterRegistry());
        engine = new EngineService(runtime);
        runtime.loadScripts(List.of()).join();
    }

    @AfterEach
    void closeEngine() {
        runtime.close();
        dataDirectory.close();
    }

    void refreshSource(String name) {
        engine.refreshSource(engine.findSource(name).orElseThrow().source()).join();
    }
}
