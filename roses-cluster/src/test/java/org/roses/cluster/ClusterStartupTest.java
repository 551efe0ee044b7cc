package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.roses.cluster.kafka.ClientSettings;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import org.roses.server.Roses;
import org.roses.server.TestClient;
import org.roses.server.scripts.ScriptFiles;
import org.roses.store.Backup;

/** The ways to start a node: by import, as a worker, from a backup, and with client settings. */
class ClusterStartupTest extends ClusterTestBase {
    @Test
    void singleEngineFeedUrlsRemainValidAfterImport() throws IOException {
        settings = settings.with(Setting.BASE_URL, "https://feeds.example");
        Path script = Files.writeString(
                directory.resolve("main.roses"),
                "register feed " + site.serveDocument("/a", LoopbackHttpServer.createRss("A"))
                        + " as a; create feed scripted from a");
        String url;
        String id;
        try (Roses singleEngine = Roses.builder()
                .settings(settings.with(
                        Setting.DATA_DIRECTORY, directory.resolve("old").toString()))
                .scripts(script)
                .clock(clock)
                .start()) {
            Files.writeString(directory.resolve("old/files/b.xml"), LoopbackHttpServer.createRss("B"));
            singleEngine.execute("register feed 'b.xml' as b; create feed sent from scripted | b distinct on title");
            url = singleEngine.url("sent").substring("https://feeds.example".length());
            id = createClient(singleEngine).sendGet(url).body().replaceAll("(?s).*?<id>(.*?)</id>.*", "$1");
        }
        Optional<ClusterNode.ImportSource> importSource = Optional.of(new ClusterNode.ImportSource(
                directory.resolve("old"), new ScriptFiles(List.of(script), settings).readScripts()));
        assertThatThrownBy(() -> startNode("old")).hasMessageContaining("belongs to a single engine");
        Path movedFile = Files.move(directory.resolve("old/files/b.xml"), directory.resolve("b.xml"));
        assertThatThrownBy(() -> createNode("first").startServing(broker.getClientSettings(), importSource))
                .hasMessageContaining("lacks files/b.xml");
        Files.move(movedFile, directory.resolve("old/files/b.xml"));
        createNode("first").startServing(broker.getClientSettings(), importSource);
        Roses second = startNode("second");
        await().until(() -> createClient(second).getTitles(url).size() == 2);
        assertThat(createClient(second).sendGet(url).body()).contains("<id>" + id + "</id>");
        assertThatThrownBy(() -> createNode("third").startServing(broker.getClientSettings(), importSource))
                .hasMessageContaining("already has statements");
        second.close();
        assertThatThrownBy(() -> startSingleEngine("second")).hasMessageContaining("belongs to a node of a cluster");
        settings = settings.with(Setting.CLUSTER_NAME, "other");
        assertThatThrownBy(() -> startNode("second")).hasMessageContaining("belongs to another cluster");
    }

    @Test
    void workerProcessesPartitionsAndNodeBehindLogRetentionStartsFromBackup() throws Exception {
        Roses first = startNode("first");
        TestClient worker = new TestClient(
                createNode("worker").startWorker(broker.getClientSettings()),
                first.access().getToken());
        await().until(() -> readMetric(worker, "roses_cluster_partitions") == 2);
        await().until(() -> worker.sendGet("/health").statusCode() == 200);
        assertThat(worker.sendGet("/metrics").statusCode()).isEqualTo(401);
        registerSources(first, "a");
        first.execute("create feed f from a distinct on title");
        publishItems(first, "a", "A");
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.getAddress()))) {
            admin.deleteRecords(Map.of(
                            new TopicPartition(settings.get(Setting.CLUSTER_NAME) + "-results", 0),
                            RecordsToDelete.beforeOffset(3)))
                    .all()
                    .get();
        }
        assertThatThrownBy(() -> startNode("late")).hasMessageContaining("from a backup of another node");

        Backup.createBackup(directory.resolve("first"), directory.resolve("copy"));
        publishItems(first, "a", "B", "A");
        assertThat(readTitles(startNode("copy"), "f")).containsExactly("B", "A");
    }

    @Test
    void passesKafkaClientSettingsThrough() throws IOException {
        String jaasTemplate =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"roses\" password=\"%s\"";
        try (LocalBroker saslBroker = new LocalBroker(
                directory.resolve("broker"),
                "listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms=PLAIN",
                "sasl.mechanism.inter.broker.protocol=PLAIN",
                "listener.name.client.plain.sasl.jaas.config=" + jaasTemplate.formatted("s3cret")
                        + " user_roses=\"s3cret\";")) {
            Path file = directory.resolve("kafka.properties");
            String commonProperties =
                    "\uFEFFsecurity.protocol=SASL_PLAINTEXT\r\nsasl.mechanism=PLAIN\r\nsasl.jaas.config=";
            Files.writeString(file, commonProperties + jaasTemplate.formatted("gues\" \"sed"));
            assertThatThrownBy(() -> createNode("node")
                            .startServing(
                                    ClientSettings.of(saslBroker.getAddress(), Optional.of(file)), Optional.empty()))
                    .hasMessageEndingWith("sasl.jaas.config is missing or not valid");
            Files.writeString(file, commonProperties + jaasTemplate.formatted("guessed") + ";\r\n");
            assertThatThrownBy(() -> createNode("node")
                            .startServing(
                                    ClientSettings.of(saslBroker.getAddress(), Optional.of(file)), Optional.empty()))
                    .hasMessageContaining("Authentication failed")
                    .hasMessageNotContaining("guessed");
            Files.writeString(file, commonProperties + jaasTemplate.formatted("s3cret") + ";\r\n");
            try (Roses node = createNode("node")
                    .startServing(ClientSettings.of(saslBroker.getAddress(), Optional.of(file)), Optional.empty())) {
                registerSources(node, "a");
                node.execute("create feed f from a distinct on title");
                publishItems(node, "a", "A");
                assertThat(readTitles(node, "f")).containsExactly("A");
            }
        }
    }
}
