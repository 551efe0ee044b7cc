package org.roses.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.utils.internals.KafkaThread;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.fixtures.ManualClock;
import org.roses.server.JavaProcess;
import org.roses.server.logging.Logging;

/** Runs a node against a socket that never responds, which makes the Kafka client reconnect until its timeout. */
@Tag("slow")
class KafkaLoggingTest {
    @TempDir
    Path directory;

    private String runNode(String logLevel) throws IOException {
        Files.writeString(directory.resolve("kafka.properties"), """
                default.api.timeout.ms=2000
                request.timeout.ms=500
                socket.connection.setup.timeout.ms=200
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\
                  username="roses" password="s3cret";
                ssl.keystore.password=s3cret
                """);
        try (ServerSocket broker = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
                JavaProcess node = new JavaProcess(
                        directory,
                        Map.of("ROSES_LOG_LEVEL", logLevel),
                        ClusterCommand.class,
                        "cluster",
                        "--port=0",
                        "--kafka=kafka.properties",
                        "--bootstrap=127.0.0.1:" + broker.getLocalPort())) {
            assertThat(node.awaitExitCode()).as(node.readStderr()).isEqualTo(2);
            return node.readStderr();
        }
    }

    @Test
    void unavailableBrokerIsReportedInOneLineByDefault() throws IOException {
        assertThat(runNode("info")).hasLineCount(1).startsWith("roses: Kafka at 127.0.0.1:");
    }

    @Test
    void clientEventsAtTraceLevelContainNoPassword() throws IOException {
        assertThat(runNode("trace"))
                .contains("INFO  [org.apache.kafka.", "DEBUG [org.apache.kafka.", "sasl.jaas.config")
                .doesNotContain("s3cret");
    }

    /** A Kafka thread has its own uncaught exception handler, which uses a library logger. */
    static final class FailingKafkaThread {
        static void main() {
            Logging.installGlobal(new PrintWriter(System.err, true, UTF_8), new ManualClock());
            Runnable failingTask = () -> {
                throw new IllegalStateException("bug");
            };
            KafkaThread.nonDaemon("sender", failingTask).start();
        }
    }

    @Test
    void uncaughtExceptionOnKafkaThreadIsLoggedByDefault() throws IOException {
        try (JavaProcess process = new JavaProcess(directory, Map.of(), FailingKafkaThread.class)) {
            process.awaitExitCode();
            assertThat(process.readStderr()).contains("'sender'", "\tjava.lang.IllegalStateException: bug\n\t\tat ");
        }
    }
}
