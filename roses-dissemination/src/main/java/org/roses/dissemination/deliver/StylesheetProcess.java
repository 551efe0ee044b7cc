package org.roses.dissemination.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.xml.transform.TransformerException;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/**
 * A child JVM that runs one stylesheet at a time. A thread can be neither stopped nor limited in memory, whereas a
 * process can. An idle process is reused, because starting one takes about half a second.
 */
final class StylesheetProcess {
    private static final Duration STARTUP_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);
    private static final Deque<IdleProcess> IDLE_PROCESSES = new ConcurrentLinkedDeque<>();
    // A read from a pipe cannot be interrupted, so it has its own thread.
    private static final ExecutorService PIPE_EXECUTOR =
            Executors.newCachedThreadPool(Threads.createThreadFactory("stylesheet"));

    private final Process process;
    private final int maxHeapBytes;
    private long requestCount;

    /** {@code requestCount} distinguishes the idle periods of one process. */
    private record IdleProcess(StylesheetProcess process, long requestCount) {}

    /** Thrown when a run exceeds its time limit or its memory limit. */
    static final class LimitExceededException extends Exception {
        private static final long serialVersionUID = 1L;

        LimitExceededException(String message) {
            super(message);
        }
    }

    private StylesheetProcess(int maxHeapBytes) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + maxHeapBytes / 1_024 + "k",
                "-Xms" + Math.min(maxHeapBytes / 1_024, 16_384) + "k",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable"));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.matches("user\\.(language|country|timezone)|jdk\\.xml\\..*"))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.addAll(List.of("-cp", getClassPath(), StylesheetProcessMain.class.getName()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        // The other variables may hold secrets, or options that are meant for this JVM.
        builder.environment().keySet().removeIf(name -> !name.matches("(?i)LANG|LC_.*|LD_LIBRARY_PATH|SystemRoot"));
        this.process = builder.start();
        this.maxHeapBytes = maxHeapBytes;
    }

    /**
     * Applies the stylesheet {@code text} to {@code xml}. Unless it completes or reports an error, its process is
     * killed.
     */
    static DeliveryPayload transformXml(byte[] text, byte[] xml, Settings settings)
            throws TransformerException, LimitExceededException, IOException, InterruptedException {
        StylesheetProcess child = acquireProcess(settings.get(Setting.STYLESHEET_MAX_MEMORY));
        Duration timeout = settings.get(Setting.STYLESHEET_TIMEOUT);
        DeliveryPayload response;
        try {
            response = child.callWithTimeout(() -> child.exchangeFrames(text, xml), timeout);
        } catch (TimeoutException _) {
            throw new LimitExceededException("it ran longer than stylesheet.timeout (" + timeout.toSeconds() + " s)");
        } catch (IOException failure) {
            if (child.process.waitFor() == StylesheetProcessMain.OUT_OF_MEMORY_EXIT_CODE) {
                throw new LimitExceededException(
                        "it needs more memory than stylesheet.max-memory (" + (child.maxHeapBytes >> 20) + " MB)");
            }
            throw failure;
        }
        child.releaseProcess();
        if (response.contentType().isEmpty()) {
            throw new TransformerException(new String(response.bytes(), UTF_8));
        }
        return response;
    }

    /** Returns when they have ended. */
    static void killIdleProcesses() {
        for (IdleProcess idle = IDLE_PROCESSES.pollFirst(); idle != null; idle = IDLE_PROCESSES.pollFirst()) {
            var _ = idle.process.killProcess();
        }
    }

    private static StylesheetProcess acquireProcess(int maxHeapBytes) throws IOException, InterruptedException {
        for (IdleProcess idle = IDLE_PROCESSES.pollFirst(); idle != null; idle = IDLE_PROCESSES.pollFirst()) {
            if (idle.process.maxHeapBytes == maxHeapBytes && idle.process.process.isAlive()) {
                return idle.process;
            }
            idle.process.process.destroyForcibly();
        }
        StylesheetProcess child = new StylesheetProcess(maxHeapBytes);
        try {
            var _ = child.callWithTimeout(
                    new DataInputStream(child.process.getInputStream())::readByte, STARTUP_TIMEOUT);
        } catch (TimeoutException failure) {
            throw new IOException("it did not start within " + STARTUP_TIMEOUT.toSeconds() + " s", failure);
        }
        return child;
    }

    private void releaseProcess() {
        IdleProcess idle = new IdleProcess(this, ++requestCount);
        IDLE_PROCESSES.addFirst(idle);
        CompletableFuture.delayedExecutor(IDLE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (IDLE_PROCESSES.remove(idle)) {
                        process.destroyForcibly();
                    }
                });
    }

    private DeliveryPayload exchangeFrames(byte[] text, byte[] xml) throws IOException {
        StylesheetProcessMain.writeFrames(new DataOutputStream(process.getOutputStream()), text, xml);
        DataInputStream input = new DataInputStream(process.getInputStream());
        String contentType = new String(StylesheetProcessMain.readFrame(input), UTF_8);
        return new DeliveryPayload(StylesheetProcessMain.readFrame(input), contentType);
    }

    /** The process has ended if this method throws. */
    private <T> T callWithTimeout(Callable<T> pipeOperation, Duration timeout)
            throws IOException, InterruptedException, TimeoutException {
        try {
            return PIPE_EXECUTOR.submit(pipeOperation).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException failure) {
            throw new IOException("it ended with exit code " + killProcess(), failure);
        } catch (InterruptedException | TimeoutException failure) {
            var _ = killProcess();
            throw failure;
        }
    }

    /** Returns the exit code. */
    private int killProcess() {
        return process.destroyForcibly().onExit().join().exitValue();
    }

    private static String getClassPath() throws IOException {
        try {
            return Path.of(StylesheetProcessMain.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException | RuntimeException failure) {
            throw new IOException("the classes of ROSES are not in a jar file or a directory", failure);
        }
    }
}
